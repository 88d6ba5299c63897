import type { Store } from '../../crawler/storage/store.js';
import { listFingerprints } from '../../crawler/storage/stored-pages.js';
import type { RunRecord } from '../../crawler/storage/tables.js';

export interface VerifyResult {
  readonly url: string;
  /** Absent if the page is sound. */
  readonly damage: string | undefined;
}

async function hasAnyPage(store: Store, run: RunRecord): Promise<boolean> {
  for (const { fingerprint } of listFingerprints(store, run))
    if ((await store.cache.record(run.id, fingerprint)) !== undefined) return true;
  return false;
}

/** Whether a run should have a page for each response. A reparse keeps only those that it downloaded. */
export async function keptEveryPage(store: Store, run: RunRecord): Promise<boolean> {
  // With `cache: 'off'` a crawl keeps none. One that was given a keyv store was surely meant to.
  return run.kind === 'crawl' && (run.hasPagesOutside === true || hasAnyPage(store, run));
}

/** Reads each page of a run in full. */
export async function* verifyRun(store: Store, run: RunRecord): AsyncIterable<VerifyResult> {
  const expectsAll = await keptEveryPage(store, run);
  for (const { url, fingerprint, hadResponse } of listFingerprints(store, run)) {
    const damage = await store.cache.damageOf(run.id, fingerprint);
    if (damage !== undefined || (await store.cache.record(run.id, fingerprint)) !== undefined) yield { url, damage };
    else if (expectsAll && hadResponse) yield { url, damage: 'its record is gone' };
  }
}
