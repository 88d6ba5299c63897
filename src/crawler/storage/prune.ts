/** Takes runs out of a store. One transaction dooms them, and all that follows can be done again after a kill. */
import { existsSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Database, Key, RangeOptions } from 'lmdb';
import PQueue from 'p-queue';
import { compact, COPY_MARGIN, canPunchHoles, freeBytesAt, withSpaceOfLocks } from './compact.js';
import { Environment } from './environment.js';
import { pagesElsewhere, StoreError, storeError } from './errors.js';
import { LEDGER_FILE, PAGES_FILE, prepareFolder } from './format.js';
import { RunHistory, type StoredRuns } from './history.js';
import { bodyKey, recordIn } from './page-cache.js';
import { cacheTableOf, openPages } from './pages.js';
import { ProcessRegistry } from './process-registry.js';
import type { PageStore } from './settings.js';
import { keepsPages } from './stored-pages.js';
import { openTables, type RunRecord, runsIn, type Tables } from './tables.js';

/** Small transactions reuse the pages that those before them freed, which matters on a disk that is nearly full. */
const KEYS_PER_TRANSACTION = 2000;
/** To remove a key may take a new leaf and new branches above it. */
const BYTES_PER_REMOVAL = 64 * 1024;
/** What the first few transactions take, before those after them can reuse their pages. */
const WORKING_BYTES = 192 * 1024;
const PAGE_BYTES = 4096;
const REQUESTS_AT_ONCE = 32;

/** Given every run, the newest first, picks those that are to go. */
export type PruneSelector = (runs: readonly RunRecord[], store: StoredRuns) => readonly RunRecord[];

async function removeKeys<TableKey extends Key>(
  environment: Environment,
  table: Database<unknown, TableKey>,
  range: RangeOptions,
  goes: (key: TableKey) => boolean = () => true,
): Promise<void> {
  const keys: TableKey[] = [];
  const affordable = Math.max(freeBytesAt(dirname(environment.path)) / BYTES_PER_REMOVAL, 1);
  let removed = 0;
  const flush = async (): Promise<void> => {
    removed += keys.length;
    await environment.write(() => keys.splice(0).forEach((key) => environment.batch.remove(table, key)));
    // LMDB reuses a page only once the commit that freed it is on the disk.
    if (affordable < KEYS_PER_TRANSACTION) await environment.synced();
  };
  for (const key of table.getKeys({ ...range, snapshot: false })) {
    if (goes(key) && keys.push(key) >= Math.min(affordable + removed / 32, KEYS_PER_TRANSACTION)) await flush();
  }
  if (keys.length > 0) await flush();
}

/** Goes by the file's own keys, so what a crash left behind goes too. */
async function sweepPagesFile(folder: string, kept: readonly RunRecord[]): Promise<void> {
  if (!existsSync(join(folder, PAGES_FILE))) return;
  const environment = new Environment(join(folder, PAGES_FILE));
  try {
    const table = cacheTableOf(environment);
    const keptIds = new Set(kept.map(({ id }) => id));
    const bodiesInUse = new Set<string>();
    await removeKeys(environment, table, { start: 'page:', end: 'page;' }, (key) => {
      if (!keptIds.has(Number(key.split(':')[1]))) return true;
      const record = recordIn(key, table.get(key));
      if (record !== undefined) bodiesInUse.add(bodyKey(record.bodyHash));
      return false;
    });
    await removeKeys(environment, table, { start: 'body:', end: 'body;' }, (key) => !bodiesInUse.has(key));
    await environment.synced();
  } finally {
    await environment.close();
  }
}

/** About what the pages of some runs take in the file. */
async function measurePages(file: string, runs: readonly RunRecord[]): Promise<number> {
  const environment = new Environment(file);
  try {
    const table = cacheTableOf(environment);
    const bodies = new Set<string>();
    let bytes = 0;
    for (const { id } of runs) {
      for (const { key, value } of table.getRange({ start: `page:${id}:`, end: `page:${id};` })) {
        bytes += 2 * value.length;
        bodies.add(bodyKey(recordIn(key, value)?.bodyHash ?? ''));
      }
    }
    for (const key of bodies) bytes += Math.ceil((table.getBinaryFast(key)?.length ?? 0) / PAGE_BYTES) * PAGE_BYTES;
    return bytes;
  } finally {
    await environment.close();
  }
}

/** Refuses a prune that would drop runs and then have no room to give their space back. */
async function checkRoom(folder: string, kept: readonly RunRecord[]): Promise<void> {
  const [file, free] = [join(folder, PAGES_FILE), freeBytesAt(folder)];
  const mayCopy = free > (statSync(file, { throwIfNoEntry: false })?.size ?? 0) * COPY_MARGIN;
  const needsCopy = existsSync(file) && !mayCopy && !canPunchHoles(file);
  const lacking = WORKING_BYTES + (needsCopy ? (await measurePages(file, kept)) * COPY_MARGIN : 0) - free;
  if (lacking <= 0) return;
  throw new StoreError(
    `The disk under ${folder} is too full for a prune${needsCopy ? ', which copies the pages that stay' : ''}. ` +
      `Nothing was removed. Free ${(Math.ceil(lacking / 1e5) / 10).toFixed(1)} MB${needsCopy ? ', or prune more runs' : ''}.`,
  );
}

/** Not every keyv store can list its keys, so the job state names them. */
async function forEachFingerprint(
  { seen }: Tables,
  runs: readonly RunRecord[],
  act: (run: number, fingerprint: string) => Promise<void>,
): Promise<void> {
  const queue = new PQueue({ concurrency: REQUESTS_AT_ONCE });
  const errors: unknown[] = [];
  for (const { id } of runs.filter(isOutside)) {
    for (const [, fingerprint] of seen.getKeys({ start: [id], end: [id + 1], snapshot: false })) {
      if (errors.length > 0) break;
      queue.add(() => act(id, fingerprint)).catch((error: unknown) => errors.push(error));
      await queue.onSizeLessThan(REQUESTS_AT_ONCE);
    }
  }
  await queue.onIdle();
  if (errors.length > 0) throw errors[0];
}

function isOutside(run: RunRecord): boolean {
  return run.hasPagesOutside === true && keepsPages(run);
}

class Pruner {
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
      await sweepPagesFile(this.folder, runsIn(this.tables));
      // Now, because on a full disk what follows needs the space.
      await compact(join(this.folder, PAGES_FILE));
      // A killed prune may have left runs whose pages can't be reached now. They wait for one that can.
      const pendingDeletion = this.pendingDeletion().filter((run) => this.pageStore !== null || !isOutside(run));
      if (pendingDeletion.some(isOutside)) await this.removeOutsidePages(pendingDeletion);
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

  private async removeOutsidePages(pendingDeletion: readonly RunRecord[]): Promise<void> {
    const pages = openPages(this.folder, 'write', this.pageStore);
    try {
      const bodiesInUse = new Set<string>();
      await forEachFingerprint(this.tables, runsIn(this.tables), async (run, fingerprint) => {
        const record = await pages.cache.record(run, fingerprint);
        if (record !== undefined) bodiesInUse.add(record.bodyHash);
      });
      await forEachFingerprint(this.tables, pendingDeletion, (run, fingerprint) =>
        pages.cache.remove(run, fingerprint, bodiesInUse),
      );
    } finally {
      await pages.close();
    }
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

/** Gives the runs that it removed. It refuses while any other process has the store open. */
export async function prune(
  folder: string,
  pageStore: PageStore | null,
  choose: PruneSelector,
): Promise<readonly RunRecord[]> {
  prepareFolder(folder);
  const processes = new ProcessRegistry(folder, 'prune');
  try {
    return await withSpaceOfLocks([join(folder, PAGES_FILE), join(folder, LEDGER_FILE)], async () => {
      const removed = await new Pruner(folder, pageStore).prune(choose);
      await compact(join(folder, LEDGER_FILE));
      return removed;
    });
  } catch (error) {
    throw storeError(folder, error);
  } finally {
    processes.leave();
  }
}
