import { createHash } from 'node:crypto';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Commit } from '../../feeds/item-log.js';
import type { ChangeSource } from '../../feeds/sinks.js';
import { digestOf } from '../../model/fingerprint.js';
import { toComparable } from '../../model/item-fields.js';
import type { ChangeCounts } from '../../model/stats.js';
import { type ChangeQuery, listChanges } from './compare.js';
import { BlockFile } from './block-file.js';

const BLOCK_LINES = 500;
const BLOCK_LENGTH = 2 ** 20;
const SENT_MARK = 'sent';

/** Whether a sink has taken a batch of changes from the run with this work folder, or was killed while it took one. */
export function hasSentChanges(folder: string): boolean {
  return existsSync(join(folder, SENT_MARK));
}

/** A run's changes, for the outputs and sinks that wait for them. It is empty until all are known. */
export class ChangeLog implements ChangeSource {
  digest: string | undefined;
  private readonly file: BlockFile;
  private query: ChangeQuery | undefined;
  /** The writes that have not failed. Those before a resume count as one. */
  private sends: number;

  constructor(private readonly folder: string) {
    this.file = new BlockFile(folder);
    this.sends = Number(hasSentChanges(folder));
  }

  async fill(query: ChangeQuery): Promise<ChangeCounts> {
    const hash = createHash('sha256');
    let lines: string[] = [];
    let length = 0;
    const flush = (): void => {
      this.file.add(lines);
      hash.update(lines.join());
      [lines, length] = [[], 0];
    };
    const counts = await listChanges(query, (line) => {
      length += line.length;
      if (lines.push(line) === BLOCK_LINES || length > BLOCK_LENGTH) flush();
    });
    if (lines.length > 0) flush();
    this.query = query;
    this.digest = hash.digest('base64url');
    return counts;
  }

  *itemsAfter(position: number): Iterable<Commit> {
    if (this.digest === undefined) return;
    for (let block = position + 1; block < this.file.length; block++)
      yield { position: block, items: this.file.read(block) };
  }

  /** The same change from the same baseline has the same id, even if a new run finds it again. */
  idOf({ change, item, before }: Record<string, unknown>): string {
    const { run, baseline, diffIgnore = [] } = this.query ?? {};
    const forms = [item, before ?? null].map((each) => toComparable(each, diffIgnore));
    return digestOf([run?.spider, run?.argsDigest, baseline?.startedAt, change, ...forms].join('\n'));
  }

  async send(write: () => unknown): Promise<void> {
    const mark = join(this.folder, SENT_MARK);
    if (this.sends++ === 0) writeFileSync(mark, '');
    try {
      await write();
    } catch (error) {
      if (--this.sends === 0) rmSync(mark);
      throw error;
    }
  }

  close(): void {
    this.file.close();
  }
}
