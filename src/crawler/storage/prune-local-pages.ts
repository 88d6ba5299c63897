/** A prune's work on the pages in `dataDir`. It goes by the index's own keys, so what a crash left behind goes too. */
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DICTIONARY_HEADER_BYTES, readDictionaryHash } from './body-codec.js';
import { BODY_PREFIX, DICTIONARY_PREFIX } from './body-store.js';
import { compactLog, formatMegabytes } from './compact-log.js';
import { canPunchHoles, compact, COPY_MARGIN, freeBytesAt } from './compact.js';
import { StoreError } from './errors.js';
import { PAGES_FILE } from './format.js';
import { PAGE_PREFIX, parseRecord } from './page-record.js';
import { decodePointer, PageLog, prefixRange } from './page-log.js';
import { cacheOnLog } from './pages.js';
import { removeKeys, WORKING_BYTES } from './small-transactions.js';
import type { RunRecord } from './tables.js';

const LMDB_PAGE_BYTES = 4096;

async function withLog<Result>(folder: string, work: (log: PageLog) => Result | Promise<Result>): Promise<Result> {
  const log = new PageLog(folder, 'prune');
  try {
    return await work(log);
  } finally {
    await log.close();
  }
}

/** The length of each body that the runs' pages name, by its hash. */
function findBodies(log: PageLog, runs: readonly RunRecord[]): Map<string, number> {
  const bodies = new Map<string, number>();
  for (const { id } of runs) {
    for (const key of log.index.getKeys(prefixRange(`${PAGE_PREFIX}${id}:`))) {
      const record = parseRecord(key, log.get(key));
      if (record !== undefined) bodies.set(record.bodyHash, record.bodyLength);
    }
  }
  return bodies;
}

/** About the most that a prune copies at once: the runs' rows in the index, or their largest body in the log. */
function measureCopy(log: PageLog, runs: readonly RunRecord[]): number {
  let [rows, largest] = [0, 0];
  for (const { id } of runs)
    for (const { value } of log.index.getRange(prefixRange(`${PAGE_PREFIX}${id}:`))) rows += 2 * value.length;
  const bodies = Array.from(findBodies(log, runs).keys(), (hash) => BODY_PREFIX + hash);
  for (const key of [...bodies, ...log.index.getKeys(prefixRange(DICTIONARY_PREFIX))]) {
    const row = log.index.get(key) ?? Buffer.alloc(0);
    const pointer = decodePointer(row);
    if (pointer === undefined) rows += Math.ceil(row.length / LMDB_PAGE_BYTES) * LMDB_PAGE_BYTES;
    else largest = Math.max(largest, pointer.length);
  }
  return Math.max(rows, largest) * COPY_MARGIN;
}

/** Refuses a prune that would drop runs and then have no room to give their space back. */
export async function checkRoom(folder: string, kept: readonly RunRecord[]): Promise<void> {
  const [file, free] = [join(folder, PAGES_FILE), freeBytesAt(folder)];
  const isRoomy = (log: PageLog): boolean =>
    free > Math.max(statSync(file).size, ...log.files.list().values()) * COPY_MARGIN + WORKING_BYTES;
  const copied = existsSync(file)
    ? await withLog(folder, (log) => (isRoomy(log) || canPunchHoles(file) ? 0 : measureCopy(log, kept)))
    : 0;
  const lacking = WORKING_BYTES + copied - free;
  if (lacking <= 0) return;
  throw new StoreError(
    `The disk under ${folder} is too full for a prune${copied > 0 ? ', which copies the pages that stay' : ''}. ` +
      `Nothing was removed. Free ${formatMegabytes(lacking)}${copied > 0 ? ', or prune more runs' : ''}.`,
  );
}

/** The keys of the bodies that need any of some dictionaries, each with its length unpacked. */
function findDependents(
  log: PageLog,
  bodies: ReadonlyMap<string, number>,
  dictionaries: ReadonlySet<string>,
): Map<string, number> {
  const dependents = new Map<string, number>();
  if (dictionaries.size === 0) return dependents;
  for (const [hash, length] of bodies) {
    const row = log.index.get(BODY_PREFIX + hash);
    const pointer = row && decodePointer(row);
    const needed = pointer && readDictionaryHash(log.files.read({ ...pointer, length: DICTIONARY_HEADER_BYTES }));
    if (needed !== undefined && dictionaries.has(DICTIONARY_PREFIX + needed))
      dependents.set(BODY_PREFIX + hash, length);
  }
  return dependents;
}

async function sweep(log: PageLog, kept: readonly RunRecord[]): Promise<void> {
  const { environment, index } = log;
  const remove = (prefix: string, goes: (key: string) => boolean): Promise<void> =>
    removeKeys(environment, index, prefixRange(prefix), goes);
  await log.flush();
  const keptIds = new Set(kept.map(({ id }) => id));
  const bodies = findBodies(log, kept);
  await remove(PAGE_PREFIX, (key) => !keptIds.has(Number(key.split(':')[1])));
  await remove(BODY_PREFIX, (key) => !bodies.has(key.slice(BODY_PREFIX.length)));
  // A dictionary is a page, and may hold a secret. So it goes with its page, once no body needs it.
  const dictionaries = index.getKeys(prefixRange(DICTIONARY_PREFIX));
  const pruned = new Set(dictionaries.filter((key) => !bodies.has(key.slice(DICTIONARY_PREFIX.length))));
  const sizes = findDependents(log, bodies, pruned);
  if (sizes.size > 0) {
    const store = cacheOnLog(log).bodies;
    const rewrite = async (key: string): Promise<void> => {
      // One that is damaged stays so, for `cache verify` to name.
      if (!(await store.repack(key.slice(BODY_PREFIX.length)))) log.set(key, log.get(key) ?? Buffer.alloc(0));
    };
    await compactLog(log, { sizes, rewrite });
  }
  await remove(DICTIONARY_PREFIX, (key) => pruned.has(key));
  await compactLog(log);
  await environment.synced();
}

/** Removes every page but those of some runs, and gives the space back. */
export async function pruneLocalPages(folder: string, kept: readonly RunRecord[]): Promise<void> {
  if (!existsSync(join(folder, PAGES_FILE))) return;
  await withLog(folder, (log) => sweep(log, kept)).finally(() => compact(join(folder, PAGES_FILE)));
}
