import type { Failure } from '../../document/request/request.js';
import { NO_OUTPUT } from '../middleware/redirect/chains.js';
import { askAgain } from '../middleware/redirect/duplicates.js';
import { startOver } from '../middleware/redirect/start-over.js';
import type { CallbackOutput } from '../model/executor.js';
import { buildDedupeKey, nameReader, skipsCallback } from '../model/dedupe-key.js';
import type { Fingerprints } from '../model/fingerprint.js';
import type { Claim, JobState } from '../model/job-state.js';
import type { RunHistory } from '../storage/history.js';
import type { Store } from '../storage/store.js';
import { type DoneRequest, hadOwnResponse, hasSameCode, type RunRecord } from '../storage/tables.js';
import { readCrawledPosition } from './order.js';
import { listPageSources } from './runs.js';

type Absence = Omit<Failure, 'url'>;

const NOT_REACHED: Absence = { kind: 'missing', message: 'the crawl has not reached it', reason: 'not yet crawled' };
const NOT_STORED: Absence = { kind: 'missing', message: 'it is not in the cache', reason: 'not in the cache' };
const OTHER_BODY: Absence = {
  kind: 'missing',
  message: "it is not in the cache, and its body may differ from the crawl's, as with another password",
  reason: 'not in the cache with this body',
};
const OTHER_HEADERS: Absence = {
  kind: 'missing',
  message: "it is not in the cache, and its headers may differ from the crawl's",
  reason: 'not in the cache with these headers',
};
const SEVERAL_ANSWERS: Absence = {
  kind: 'missing',
  message: 'the crawl got an answer to it for each of several callbacks, and none for this one',
  reason: 'not in the cache for this callback',
};

/** What the crawl did in a request's place. `ambiguous`: it got several answers, and none is known to be this request's. */
type Crawled = DoneRequest | 'waiting' | 'ambiguous' | undefined;

/** What a crawl got for each request, with the pages that reparses have fetched for it since. */
export class Recording {
  private readonly history: RunHistory;
  private readonly fingerprints: Fingerprints;
  private readonly all: readonly number[];
  private readonly fetchedSince: readonly number[];
  private readonly hasSameCode: boolean;

  constructor(
    private readonly store: Store,
    crawl: RunRecord,
    run: RunRecord,
    private readonly own: Pick<JobState, 'findParentFingerprint'>,
    /** Each stored answer is a request of its own, as with `--every-page`. */
    private readonly listsAnswers: boolean,
  ) {
    this.fingerprints = store.fingerprintsOf(crawl);
    this.history = store.historyOf(crawl);
    this.all = listPageSources(store, run);
    this.fetchedSince = this.all.filter((id) => id !== crawl.id);
    this.hasSameCode = hasSameCode(run, crawl);
  }

  /** The runs under which a request's page may be, or what the crawl committed when it asked for that page again. */
  locate(claim: Claim): readonly number[] | CallbackOutput {
    const crawled = this.findCrawled(claim);
    if (typeof crawled === 'string') return this.fetchedSince;
    if (crawled === undefined || hadOwnResponse(crawled)) return this.all;
    if (crawled.askedAgain === true) return this.listsAnswers ? this.all : askAgain(claim.request, nameReader(crawled));
    // The crawl had the page for this callback by then. A request only looks if another of this run will bring it.
    if (skipsCallback(claim.request) && crawled.failure === undefined && crawled.redirects !== true) return NO_OUTPUT;
    const restart = crawled.redirects === true && crawled.hadNoResponse === true && startOver(claim.request);
    if (restart) return restart;
    // The cache may have the page that the same code died on, or one that another callback got on a later try.
    if (crawled.failure?.kind === 'crash') return this.hasSameCode ? [] : this.all;
    return this.fetchedSince;
  }

  /** Where the crawl made the same request. If it `hadOwnResponse` there, `locate` would lead to that. */
  findPosition(claim: Claim): number | undefined {
    if (!this.listsAnswers) return readCrawledPosition(claim);
    return this.locate(claim) === this.all ? this.history.requestsOf(claim.fingerprint).at(0)?.position : undefined;
  }

  /** Why none of those runs has the page. */
  async explainAbsence(claim: Claim): Promise<Absence> {
    const { fingerprint, request } = claim;
    const crawled = this.findCrawled(claim);
    if (crawled === 'ambiguous') return SEVERAL_ANSWERS;
    if (crawled === 'waiting') return NOT_REACHED;
    for (const run of this.all) {
      const damage = await this.store.cache.damageOf(run, fingerprint);
      if (damage !== undefined)
        return { kind: 'missing', message: `it is damaged in the cache: ${damage}`, reason: 'damaged in the cache' };
    }
    const hasHeaders = this.fingerprints.countedNames(request.headers).length > 0;
    const absence = request.body !== null ? OTHER_BODY : hasHeaders ? OTHER_HEADERS : NOT_STORED;
    return crawled?.failure ?? this.history.failureOf(fingerprint) ?? absence;
  }

  private findCrawled(claim: Claim): Crawled {
    const { history } = this;
    const { fingerprint, request } = claim;
    const position = readCrawledPosition(claim);
    const crawled =
      position === undefined
        ? history.toQueuedRequest(fingerprint, buildDedupeKey(request))
        : history.requestAt(position);
    if (crawled !== undefined || this.listsAnswers || skipsCallback(request)) return crawled;
    const others = history.requestsOf(fingerprint);
    if (!others.some(({ askedAgain }) => askedAgain === true)) return undefined;
    // The callback is new or renamed, so the page that asks tells which answer is its own.
    const asker = this.own.findParentFingerprint(claim);
    const alike = others.filter((other) => history.requestAt(other.parent ?? -1)?.fingerprint === asker);
    return alike.length === 1 ? alike[0] : 'ambiguous';
  }
}
