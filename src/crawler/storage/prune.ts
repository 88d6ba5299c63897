/** Takes runs out of a store. One transaction dooms them, and all that follows can be done again after a kill. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from 'lmdb';
import { NoRoomError } from './compact-log.js';
import { compact, withSpaceOfLocks } from './compact.js';
import { Environment } from './environment.js';
import { pagesElsewhere, storeError } from './errors.js';
import { LEDGER_FILE, PAGES_FILE, prepareFolder } from './format.js';
import { RunHistory, type StoredRuns } from './history.js';
import { ensureStoreId, OutsideKeyv } from './outside-keyv.js';
import { ProcessRegistry } from './process-registry.js';
import { checkRoom, pruneLocalPages } from './prune-local-pages.js';
import { isOutside, pruneOutsidePages } from './prune-outside-pages.js';
import type { PageStore } from './settings.js';
import { removeKeys } from './small-transactions.js';
import { openTables, type RunRecord, runsIn, type Tables } from './tables.js';

/** Given every run, the newest first, picks those that are to go. */
export type PruneSelector = (runs: readonly RunRecord[], store: StoredRuns) => readonly RunRecord[];

class Pruner {
  /** The runs that stay, if the disk had no room to move their pages. */
  unmoved: readonly RunRecord[] | undefined;
  private readonly jobState: Environment;
  private readonly tables: Tables;

  constructor(
    private readonly folder: string,
    private readonly pageStore: PageStore | null,
  ) {
    this.jobState = new Environment(join(folder, LEDGER_FILE));
    this.tables = this.jobState.writeNow(() => openTables(this.jobState));
  }

  async prune(choose: PruneSelector): Promise<readonly RunRecord[]> {
    try {
      const all = runsIn(this.tables);
      const chosen = choose(all, { runs: () => all, historyOf: ({ id }) => new RunHistory(this.tables, id) });
      const unreachable = this.pageStore === null ? chosen.find(isOutside) : undefined;
      if (unreachable !== undefined) throw pagesElsewhere(unreachable);
      await checkRoom(
        this.folder,
        all.filter((run) => !chosen.includes(run)),
      );
      this.doom(chosen);
      await this.jobState.synced();
      // First, because on a full disk what follows needs the space.
      const kept = runsIn(this.tables);
      await pruneLocalPages(this.folder, kept).catch((error: unknown) => {
        if (!(error instanceof NoRoomError)) throw error;
        this.unmoved = kept;
      });
      // A killed prune may have left runs whose pages can't be reached now. They wait for one that can.
      const pendingDeletion = this.pendingDeletion().filter((run) => this.pageStore !== null || !isOutside(run));
      if (this.pageStore !== null && pendingDeletion.some(isOutside)) {
        const keyv = new OutsideKeyv(ensureStoreId(this.folder), this.pageStore);
        await pruneOutsidePages(keyv, this.tables, pendingDeletion).finally(() => keyv.close());
      }
      for (const run of pendingDeletion) await this.removeRows(run);
      await this.jobState.synced();
      return chosen;
    } finally {
      await this.jobState.close();
    }
  }

  private pendingDeletion(): RunRecord[] {
    const range = this.tables.meta.getRange({ start: ['doomed', 0], end: ['doomed', Infinity] });
    return Array.from(range, ({ value }) => value as RunRecord);
  }

  private doom(chosen: readonly RunRecord[]): void {
    const { meta, runs } = this.tables;
    this.jobState.writeNow(() => {
      for (const run of chosen) {
        runs.removeSync(run.id);
        meta.putSync(['doomed', run.id], run);
        meta.putSync('lastPruned', Math.max(run.id, (meta.get('lastPruned') as number | undefined) ?? 0));
      }
    });
  }

  private async removeRows({ id }: RunRecord): Promise<void> {
    const { meta, runs: _, ...keyedByRun } = this.tables;
    for (const table of Object.values<Database<unknown>>(keyedByRun))
      await removeKeys(this.jobState, table, { start: [id], end: [id + 1] });
    for (const name of [`${id}`, `${id}.ended`])
      rmSync(join(this.folder, 'work', name), { recursive: true, force: true });
    this.jobState.writeNow(() => {
      meta.removeSync(['counters', id]);
      meta.removeSync(['doomed', id]);
    });
  }
}

/** Gives the runs that it removed. It refuses while another process has the store open, unless to inspect it. */
export async function prune(
  folder: string,
  pageStore: PageStore | null,
  choose: PruneSelector,
): Promise<readonly RunRecord[]> {
  prepareFolder(folder);
  const processes = new ProcessRegistry(folder, 'prune');
  try {
    await processes.waitForInspectors();
    return await withSpaceOfLocks([join(folder, PAGES_FILE), join(folder, LEDGER_FILE)], async () => {
      const pruner = new Pruner(folder, pageStore);
      const removed = await pruner.prune(choose);
      await compact(join(folder, LEDGER_FILE));
      // The databases have shrunk since.
      if (pruner.unmoved !== undefined) await pruneLocalPages(folder, pruner.unmoved);
      return removed;
    });
  } catch (error) {
    throw storeError(folder, error);
  } finally {
    processes.leave();
  }
}
