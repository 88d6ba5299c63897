/** Whether to trust a redirect: by what a crawl sees now, or by what an earlier run decided. */
import { RecentMap } from '../../../util/recent-map.js';
import { hostnameOf } from '../../../util/urls.js';
import { type Fingerprints, returnsOf } from '../../model/fingerprint.js';
import { isIdempotent, type QueuedRequest } from '../../model/queued-request.js';
import { readerOf } from '../../model/redirect-chain.js';
import type { RunHistory } from '../../storage/history.js';
import type { Judge } from './chains.js';

/** A site may have several gates in a row, each of which sets a cookie and forgets the page that was wanted. */
const MAX_GATES = 3;
const DOUBTED_URLS = 1024;

export interface Evidence {
  /** Whether the run has asked for this request's URL, for any callback. */
  readonly isKnown: (request: QueuedRequest) => boolean;
  /** Whether a cookie for the URL was first set at or after a moment. */
  readonly hasCookieSince: (url: string, time: number) => boolean;
  /** Whether a chain that comes to a URL can see the answer that the URL first gave. */
  readonly keepsAnswers?: boolean;
}

export function knownTo(history: RunHistory, fingerprints: Fingerprints): Evidence['isKnown'] {
  return (request) => history.callbacksOf(fingerprints.ofRequest(request)).length > 0;
}

/** Doubts an answer that was given to another chain, and a gate that lets the crawl in and forgets the page. */
export function liveJudge(evidence: Evidence, { normalize, rules }: Fingerprints): Judge {
  const { isKnown, hasCookieSince, keepsAnswers = true } = evidence;
  const seesGates = keepsAnswers && rules !== undefined;
  /** URLs whose answers have differed, or may have. */
  const doubted = new RecentMap<true>(DOUBTED_URLS);
  const openedAt = Date.now();
  return ({ request, failedTries }, next, { again, restart, tentativeRestart }) => {
    const { chain, redirectedFrom = [], restarts = 0 } = next;
    if (chain === undefined || !isIdempotent(request)) return next;
    // A restart runs alone at its host, so only a try whose answer was lost can have changed what it is told.
    const mayHaveLostAnswer = failedTries > 0 || chain.askedAt < openedAt;
    const mayBeMixedUp = restarts === 0 || mayHaveLostAnswer;
    const hasReturned = returnsOf(next, normalize) > 0;
    const { sharedTarget = next.url } = request.hop ?? {};
    if (failedTries > 0 || normalize(sharedTarget) !== normalize(next.url)) doubted.set(request.url, true);
    const isDoubted = !seesGates || hasReturned || mayHaveLostAnswer || doubted.get(request.url) === true;
    // With no cookie, a gate shows itself by answers that differ or lead back. Else these are plain redirects in a row.
    const mayRemember = chain.unfixed > 1 && (isDoubted || redirectedFrom.some((url) => hasCookieSince(url, 0)));
    if (request.hop?.isLate === true && chain.last !== 'fixed') {
      const hasState = mayRemember || chain.last === 'setsCookie';
      return (mayBeMixedUp && hasState ? restart : undefined) ?? again ?? next;
    }
    if (restart === undefined || chain.unfixed === 0 || hasReturned) return next;
    const isOnSite = redirectedFrom.length > 1 && hostnameOf(next.url) === hostnameOf(restart.url);
    const hasNewCookie = restarts < MAX_GATES && hasCookieSince(restart.url, chain.askedAt);
    const hasPassedGate = mayBeMixedUp && mayRemember;
    if ((hasNewCookie || hasPassedGate) && isKnown(next)) return restart;
    const isSentHome = hasPassedGate && new URL(next.url).pathname === '/';
    return (isOnSite && (hasNewCookie || isSentHome) ? tentativeRestart : undefined) ?? next;
  };
}

/** Takes the way of the first of some runs that began the same chain. Any other chain is left to `otherwise`. */
export function recordedJudge(histories: readonly RunHistory[], fingerprints: Fingerprints, otherwise: Judge): Judge {
  return (claim, next, detours) => {
    const { request } = claim;
    const id = next.chain?.id ?? '';
    const history = histories.find((each) => each.beganChainAt(id));
    if (history === undefined) return otherwise(claim, next, detours);
    // Two callbacks for one URL may have gone different ways. One that is new goes the way of any.
    const reader = readerOf(request);
    const hadReader = history.toQueuedRequest(id, reader) !== undefined;
    const wasTaken = (detour: QueuedRequest | undefined): boolean => {
      if (detour === undefined) return false;
      const fingerprint = fingerprints.ofRequest(detour);
      return hadReader
        ? history.toQueuedRequest(fingerprint, reader) !== undefined
        : history.callbacksOf(fingerprint).length > 0;
    };
    return [detours.again, detours.restart, detours.tentativeRestart].find(wasTaken) ?? next;
  };
}
