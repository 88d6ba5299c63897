import { type Fingerprints, returnsOf } from '../../model/fingerprint.js';
import { askedAlone, readerOf, stepOf } from '../../model/redirect-chain.js';
import type { Claim, Ledger } from '../../model/interfaces.js';
import type { Outcome, Visit } from '../../model/queued-request.js';

const MAX_RESTARTS = 10;

/** What a chain may do in place of following a redirect. */
export interface Detours {
  /** Ask the same URL again, for this chain alone. */
  readonly again?: Visit;
  /** Go back to the chain's first URL. */
  readonly restart?: Visit;
  /** The same, and follow this redirect after all if that URL now leads elsewhere or nowhere. */
  readonly tentativeRestart?: Visit;
}

/** Gives the visit to make after a redirect: `next`, or one of the detours. */
export type Judge = (claim: Pick<Claim, 'visit' | 'failedTries'>, next: Visit, detours: Detours) => Visit;

export const NOTHING: Outcome = { items: [], visits: [] };

export function detoursFrom(visit: Visit, next: Visit): Detours {
  const { chain, redirectedFrom = [], restarts = 0 } = next;
  const again = visit.chain !== undefined && visit.hop?.own === undefined ? askedAlone(visit, next.url) : undefined;
  if (chain?.headers === undefined || restarts >= MAX_RESTARTS) return { again };
  const [url, via = next.url] = redirectedFrom;
  const first = { ...next, url, headers: chain.headers, redirectedFrom: undefined, chain: undefined };
  const fallback = { visit: { ...next, chain: { ...chain, headers: undefined } }, via };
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
    private readonly ledger: Pick<Ledger, 'hasLanded'>,
    private readonly fingerprints: Fingerprints,
    private readonly judge: Judge,
  ) {}

  /** Whether another chain has already brought this visit's page to its callback. */
  hasLanded({ visit }: Claim): boolean {
    const { hop, chain, restarts } = visit;
    // A gate may have sent it to another chain's page, which only that page's first answer shows.
    const mustLook = hop?.looksOnly === true && restarts === undefined && (chain?.unfixed ?? 0) > 1;
    if (hop === undefined || (mustLook && this.fingerprints.rules !== undefined)) return false;
    return this.ledger.hasLanded(this.pageOf(visit), readerOf(visit));
  }

  /** Gives the outcome to commit. */
  steer(claim: Claim, outcome: Outcome): Outcome {
    if (outcome.askedAgain === true) return outcome;
    const { visit } = claim;
    const next = outcome.visits.at(0);
    const { hop } = visit;
    if (next?.hop !== undefined) {
      const visits = [this.judge(claim, next, detoursFrom(visit, next))];
      if (hop?.fallback !== undefined && hop.fallback.via !== next.url) visits.push(hop.fallback.visit);
      return { ...outcome, visits, redirects: true };
    }
    if (hop === undefined) return outcome;
    if (outcome.failure !== undefined)
      return hop.fallback === undefined ? outcome : { ...outcome, visits: [...outcome.visits, hop.fallback.visit] };
    if (hop.looksOnly === true) return { ...outcome, visits: [{ ...visit, hop: { sawPage: true } }] };
    const isDetour = hop.own !== undefined || returnsOf(visit, this.fingerprints.normalize) > 0;
    return isDetour ? { ...outcome, page: this.pageOf(visit) } : outcome;
  }

  private pageOf(visit: Visit): string {
    return this.fingerprints.ofExchange({ ...visit, redirectedFrom: undefined, hop: undefined });
  }
}
