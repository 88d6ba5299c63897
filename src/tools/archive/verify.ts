import type { Store } from '../../crawler/storage/store.js';
import { type Exchange, exchangesOf } from '../../crawler/storage/stored-pages.js';
import type { RunRecord } from '../../crawler/storage/tables.js';

export interface Verdict {
  readonly exchange: Exchange;
  /** Absent if the page is sound. */
  readonly damage: string | undefined;
}

async function hasAnyPage(store: Store, run: RunRecord): Promise<boolean> {
  for (const { exchange } of exchangesOf(store, run))
    if ((await store.cache.record(run.id, exchange)) !== undefined) return true;
  return false;
}

/** Whether a run should have a page for each response. A reparse keeps only those that it downloaded. */
export async function keptEveryPage(store: Store, run: RunRecord): Promise<boolean> {
  // With `cache: 'off'` a crawl keeps none. One that was given a keyv store was surely meant to.
  return run.kind === 'crawl' && (run.hasPagesOutside === true || hasAnyPage(store, run));
}

/** Reads each page of a run in full. */
export async function* verifyRun(store: Store, run: RunRecord): AsyncIterable<Verdict> {
  const expectsAll = await keptEveryPage(store, run);
  for (const exchange of exchangesOf(store, run)) {
    const damage = await store.cache.damageOf(run.id, exchange.exchange);
    if (damage !== undefined || (await store.cache.record(run.id, exchange.exchange)) !== undefined)
      yield { exchange, damage };
    else if (expectsAll && exchange.hadResponse) yield { exchange, damage: 'its record is gone' };
  }
}
