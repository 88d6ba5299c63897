/** A prune's work on the pages in a `pageStore`. */
import PQueue from 'p-queue';
import { readDictionaryHash } from './body-codec.js';
import { BODY_PREFIX, DICTIONARY_PREFIX } from './body-store.js';
import type { OutsideKeyv } from './outside-keyv.js';
import { PageCache } from './page-cache.js';
import { PAGE_PREFIX, pageKey } from './page-record.js';
import { keepsPages } from './stored-pages.js';
import { type RunRecord, runsIn, type Tables } from './tables.js';

const REQUESTS_AT_ONCE = 32;

export function isOutside(run: RunRecord): boolean {
  return run.hasPagesOutside === true && keepsPages(run);
}

/** Not every keyv store can list its keys, so the job state names them. */
function* listPages({ seen }: Tables, runs: readonly RunRecord[]): Iterable<[run: number, fingerprint: string]> {
  for (const { id } of runs.filter(isOutside))
    for (const [, fingerprint] of seen.getKeys({ start: [id], end: [id + 1], snapshot: false }))
      yield [id, fingerprint];
}

async function forEach<Item>(items: Iterable<Item>, act: (item: Item) => Promise<unknown>): Promise<void> {
  const queue = new PQueue({ concurrency: REQUESTS_AT_ONCE });
  const errors: unknown[] = [];
  for (const item of items) {
    if (errors.length > 0) break;
    queue.add(() => act(item)).catch((error: unknown) => errors.push(error));
    await queue.onSizeLessThan(REQUESTS_AT_ONCE);
  }
  await queue.onIdle();
  if (errors.length > 0) throw errors[0];
}

/** Each value goes before the one that names it, so that the next prune can find what a killed one left. */
export async function pruneOutsidePages(
  bytes: OutsideKeyv,
  tables: Tables,
  pruned: readonly RunRecord[],
): Promise<void> {
  const cache = new PageCache(bytes);
  const { bodies } = cache;
  const kept = new Set<string>();
  await forEach(listPages(tables, runsIn(tables)), async (page) => {
    const record = await cache.record(...page);
    if (record !== undefined) kept.add(record.bodyHash);
  });
  /** A dictionary is a page, and may hold a secret. So it goes with its page, once no body needs it. */
  const findPrunedDictionary = async (hash: string): Promise<string | undefined> => {
    const packed = await bodies.getPacked(hash);
    const needed = packed && readDictionaryHash(packed);
    return needed === undefined || kept.has(needed) ? undefined : needed;
  };
  const dictionaries = new Set<string>();
  await forEach(kept, async (hash) => {
    const dictionary = await findPrunedDictionary(hash);
    if (dictionary === undefined) return;
    dictionaries.add(dictionary);
    await bodies.repack(hash);
  });
  await forEach(dictionaries, (hash) => bytes.delete(DICTIONARY_PREFIX + hash));
  await forEach(listPages(tables, pruned), async (page) => {
    const hash = (await cache.record(...page))?.bodyHash;
    if (hash !== undefined && !kept.has(hash)) {
      for (const dictionary of [hash, await findPrunedDictionary(hash)])
        if (dictionary !== undefined) await bytes.delete(DICTIONARY_PREFIX + dictionary);
      await bytes.delete(BODY_PREFIX + hash);
    }
    await bytes.delete(pageKey(...page));
  });
  // A kill may have come between a body and its record, or between a record and its request.
  const isStray = (key: string): boolean => {
    const [kind, name] = key.split(/(?<=:)/);
    if (kind === PAGE_PREFIX) return !tables.runs.doesExist(parseInt(name, 10));
    return (kind === BODY_PREFIX || kind === DICTIONARY_PREFIX) && !kept.has(name);
  };
  await forEach((await bytes.listKeys()).filter(isStray), (key) => bytes.delete(key));
}
