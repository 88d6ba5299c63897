/** `--every-page`: a start visit for each stored page, in place of the spider's own. */
import { UsageError } from '../model/errors.js';
import type { Claim } from '../model/seams.js';
import { isSuccess } from '../model/statuses.js';
import type { Visit } from '../model/visit.js';
import type { Spider } from '../spider/spider.js';
import type { Store } from '../store/store.js';
import { runsWithPagesOf, storedPagesOf } from '../store/stored-pages.js';
import type { RunRecord } from '../store/tables.js';

/** Begins the occasion of a visit that stands for an exchange which no plain GET names, such as a POST. */
const STANDS_FOR = 'stored:';

export function checkCallback(spider: Spider, callback: string): void {
  if (typeof Reflect.get(spider, callback) !== 'function')
    throw new UsageError(
      `--every-page takes a callback, and the spider "${spider.name}" has none called "${callback}".`,
    );
}

export async function* everyPageOf(store: Store, crawl: RunRecord, callback: string): AsyncIterable<Visit> {
  for (const run of runsWithPagesOf(store, crawl)) {
    for await (const { exchange, record } of storedPagesOf(store, run)) {
      if (!isSuccess(record.status)) continue;
      const visit = { url: record.url, method: 'GET', headers: {}, body: null, callback, depth: 0 };
      yield store.fingerprints.ofExchange(visit) === exchange ? visit : { ...visit, occasion: STANDS_FOR + exchange };
    }
  }
}

/** The claim, with the exchange under which its page is stored. */
export function asStored(claim: Claim): Claim {
  const { occasion, redirectedFrom } = claim.visit;
  if (occasion?.startsWith(STANDS_FOR) !== true || redirectedFrom !== undefined) return claim;
  return { ...claim, exchange: occasion.slice(STANDS_FOR.length) };
}
