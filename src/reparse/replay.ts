import type { Claim } from '../model/seams.js';
import { FetchError, type Snapshot, type Visit } from '../model/visit.js';
import type { RunHistory } from '../store/history.js';
import type { Place } from '../store/ledger.js';
import type { Store } from '../store/store.js';
import type { RunRecord } from '../store/tables.js';

/** Gives a reparse what its crawl got, in the order that the crawl committed it. */
export class Replay {
  private readonly history: RunHistory;

  constructor(
    private readonly store: Store,
    private readonly crawl: RunRecord,
    private readonly run: RunRecord,
  ) {
    this.history = store.historyOf(crawl);
  }

  /**
   * In this order, where several pages offer one URL with different data, the same offer wins as did in the crawl.
   * Start visits are all offered first, so one that a link beat in the crawl gives way to that link again.
   */
  placeOf({ callback, depth, redirectedFrom }: Visit, exchange: string): Place {
    const crawled = this.history.visitOf(exchange, callback);
    if (typeof crawled !== 'object') return { lane: '', rank: Number.MAX_SAFE_INTEGER };
    const isStart = depth === 0 && redirectedFrom === undefined;
    return { lane: '', rank: crawled.position, yields: isStart && crawled.parent !== undefined };
  }

  async fetch({ exchange, visit }: Claim): Promise<Snapshot> {
    const crawled = this.history.visitOf(exchange, visit.callback);
    if (crawled === 'waiting') throw new FetchError('missing', 'the crawl has not reached it', 'not yet crawled');
    const own = crawled?.failure;
    // The cache may have the page that the same code died on, or one that another callback got on a later try.
    const failedAsBefore =
      own?.kind === 'crash' ? this.run.codeDigest === this.crawl.codeDigest : crawled?.hadNoResponse === true;
    const snapshot = failedAsBefore ? undefined : await this.store.cache.get(this.crawl.id, exchange);
    if (snapshot !== undefined) return snapshot;
    const failure = own ?? this.history.failureOf(exchange);
    if (failure === undefined) throw new FetchError('missing', 'it is not in the cache', 'not in the cache');
    throw new FetchError(failure.kind, failure.message, failure.reason, failure.status);
  }
}
