/** A file that is written when the run stops: as a draft beside the old one, which a rename then replaces at once. */
import { createHash } from 'node:crypto';
import { type Stats, statSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import type { ExportProgress, CheckpointFile } from './checkpoint.js';
import { NO_CONTENT } from './exporters/exporter.js';
import type { Warnings } from './exporters/warnings.js';
import type { Feed } from './feed.js';
import { bytesFor, contentOf, sizeOf } from './files.js';
import { Cursor } from './item-log.js';
import type { FeedTarget } from './plan.js';
import type { Resumption } from './resume.js';

/** Another run may append to the same file at the same moment. The loser starts again from the winner's file. */
const TRIES = 5;

function versionOf(stats: Stats | undefined): string {
  return `${stats?.ino}:${stats?.size}:${stats?.mtimeMs}`;
}

async function inherit(draft: FileHandle, { uid, gid, mode }: Stats): Promise<void> {
  const ignore = (): void => {};
  // Only root may give a file away, and some file systems keep neither owners nor modes.
  await draft.chown(uid, gid).catch(() => draft.chown(-1, gid).catch(ignore));
  await draft.chmod(mode & 0o777).catch(ignore);
}

export class WholeFile {
  constructor(
    private readonly target: FeedTarget,
    private readonly checkpoints: CheckpointFile,
    private readonly resumption: Resumption,
    /** The file whose owner and permissions the new one takes. */
    private readonly model: string = target.path,
  ) {}

  async follow(feed: Feed, warnings: Warnings): Promise<void> {
    const ending = await feed.ended();
    if (ending === 'abandoned') return;
    if (new Cursor(feed.log, this.resumption.delivered).next().length === 0) {
      const isEmptyResult = ending === 'succeeded' && this.resumption.mode === 'replace';
      const lacksFile = ending !== 'failed' && sizeOf(this.target.path) === 0;
      if (!isEmptyResult && !lacksFile) return;
    }
    for (let tried = 0; tried < TRIES; tried++) if (await this.publish(feed, warnings)) return;
    throw new Error('another program keeps changing it');
  }

  private async publish(feed: Feed, warnings: Warnings): Promise<boolean> {
    const { checkpoints, target } = this;
    const old = statSync(this.model, { throwIfNoEntry: false });
    try {
      const delivery = await this.draft(feed, warnings, old);
      const current = statSync(target.path, { throwIfNoEntry: false });
      if (this.resumption.mode === 'append' && versionOf(current) !== versionOf(old)) return false;
      checkpoints.publishDraft(target.path, delivery);
      return true;
    } finally {
      checkpoints.settleRename();
    }
  }

  private async draft(feed: Feed, warnings: Warnings, old: Stats | undefined): Promise<ExportProgress> {
    const { target } = this;
    const { mode } = this.resumption;
    const document = await target.format.open(mode === 'append' ? contentOf(target) : NO_CONTENT);
    // A file that was deleted or emptied during the run has lost the earlier attempts' items too.
    const delivered = document.records === 0 ? 0 : this.resumption.delivered;
    let added = 0;
    const batches = async function* (): AsyncGenerator<readonly string[]> {
      added = 0;
      for await (const batch of feed.batches(delivered)) {
        added += batch.length;
        yield batch;
      }
    };
    const all = delivered > 0 ? () => feed.batches(0) : undefined;
    const hash = createHash('sha256');
    const draft = await open(this.checkpoints.draftPath, 'wx', old === undefined ? 0o666 : 0o600);
    try {
      if (old !== undefined) await inherit(draft, old);
      for await (const bytes of bytesFor(target, document.write(batches, warnings, all))) {
        hash.update(bytes);
        await draft.writeFile(bytes);
      }
      await draft.sync();
    } finally {
      await draft.close();
    }
    return { items: delivered + added, records: document.records + added, digest: hash.digest('hex') };
  }
}
