/**
 * Recovery from gates. A consent or session gate answers each page differently at one URL, or lets the crawl in and
 * forgets the page. So in place of following a redirect, a chain may ask its URL again or go back to its first.
 */
import { RecentMap } from '../../../util/recent-map.js';
import { hostnameOf } from '../../../util/urls.js';
import { nameStep, nameReader } from '../../model/dedupe-key.js';
import { type Fingerprints, countReturns } from '../../model/fingerprint.js';
import type { Claim } from '../../model/job-state.js';
import { type Hop, isIdempotent, type QueuedRequest } from '../../model/queued-request.js';
import type { RunHistory } from '../../storage/history.js';
import type { CookiesMiddleware } from '../cookies.js';
import { askAlone } from './duplicates.js';

const MAX_RESTARTS = 10;
/** A site may have several gates in a row, each of which sets a cookie and forgets the page that was wanted. */
const MAX_GATES = 3;
const DOUBTED_URLS = 1024;

/** The same URL again, for this chain alone, unless that is how it was asked. */
function buildRepeat(request: QueuedRequest, next: QueuedRequest): QueuedRequest | undefined {
  return request.chain !== undefined && request.hop?.own === undefined
    ? askAlone(request, nameStep(request), next.url)
    : undefined;
}

/** The chain's first URL, if it may be asked again. If that then leads elsewhere, a tentative one follows `next` too. */
function buildRestart(next: QueuedRequest, kind: 'restart' | 'tentative'): QueuedRequest | undefined {
  const { chain, redirectedFrom: [url, via = next.url] = [], restarts = 0 } = next;
  if (chain?.headers === undefined || restarts >= MAX_RESTARTS) return undefined;
  const own = `${nameStep(next)} ${kind}`;
  const hop: Hop =
    kind === 'restart'
      ? { own }
      : { own, fallback: { request: { ...next, chain: { ...chain, headers: undefined } }, via } };
  return {
    ...next,
    url,
    headers: chain.headers,
    redirectedFrom: undefined,
    chain: undefined,
    restarts: restarts + 1,
    hop,
  };
}

/** What the first of some runs that began the same chain did after this redirect. Gives nothing if none began it. */
export function chooseAsRecorded(
  histories: readonly RunHistory[],
  fingerprints: Fingerprints,
  request: QueuedRequest,
  next: QueuedRequest,
): QueuedRequest | undefined {
  const id = next.chain?.id ?? '';
  const history = histories.find((each) => each.beganChainAt(id));
  if (history === undefined) return undefined;
  // Two callbacks for one URL may have gone different ways. One that is new goes the way of any.
  const reader = nameReader(request);
  const hadReader = history.toQueuedRequest(id, reader) !== undefined;
  const wasMade = (other: QueuedRequest | undefined): boolean => {
    if (other === undefined) return false;
    const fingerprint = fingerprints.ofRequest(other);
    return hadReader
      ? history.toQueuedRequest(fingerprint, reader) !== undefined
      : history.callbacksOf(fingerprint).length > 0;
  };
  return (
    [buildRepeat(request, next), buildRestart(next, 'restart'), buildRestart(next, 'tentative')].find(wasMade) ?? next
  );
}

/** Doubts an answer that was given to another chain, and a gate that lets the crawl in and forgets the page. */
export class GateDetector {
  /** URLs whose answers have differed, or may have. */
  private readonly doubted: RecentMap<true> = new RecentMap(DOUBTED_URLS);
  /** The fingerprints of the latest requests that have been answered with a redirect. */
  private readonly answered: RecentMap<true> = new RecentMap(DOUBTED_URLS);
  private readonly openedAt: number = Date.now();

  /** `keepsAnswers`: a chain that comes to a URL can see the answer that the URL first gave. */
  constructor(
    private readonly hasSeen: (fingerprint: string) => boolean,
    private readonly fingerprints: Fingerprints,
    private readonly cookies: Pick<CookiesMiddleware, 'hasOneSince'> | undefined,
    private readonly keepsAnswers: boolean,
  ) {}

  /** The request to make after a redirect to `next`. */
  choose({ request, fingerprint, failedTries }: Claim, next: QueuedRequest): QueuedRequest {
    const { doubted, fingerprints } = this;
    const { normalize, rules } = fingerprints;
    const { chain, redirectedFrom = [], restarts = 0 } = next;
    const isFirstAnswer = this.answered.get(fingerprint) === undefined;
    this.answered.set(fingerprint, true);
    if (chain === undefined || !isIdempotent(request)) return next;
    const hasCookieSince = (url: string, time: number): boolean =>
      this.cookies?.hasOneSince(url, time, next.session) === true;
    // A restart runs alone at its host, so only a try whose answer was lost can have changed what it is told.
    const mayHaveLostAnswer = failedTries > 0 || chain.askedAt < this.openedAt;
    const mayBeMixedUp = restarts === 0 || mayHaveLostAnswer;
    const hasReturned = countReturns(next, normalize) > 0;
    const { sharedTarget = next.url } = request.hop ?? {};
    if (failedTries > 0 || normalize(sharedTarget) !== normalize(next.url)) doubted.set(request.url, true);
    const seesGates = this.keepsAnswers && rules !== undefined;
    const isDoubted = !seesGates || hasReturned || mayHaveLostAnswer || doubted.get(request.url) === true;
    // With no cookie, a gate shows itself by answers that differ or lead back. Else these are plain redirects in a row.
    const mayRemember = chain.unfixed > 1 && (isDoubted || redirectedFrom.some((url) => hasCookieSince(url, 0)));
    const restart = buildRestart(next, 'restart');
    if (request.hop?.isLate === true && chain.last !== 'fixed') {
      const hasState = mayRemember || chain.last === 'setsCookie';
      // A restart that has overtaken the gate's first request has only now opened the gate.
      return ((mayBeMixedUp || isFirstAnswer) && hasState ? restart : undefined) ?? buildRepeat(request, next) ?? next;
    }
    if (restart === undefined || chain.unfixed === 0 || hasReturned) return next;
    const isOnSite = redirectedFrom.length > 1 && hostnameOf(next.url) === hostnameOf(restart.url);
    const hasNewCookie = restarts < MAX_GATES && hasCookieSince(restart.url, chain.askedAt);
    const hasPassedGate = mayBeMixedUp && mayRemember;
    if ((hasNewCookie || hasPassedGate) && this.hasSeen(fingerprints.ofRequest(next))) return restart;
    const isSentHome = hasPassedGate && new URL(next.url).pathname === '/';
    return (isOnSite && (hasNewCookie || isSentHome) ? buildRestart(next, 'tentative') : undefined) ?? next;
  }
}
