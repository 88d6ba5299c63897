import { type Fingerprints, returnsOf } from '../../model/fingerprint.js';
import type { Claim, JobState } from '../../model/interfaces.js';
import type { CallbackOutput, QueuedRequest } from '../../model/queued-request.js';
import { askedAlone, readerOf, stepOf } from '../../model/redirect-chain.js';

const MAX_RESTARTS = 10;

/** What a chain may do in place of following a redirect. */
export interface Detours {
  /** Ask the same URL again, for this chain alone. */
  readonly again?: QueuedRequest;
  /** Go back to the chain's first URL. */
  readonly restart?: QueuedRequest;
  /** The same, and follow this redirect after all if that URL now leads elsewhere or nowhere. */
  readonly tentativeRestart?: QueuedRequest;
}

/** Gives the request to make after a redirect: `next`, or one of the detours. */
export type Judge = (
  claim: Pick<Claim, 'request' | 'failedTries'>,
  next: QueuedRequest,
  detours: Detours,
) => QueuedRequest;

export const NOTHING: CallbackOutput = { items: [], requests: [] };

export function detoursFrom(request: QueuedRequest, next: QueuedRequest): Detours {
  const { chain, redirectedFrom = [], restarts = 0 } = next;
  const again =
    request.chain !== undefined && request.hop?.own === undefined ? askedAlone(request, next.url) : undefined;
  if (chain?.headers === undefined || restarts >= MAX_RESTARTS) return { again };
  const [url, via = next.url] = redirectedFrom;
  const first = { ...next, url, headers: chain.headers, redirectedFrom: undefined, chain: undefined };
  const fallback = { request: { ...next, chain: { ...chain, headers: undefined } }, via };
  return {
    again,
    restart: { ...first, restarts: restarts + 1, hop: { own: `${stepOf(next)} restart` } },
    tentativeRestart: { ...first, restarts: restarts + 1, hop: { own: `${stepOf(next)} tentative`, fallback } },
  };
}

/**
 * Steers each chain of redirects to its own page, and gives a page to a callback once however many chains end at it.
 * It acts at the commit, so a reparse decides alike on any number of threads.
 */
export class Chains {
  constructor(
    private readonly jobState: Pick<JobState, 'hasLanded'>,
    private readonly fingerprints: Fingerprints,
    private readonly judge: Judge,
  ) {}

  /** Whether another chain has already brought this request's page to its callback. */
  hasLanded({ request }: Claim): boolean {
    const { hop, chain, restarts } = request;
    // A gate may have sent it to another chain's page, which only that page's first answer shows.
    const mustLook = hop?.looksOnly === true && restarts === undefined && (chain?.unfixed ?? 0) > 1;
    if (hop === undefined || (mustLook && this.fingerprints.rules !== undefined)) return false;
    return this.jobState.hasLanded(this.pageOf(request), readerOf(request));
  }

  /** Gives the outcome to commit. */
  steer(claim: Claim, outcome: CallbackOutput): CallbackOutput {
    if (outcome.askedAgain === true) return outcome;
    const { request } = claim;
    const next = outcome.requests.at(0);
    const { hop } = request;
    if (next?.hop !== undefined) {
      const requests = [this.judge(claim, next, detoursFrom(request, next))];
      if (hop?.fallback !== undefined && hop.fallback.via !== next.url) requests.push(hop.fallback.request);
      return { ...outcome, requests, redirects: true };
    }
    if (hop === undefined) return outcome;
    if (outcome.failure !== undefined)
      return hop.fallback === undefined
        ? outcome
        : { ...outcome, requests: [...outcome.requests, hop.fallback.request] };
    if (hop.looksOnly === true) return { ...outcome, requests: [{ ...request, hop: { sawPage: true } }] };
    const isDetour = hop.own !== undefined || returnsOf(request, this.fingerprints.normalize) > 0;
    return isDetour ? { ...outcome, page: this.pageOf(request) } : outcome;
  }

  private pageOf(request: QueuedRequest): string {
    return this.fingerprints.ofRequest({ ...request, redirectedFrom: undefined, hop: undefined });
  }
}
