/** `--every-page`: a start visit for each stored page, in place of the spider's own. */
import { UsageError } from '../../util/errors.js';
import type { Claim } from '../model/interfaces.js';
import { isSuccess } from '../../document/request/statuses.js';
import type { Visit } from '../model/queued-request.js';
import type { Spider } from '../spider/spider.js';
import type { Store } from '../storage/store.js';
import { runsWithPagesOf, storedPagesOf } from '../storage/stored-pages.js';
import type { RunRecord } from '../storage/tables.js';

/** Marks a visit that stands for an exchange which no plain GET names, such as a POST. */
const STANDS_FOR = 'stored:';

export function checkCallback(spider: Spider, callback: string): void {
  if (typeof Reflect.get(spider, callback) !== 'function')
    throw new UsageError(
      `--every-page takes a callback, and the spider "${spider.name}" has none called "${callback}".`,
    );
}

export async function* everyPageOf(store: Store, crawl: RunRecord, callback: string): AsyncIterable<Visit> {
  const fingerprints = store.fingerprintsOf(crawl);
  for (const run of runsWithPagesOf(store, crawl)) {
    for await (const { exchange, page, variant, record } of storedPagesOf(store, run)) {
      if (!isSuccess(record.status)) continue;
      const visit = { url: record.url, method: 'GET', headers: {}, body: null, callback, depth: 0, variant };
      const plain = fingerprints.ofExchange(visit);
      if (plain === exchange) yield visit;
      // As a hop, it is known for the page at which a link's redirects end too.
      else if (plain === page) yield { ...visit, hop: { own: STANDS_FOR + exchange } };
      else yield { ...visit, occasion: STANDS_FOR + exchange };
    }
  }
}

/** The claim, with the exchange under which its page is stored. */
export function asStored(claim: Claim): Claim {
  const { hop, occasion, redirectedFrom } = claim.visit;
  const mark = hop?.own ?? occasion;
  if (mark?.startsWith(STANDS_FOR) !== true || redirectedFrom !== undefined) return claim;
  return { ...claim, exchange: mark.slice(STANDS_FOR.length) };
}
