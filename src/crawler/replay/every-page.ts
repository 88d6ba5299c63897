/** `--every-page`: a start request for each stored page, in place of the spider's own. */
import { isSuccess } from '../../document/request/statuses.js';
import { UsageError } from '../../util/errors.js';
import { askAlone, readAloneMark } from '../middleware/redirect/duplicates.js';
import type { Claim } from '../model/job-state.js';
import type { QueuedRequest } from '../model/queued-request.js';
import type { Spider } from '../spider/spider.js';
import type { Store } from '../storage/store.js';
import { runsWithPagesOf, storedPagesOf } from '../storage/stored-pages.js';
import type { RunRecord } from '../storage/tables.js';

/** Marks a request that stands for a response which no plain GET names, such as a POST. */
const STANDS_FOR = 'stored:';

export function checkCallback(spider: Spider, callback: string): void {
  if (typeof Reflect.get(spider, callback) !== 'function')
    throw new UsageError(
      `--every-page takes a callback, and the spider "${spider.name}" has none called "${callback}".`,
    );
}

export async function* listEveryPage(store: Store, crawl: RunRecord, callback: string): AsyncIterable<QueuedRequest> {
  const fingerprints = store.fingerprintsOf(crawl);
  for (const run of runsWithPagesOf(store, crawl)) {
    for await (const { fingerprint, page, variant, record } of storedPagesOf(store, run)) {
      if (!isSuccess(record.status)) continue;
      const request = { url: record.url, method: 'GET', headers: {}, body: null, callback, depth: 0, variant };
      const plain = fingerprints.ofRequest(request);
      if (plain === fingerprint) yield request;
      // So it is known for the page at which a link's redirects end too.
      else if (plain === page) yield askAlone(request, STANDS_FOR + fingerprint);
      else yield { ...request, salt: STANDS_FOR + fingerprint };
    }
  }
}

/** The claim, with the fingerprint under which its page is stored. */
export function withStoredFingerprint(claim: Claim): Claim {
  const { salt, redirectedFrom } = claim.request;
  const mark = readAloneMark(claim.request) ?? salt;
  if (mark?.startsWith(STANDS_FOR) !== true || redirectedFrom !== undefined) return claim;
  return { ...claim, fingerprint: mark.slice(STANDS_FOR.length) };
}
