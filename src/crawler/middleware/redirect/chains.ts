import { nameReader } from '../../model/dedupe-key.js';
import type { CallbackOutput } from '../../model/executor.js';
import { countReturns } from '../../model/fingerprint.js';
import type { Claim, JobState } from '../../model/job-state.js';
import type { QueuedRequest } from '../../model/queued-request.js';
import type { Signals } from '../../model/signals.js';
import type { RunHistory } from '../../storage/history.js';
import { runsWithPagesOf } from '../../storage/stored-pages.js';
import type { CookiesMiddleware } from '../cookies.js';
import type { MiddlewareContext } from '../middleware.js';
import { GateDetector } from './gates.js';
import { chooseAsRecorded } from './recorded.js';
import { countStartsOver, readFirstSalt } from './start-over.js';

export const NO_OUTPUT: CallbackOutput = { items: [], requests: [], hadNoResponse: true };

/**
 * Leads each chain of redirects to its own page, and gives a page to a callback once however many chains end at it.
 * It acts at the commit, so a reparse decides alike on any number of threads.
 */
export class RedirectChains {
  private readonly jobState: JobState;
  private readonly signals: Signals;
  private readonly gates: GateDetector;
  /** Stored answers make sense only in the order in which these runs got them. That holds for chains up to a moment. */
  private readonly recorded: readonly RunHistory[];
  private readonly recordedUntil: number;

  /** A reparse that downloads nothing has no cookies. */
  constructor(
    {
      store,
      run,
      jobState,
      settings,
      signals,
    }: Pick<MiddlewareContext, 'store' | 'run' | 'jobState' | 'settings' | 'signals'>,
    cookies?: CookiesMiddleware,
  ) {
    const replayed = store.runs().find(({ id }) => id === run.replays);
    const preferred = settings.cache === 'prefer' ? store.crawlsOf(run.spider) : [];
    const sources = replayed === undefined ? preferred : runsWithPagesOf(store, replayed);
    const crawl = cookies === undefined && replayed !== undefined ? store.historyOf(replayed) : undefined;
    this.jobState = jobState;
    this.signals = signals;
    this.gates = new GateDetector(
      (fingerprint) =>
        crawl === undefined ? jobState.hasSeen(fingerprint) : crawl.callbacksOf(fingerprint).length > 0,
      jobState.fingerprints,
      cookies,
      replayed === undefined ? settings.cache : 'revalidate',
    );
    this.recorded = sources.filter(({ id }) => id !== run.id).map((each) => store.historyOf(each));
    this.recordedUntil = replayed === undefined ? run.startedAt : Infinity;
    signals.on('committing', (_, { requests }, slotKeys) => slotKeys.size === 0 && this.reportMerged(requests.at(0)));
  }

  /** Whether another chain has already brought this request's page to its callback. */
  hasLanded(request: QueuedRequest): boolean {
    const { hop, chain, restarts } = request;
    // A gate may have sent it to another chain's page, which only that page's first answer shows.
    const mustLook = hop?.looksOnly === true && restarts === undefined && (chain?.unfixed ?? 0) > 1;
    if (hop === undefined || (mustLook && this.jobState.fingerprints.rules !== undefined)) return false;
    return this.jobState.hasLanded(this.fingerprintPage(request), nameReader(request));
  }

  /** Gives the output to commit. */
  readonly review = (claim: Claim, output: CallbackOutput): CallbackOutput => {
    const { request } = claim;
    const { hop, redirectedFrom } = request;
    if (output === NO_OUTPUT || this.hasLanded(request)) {
      if (redirectedFrom !== undefined) this.signals.emit('redirectMerged', redirectedFrom[0], request.url);
      return NO_OUTPUT;
    }
    if (output.redirects === true) return output;
    const next = output.requests.at(0);
    if (next?.hop !== undefined) {
      const requests = [this.choose(claim, next)];
      if (hop?.fallback !== undefined && hop.fallback.via !== next.url) requests.push(hop.fallback.request);
      return { ...output, requests, redirects: true };
    }
    if (hop === undefined) return output;
    if (output.failure !== undefined)
      return hop.fallback === undefined ? output : { ...output, requests: [...output.requests, hop.fallback.request] };
    if (hop.looksOnly === true) return { ...output, requests: [{ ...request, hop: { sawPage: true } }] };
    const isPlain = hop.own === undefined && countReturns(request, this.jobState.fingerprints.normalize) === 0;
    return isPlain && countStartsOver(request) === 0 ? output : { ...output, page: this.fingerprintPage(request) };
  };

  private choose(claim: Claim, next: QueuedRequest): QueuedRequest {
    const histories = (next.chain?.askedAt ?? 0) < this.recordedUntil ? this.recorded : [];
    return chooseAsRecorded(histories, this.jobState.fingerprints, claim, next) ?? this.gates.choose(claim, next);
  }

  private reportMerged(next: QueuedRequest | undefined): void {
    if (next?.redirectedFrom !== undefined) this.signals.emit('redirectMerged', next.redirectedFrom[0], next.url);
  }

  private fingerprintPage(request: QueuedRequest): string {
    const salt = readFirstSalt(request);
    return this.jobState.fingerprints.ofRequest({ ...request, salt, redirectedFrom: undefined, hop: undefined });
  }
}
