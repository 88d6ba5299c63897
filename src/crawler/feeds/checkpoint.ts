/** What a run has written to one file. It lives in the store, and outlives a kill. */
import { createHash } from 'node:crypto';
import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { parseOrNot } from '../../util/json.js';
import { storeError } from '../storage/errors.js';
import type { Framing } from './exporters/framed.js';
import { syncFolder } from './files.js';

export interface ExportProgress {
  /** How many of the run's items the file has been given. They are always the first ones. */
  readonly items: number;
  /** How many items the file held in all after that. */
  readonly records: number;
  /** Of a file that was written whole. */
  readonly digest?: string;
}

export interface ExportCheckpoint {
  readonly done: ExportProgress;
  /** Saved before a write, so a kill leaves the file somewhere between `done` and this. */
  readonly underWay?: ExportProgress;
  /** Saved before a rename, so a kill leaves the file either as `done` says or as this does. */
  readonly renaming?: ExportProgress;
  /** The run was paused at a limit, so the file is a result, and no longer only the run's work in progress. */
  readonly isPublished?: boolean;
  /** Of a file that grows in place: the run's items from `firstItem` on stand in this frame. */
  readonly growth?: { readonly frame: Framing; readonly firstItem: number };
}

const NOTHING_DELIVERED: ExportProgress = { items: 0, records: 0 };

function shortDigest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

/** A kill can leave a checkpoint empty, before anything was written to its file. */
function readCheckpoint(path: string): ExportCheckpoint | undefined {
  return parseOrNot(readFileSync(path, 'utf8')) as ExportCheckpoint | undefined;
}

export class CheckpointFile {
  /** Where a file that is written whole stays until it is complete. Each attempt of a run uses the same name. */
  readonly draftPath: string;
  private readonly path: string;

  constructor(folder: string, outputPath: string) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // Relative names, so that a project can be moved between two attempts.
    const realFolder = realpathSync.native(folder);
    this.path = join(folder, `${shortDigest(relative(realFolder, outputPath))}.json`);
    const mark = shortDigest(`${relative(dirname(outputPath), realFolder)}/${basename(outputPath)}`);
    this.draftPath = join(dirname(outputPath), `.weir-${mark}.partial`);
  }

  read(): ExportCheckpoint | undefined {
    return existsSync(this.path) ? readCheckpoint(this.path) : undefined;
  }

  ofAllFiles(): ExportCheckpoint[] {
    const folder = dirname(this.path);
    return readdirSync(folder).flatMap((name) => readCheckpoint(join(folder, name)) ?? []);
  }

  markPublished(): void {
    const checkpoint = this.read();
    if (checkpoint !== undefined) this.save({ ...checkpoint, isPublished: true });
  }

  /** Renames the draft to `outputPath`. A kill at any point leaves enough for `settleRename`. */
  publishDraft(outputPath: string, delivery: ExportProgress): void {
    this.save({ ...(this.read() ?? { done: NOTHING_DELIVERED }), renaming: delivery });
    renameSync(this.draftPath, outputPath);
    syncFolder(dirname(outputPath));
    this.save({ done: delivery });
  }

  /** Clears up after a draft that may not have been published. One that is gone has been renamed. */
  settleRename(): void {
    const { renaming, ...before } = this.read() ?? { done: NOTHING_DELIVERED };
    if (renaming !== undefined) this.save(existsSync(this.draftPath) ? before : { done: renaming });
    if (existsSync(this.draftPath)) rmSync(this.draftPath);
  }

  /** One small write over the old bytes, which a kill can't split, and which needs no new space on a full disk. */
  save(checkpoint: ExportCheckpoint): void {
    const descriptor = openSync(this.path, constants.O_WRONLY | constants.O_CREAT, 0o600);
    try {
      writeFileSync(descriptor, JSON.stringify(checkpoint).padEnd(Math.max(fstatSync(descriptor).size, 1024)));
    } catch (error) {
      // The disk that is full may not be the output's.
      throw storeError(dirname(this.path), error);
    } finally {
      closeSync(descriptor);
    }
  }
}
