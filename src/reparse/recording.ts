import { seatOf } from '../model/hop.js';
import type { Claim } from '../model/seams.js';
import type { RunHistory } from '../store/history.js';
import type { Store } from '../store/store.js';
import { hasSameCode, type RunRecord } from '../store/tables.js';
import { crawledPositionOf } from './order.js';
import { pageSourcesOf } from './runs.js';
import type { Absence } from './task.js';

const NOT_REACHED: Absence = { kind: 'missing', message: 'the crawl has not reached it', reason: 'not yet crawled' };
const NOT_STORED: Absence = { kind: 'missing', message: 'it is not in the cache', reason: 'not in the cache' };
const OTHER_BODY: Absence = {
  kind: 'missing',
  message: "it is not in the cache, and its body may differ from the crawl's, as with another password",
  reason: 'not in the cache with this body',
};

/** What a crawl got for each request, with the pages that reparses have fetched for it since. */
export class Recording {
  readonly history: RunHistory;
  private readonly all: readonly number[];
  private readonly fetchedSince: readonly number[];
  private readonly hasSameCode: boolean;

  constructor(
    private readonly store: Store,
    crawl: RunRecord,
    run: RunRecord,
  ) {
    this.history = store.historyOf(crawl);
    this.all = pageSourcesOf(store, run);
    this.fetchedSince = this.all.filter((id) => id !== crawl.id);
    this.hasSameCode = hasSameCode(run, crawl);
  }

  /** The runs under which a visit's page may be. */
  runsFor(claim: Claim): readonly number[] {
    const { exchange, visit } = claim;
    const position = crawledPositionOf(claim);
    const crawled =
      position === undefined ? this.history.visitOf(exchange, seatOf(visit)) : this.history.visitAt(position);
    if (crawled === 'waiting') return this.fetchedSince;
    // The cache may have the page that the same code died on, or one that another callback got on a later try.
    if (crawled?.failure?.kind === 'crash') return this.hasSameCode ? [] : this.all;
    return crawled?.hadNoResponse === true ? this.fetchedSince : this.all;
  }

  /** Why none of those runs has the page. */
  async absenceOf({ exchange, visit }: Claim): Promise<Absence> {
    const crawled = this.history.visitOf(exchange, seatOf(visit));
    if (crawled === 'waiting') return NOT_REACHED;
    for (const run of this.all) {
      const damage = await this.store.cache.damageOf(run, exchange);
      if (damage !== undefined)
        return { kind: 'missing', message: `it is damaged in the cache: ${damage}`, reason: 'damaged in the cache' };
    }
    return crawled?.failure ?? this.history.failureOf(exchange) ?? (visit.body === null ? NOT_STORED : OTHER_BODY);
  }
}
