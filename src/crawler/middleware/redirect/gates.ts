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
import type { Settings } from '../../spider/settings.js';
import type { CookiesMiddleware } from '../cookies.js';
import { askAlone } from './duplicates.js';

const MAX_RESTARTS = 10;
/** A site may have several gates in a row, each of which sets a cookie and forgets the page that was wanted. */
const MAX_GATES = 3;
const DOUBTED_URLS = 1024;

/** How often a request may yet restart for each sign of a new session. Restarts for other reasons don't use it up. */
interface Allowance {
  cookies: number;
  readonly reopened: string[];
}

/** A restart that a gate turns away as it did the others has only now opened it. Each gate is worth one more try. */
function takeReopening({ reopened }: Allowance, gate: string): boolean {
  return !reopened.includes(gate) && reopened.push(gate) <= MAX_GATES;
}

/** The same URL again, for this chain alone, unless that is how it was asked. */
export function buildRepeat(request: QueuedRequest, next: QueuedRequest): QueuedRequest | undefined {
  return request.chain !== undefined && request.hop?.own === undefined
    ? askAlone(request, nameStep(request), next.url)
    : undefined;
}

/** The chain's first URL, if it may be asked again. If that then leads elsewhere, a tentative one follows `next` too. */
export function buildRestart(next: QueuedRequest, kind: 'restart' | 'tentative'): QueuedRequest | undefined {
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

/** Doubts an answer that was given to another chain, and a gate that lets the crawl in and forgets the page. */
export class GateDetector {
  /** URLs whose answers have differed, or may have. */
  private readonly doubted: RecentMap<true> = new RecentMap(DOUBTED_URLS);
  /** The fingerprints of the latest requests that have been answered with a redirect. */
  private readonly answered: RecentMap<true> = new RecentMap(DOUBTED_URLS);
  private readonly allowances: RecentMap<Allowance> = new RecentMap(DOUBTED_URLS);
  /** For each URL that a redirect has led to, the allowance of the one request that it led, or `null` for several. */
  private readonly targets: RecentMap<Allowance | null> = new RecentMap(DOUBTED_URLS);
  /** For each home page, how many restarts were sent there with a cookie's new value. */
  private readonly renewedRestarts: RecentMap<number> = new RecentMap(DOUBTED_URLS);
  private readonly openedAt: number = Date.now();

  /** Unless the `cache` is off, a chain that comes to a URL can see the answer that the URL first gave. */
  constructor(
    private readonly hasSeen: (fingerprint: string) => boolean,
    private readonly fingerprints: Fingerprints,
    private readonly cookies: Pick<CookiesMiddleware, 'hasOneSince' | 'hasRenewalSince'> | undefined,
    private readonly cache: Settings['cache'],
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
    this.noteTarget(next, allowance);
    const hasCookieSince = (url: string, time: number): boolean =>
      this.cookies?.hasOneSince(url, time, next.session) === true;
    // A restart runs alone at its host, so only a try whose answer was lost can have changed what it is told.
    const mayHaveLostAnswer = failedTries > 0 || chain.askedAt < this.openedAt;
    const mayBeMixedUp = restarts === 0 || mayHaveLostAnswer;
    const hasReturned = countReturns(next, normalize) > 0;
    const { sharedTarget = next.url } = request.hop ?? {};
    const leadsElsewhere = normalize(sharedTarget) !== normalize(next.url);
    if (failedTries > 0 || leadsElsewhere) doubted.set(request.url, true);
    const seesGates = this.cache !== 'off' && rules !== undefined;
    const isDoubted = !seesGates || hasReturned || mayHaveLostAnswer || doubted.get(request.url) === true;
    // With no cookie, a gate shows itself by answers that differ or lead back. Else these are plain redirects in a row.
    const mayRemember = chain.unfixed > 1 && (isDoubted || redirectedFrom.some((url) => hasCookieSince(url, 0)));
    const hasState = mayRemember || chain.last === 'setsCookie';
    const restart = buildRestart(next, 'restart');
    if (request.hop?.isLate === true && chain.last !== 'fixed') {
      // A restart that has overtaken the gate's first request has only now opened the gate.
      return ((mayBeMixedUp || isFirstAnswer) && hasState ? restart : undefined) ?? buildRepeat(request, next) ?? next;
    }
    if (restart === undefined || chain.unfixed === 0 || hasReturned) return next;
    const isOnSite = redirectedFrom.length > 1 && hostnameOf(next.url) === hostnameOf(restart.url);
    const isHome = new URL(next.url).pathname === '/';
    const isShared = this.targets.get(request.url) !== allowance;
    const isReopened = restarts > 0 && hasState && request.hop?.sharedTarget !== undefined && !leadsElsewhere;
    const hasNewSession =
      (hasCookieSince(restart.url, chain.askedAt) && allowance.cookies-- > 0) ||
      (isHome && request.chain === undefined && this.hasRenewedSession(next, chain.askedAt)) ||
      (isReopened && (isShared || this.cache === 'prefer') && takeReopening(allowance, request.url));
    const hasPassedGate = mayBeMixedUp && mayRemember;
    if ((hasNewSession || hasPassedGate) && this.hasSeen(fingerprints.ofRequest(next))) return restart;
    const isSentOn = hasPassedGate && (isHome || isShared);
    return (isOnSite && (hasNewSession || isSentOn) ? buildRestart(next, 'tentative') : undefined) ?? next;
  }

  /** For a redirect to the home page. A session may end under one restart, but a cart's cookie changes with each. */
  private hasRenewedSession({ url, session, restarts }: QueuedRequest, since: number): boolean {
    if (this.cookies?.hasRenewalSince(url, since, session) !== true) return false;
    const count = (this.renewedRestarts.get(url) ?? 0) + Number(restarts !== undefined);
    this.renewedRestarts.set(url, count);
    return count <= 1;
  }

  private noteTarget(next: QueuedRequest, allowance: Allowance): void {
    const known = this.targets.get(next.url);
    const isOwn = known === undefined ? !this.hasSeen(this.fingerprints.ofRequest(next)) : known === allowance;
    this.targets.set(next.url, isOwn ? allowance : null);
  }

  /** A request's restarts share one. After a resume they get a new one, and `MAX_RESTARTS` still holds. */
  private findAllowance({ chain, restarts }: QueuedRequest, next: QueuedRequest): Allowance {
    const key = `${nameReader(next)} ${next.session} ${next.redirectedFrom?.[0]}`;
    const known = chain === undefined && restarts === undefined ? undefined : this.allowances.get(key);
    const allowance = known ?? { cookies: MAX_GATES, reopened: [] };
    this.allowances.set(key, allowance);
    return allowance;
  }
}
