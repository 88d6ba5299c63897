/**
 * Recovery from gates. A consent or session gate answers each page differently at one URL, or lets the crawl in and
 * forgets the page. So in place of following a redirect, a chain may ask its URL again or go back to its first.
 */
import { RecentMap } from '../../../util/recent-map.js';
import { hostnameOf } from '../../../util/urls.js';
import { nameLook, nameStep, nameReader } from '../../model/dedupe-key.js';
import { type Fingerprints, countReturns } from '../../model/fingerprint.js';
import type { Claim } from '../../model/job-state.js';
import { type Hop, isIdempotent, type QueuedRequest } from '../../model/queued-request.js';
import type { RunHistory } from '../../storage/history.js';
import type { DoneRequest } from '../../storage/tables.js';
import type { CookiesMiddleware } from '../cookies.js';
import { askAlone } from './duplicates.js';

const MAX_RESTARTS = 10;
/** A site may have three gates in a row that set a cookie and forget the wanted page, and its session may end once. */
const MAX_NEW_COOKIES = 4;
/** Each redirect may take a look and a repeat. */
const MAX_STEPS = 64;
const DOUBTED_URLS = 1024;

/** How often a request may yet restart for each sign of a new session. Restarts for other reasons don't use it up. */
interface Allowance {
  cookies: number;
  reopenings: number;
}

type Asked = Pick<Claim, 'request' | 'fingerprint'>;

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

/** Whether a committed request is a step of the chain that began with a fingerprint. */
function isStepOf(history: RunHistory, step: DoneRequest, id: string): boolean {
  let request: DoneRequest | undefined = step;
  for (let left = MAX_STEPS; left > 0 && request !== undefined && request.fingerprint !== id; left--)
    request = history.requestAt(request.parent ?? -1);
  return request?.fingerprint === id;
}

/** Whether a run took a reader's chain as far as this redirect. The request may have failed then, or still be waiting. */
function hadRedirect(history: RunHistory, { request, fingerprint }: Asked, reader: string): boolean {
  if (request.chain === undefined) return true;
  const look = history.toQueuedRequest(fingerprint, nameLook(reader, request));
  const made = look ?? history.toQueuedRequest(fingerprint, reader);
  if (typeof made !== 'object' || made.failure !== undefined) return false;
  return look !== undefined || isStepOf(history, made, request.chain.id);
}

/** What the first of some runs that had the same redirect did after it. Gives nothing if none had it. */
export function chooseAsRecorded(
  histories: readonly RunHistory[],
  fingerprints: Fingerprints,
  asked: Asked,
  next: QueuedRequest,
): QueuedRequest | undefined {
  const { request } = asked;
  const id = next.chain?.id ?? '';
  // Two callbacks for one URL may have gone different ways. One that is new goes the way of any.
  const reader = nameReader(request);
  const listReaders = (run: RunHistory): string[] =>
    run.toQueuedRequest(id, reader) === undefined ? run.callbacksOf(id) : [reader];
  // An import's requests have no callback, and no chains to tell apart.
  const history = histories.find(
    (run) => run.beganChainAt(id) && listReaders(run).some((each) => each === '' || hadRedirect(run, asked, each)),
  );
  if (history === undefined) return undefined;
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
  private readonly allowances: RecentMap<Allowance> = new RecentMap(DOUBTED_URLS);
  private readonly openedAt: number = Date.now();

  /** `keepsAnswers`: a chain that comes to a URL can see the answer that the URL first gave. */
  constructor(
    private readonly hasSeen: (fingerprint: string) => boolean,
    private readonly fingerprints: Fingerprints,
    private readonly cookies: Pick<CookiesMiddleware, 'hasOneSince' | 'hasRenewalSince'> | undefined,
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
    const allowance = this.findAllowance(request, next);
    const hasCookieSince = (url: string, time: number): boolean =>
      this.cookies?.hasOneSince(url, time, next.session) === true;
    // A restart runs alone at its host, so only a try whose answer was lost can have changed what it is told.
    const mayHaveLostAnswer = failedTries > 0 || chain.askedAt < this.openedAt;
    const mayBeMixedUp = restarts === 0 || mayHaveLostAnswer;
    const hasReturned = countReturns(next, normalize) > 0;
    const { sharedTarget = next.url } = request.hop ?? {};
    const leadsElsewhere = normalize(sharedTarget) !== normalize(next.url);
    if (failedTries > 0 || leadsElsewhere) doubted.set(request.url, true);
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
    const isHome = new URL(next.url).pathname === '/';
    // A link that adds to a cart gives a cookie a new value too, in one redirect, and must not be followed twice.
    const isRenewed =
      (redirectedFrom.length > 1 || isHome) &&
      this.cookies?.hasRenewalSince(restart.url, chain.askedAt, next.session) === true;
    // A restart was turned away as the others were, so the session had ended, and only this repeat has opened it.
    const isReopened = restarts > 0 && mayRemember && request.hop?.sharedTarget !== undefined && !leadsElsewhere;
    const hasNewCookie = isRenewed || hasCookieSince(restart.url, chain.askedAt);
    const hasNewSession = (hasNewCookie && allowance.cookies-- > 0) || (isReopened && allowance.reopenings-- > 0);
    const hasPassedGate = mayBeMixedUp && mayRemember;
    if ((hasNewSession || hasPassedGate) && this.hasSeen(fingerprints.ofRequest(next))) return restart;
    const isSentHome = hasPassedGate && isHome;
    return (isOnSite && (hasNewSession || isSentHome) ? buildRestart(next, 'tentative') : undefined) ?? next;
  }

  /** A request's restarts share one. After a resume they get a new one, and `MAX_RESTARTS` still holds. */
  private findAllowance({ chain, restarts }: QueuedRequest, next: QueuedRequest): Allowance {
    const key = `${nameReader(next)} ${next.session} ${next.redirectedFrom?.[0]}`;
    const known = chain === undefined && restarts === undefined ? undefined : this.allowances.get(key);
    const allowance = known ?? { cookies: MAX_NEW_COOKIES, reopenings: 1 };
    this.allowances.set(key, allowance);
    return allowance;
  }
}
