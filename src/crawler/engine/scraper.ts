import { askedAgain, NotShared } from '../model/redirect-chain.js';
import type { Claim, Runner } from '../model/interfaces.js';
import { isSuccess } from '../../document/request/statuses.js';
import { FetchError, type Outcome, type Snapshot } from '../model/queued-request.js';
import { locationOf, redirected } from '../middleware/redirect/redirects.js';
import type { Scope } from '../scheduler/offsite-filter.js';
import type { Turn } from '../scheduler/slot-lease.js';

/** Gives the response to a visit's request, or throws a `FetchError` or `Postponed`. Any other error stops the run. */
export type Fetcher = (claim: Claim, turn: Turn) => Promise<Snapshot>;

/** Takes a claim to its outcome, or throws `Postponed`. */
export type Visitor = (claim: Claim, turn: Turn) => Promise<Outcome>;

/** Runs a step in which the spider's own code may bring the process down. It may have to wait for others first. */
export type Watch = <Result>(claim: Claim, step: () => Promise<Result>, beforeWaiting?: () => void) => Promise<Result>;

export const UNWATCHED: Watch = (_, step) => step();

export interface VisitorParts {
  readonly fetch: Fetcher;
  readonly runner: Runner;
  readonly scope: Scope;
  /** The spider's, for requests that have none of their own. */
  readonly acceptStatuses: readonly number[];
  readonly watch: Watch;
}

/** What a response leads to: a redirect, a callback or an error callback. A crawl and a reparse decide it alike. */
export function visitorOf({ fetch, runner, scope, acceptStatuses, watch }: VisitorParts): Visitor {
  function follow(claim: Claim, url: string, answer: Snapshot, askedAt: number): Outcome {
    if (scope.allows(url)) return { items: [], visits: [redirected(claim, url, answer, askedAt)] };
    throw new FetchError(
      'blocked',
      `it redirects to ${url}, outside allowedDomains`,
      'redirect outside allowedDomains',
    );
  }

  async function respond(claim: Claim, snapshot: Snapshot, askedAt: number): Promise<Outcome> {
    const { visit } = claim;
    const { status } = snapshot;
    if (!isSuccess(status) && !(visit.acceptStatuses ?? acceptStatuses).includes(status)) {
      const location = locationOf(snapshot);
      if (location === undefined) throw FetchError.ofStatus(status);
      return follow(claim, location.href, snapshot, askedAt);
    }
    const result = await watch(claim, () => runner.run(visit, snapshot));
    return 'refreshTo' in result ? follow(claim, result.refreshTo, snapshot, askedAt) : result;
  }

  async function recover(claim: Claim, error: unknown): Promise<Outcome> {
    if (error instanceof NotShared) return askedAgain(claim.visit);
    if (!(error instanceof FetchError)) throw error;
    const failure = error.failureAt(claim.visit.url);
    // It may be the error callback that kills the process.
    if (failure.kind === 'crash') return { items: [], visits: [], failure };
    return watch(claim, () => runner.recover(claim.visit, failure)).catch((crash: unknown) => recover(claim, crash));
  }

  return async (claim, turn) => {
    let snapshot: Snapshot | undefined;
    const askedAt = Date.now();
    try {
      snapshot = await fetch(claim, turn);
      turn.end();
      return await respond(claim, snapshot, askedAt);
    } catch (error) {
      turn.end();
      return { ...(await recover(claim, error)), hadNoResponse: snapshot === undefined };
    }
  };
}
