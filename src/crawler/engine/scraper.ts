import { isSuccess } from '../../document/request/statuses.js';
import { locationOf, redirected } from '../middleware/redirect/redirects.js';
import type { Claim, Executor } from '../model/interfaces.js';
import { FetchError, type CallbackOutput, type StoredResponse } from '../model/queued-request.js';
import { askedAgain, NotShared } from '../model/redirect-chain.js';
import type { OffsiteFilter } from '../scheduler/offsite-filter.js';
import type { SlotLease } from '../scheduler/slot-lease.js';

/** Gives the response to a request's request, or throws a `FetchError` or `Postponed`. Any other error stops the run. */
export type Fetcher = (claim: Claim, lease: SlotLease) => Promise<StoredResponse>;

/** Takes a claim to its outcome, or throws `Postponed`. */
export type Scraper = (claim: Claim, lease: SlotLease) => Promise<CallbackOutput>;

/** Runs a step in which the spider's own code may bring the process down. It may have to wait for others first. */
export type Watch = <Result>(claim: Claim, step: () => Promise<Result>, beforeWaiting?: () => void) => Promise<Result>;

export const UNWATCHED: Watch = (_, step) => step();

export interface ScraperParts {
  readonly fetch: Fetcher;
  readonly executor: Executor;
  readonly offsite: OffsiteFilter;
  /** The spider's, for requests that have none of their own. */
  readonly acceptStatuses: readonly number[];
  readonly watch: Watch;
}

/** What a response leads to: a redirect, a callback or an error callback. A crawl and a reparse decide it alike. */
export function createScraper({ fetch, executor, offsite, acceptStatuses, watch }: ScraperParts): Scraper {
  function follow(claim: Claim, url: string, answer: StoredResponse, askedAt: number): CallbackOutput {
    if (offsite.allows(url)) return { items: [], requests: [redirected(claim, url, answer, askedAt)] };
    throw new FetchError(
      'blocked',
      `it redirects to ${url}, outside allowedDomains`,
      'redirect outside allowedDomains',
    );
  }

  async function respond(claim: Claim, response: StoredResponse, askedAt: number): Promise<CallbackOutput> {
    const { request } = claim;
    const { status } = response;
    if (!isSuccess(status) && !(request.acceptStatuses ?? acceptStatuses).includes(status)) {
      const location = locationOf(response);
      if (location === undefined) throw FetchError.ofStatus(status);
      return follow(claim, location.href, response, askedAt);
    }
    const result = await watch(claim, () => executor.run(request, response));
    return 'refreshTo' in result ? follow(claim, result.refreshTo, response, askedAt) : result;
  }

  async function recover(claim: Claim, error: unknown): Promise<CallbackOutput> {
    if (error instanceof NotShared) return askedAgain(claim.request);
    if (!(error instanceof FetchError)) throw error;
    const failure = error.failureAt(claim.request.url);
    // It may be the error callback that kills the process.
    if (failure.kind === 'crash') return { items: [], requests: [], failure };
    return watch(claim, () => executor.recover(claim.request, failure)).catch((crash: unknown) =>
      recover(claim, crash),
    );
  }

  return async (claim, lease) => {
    let response: StoredResponse | undefined;
    const askedAt = Date.now();
    try {
      response = await fetch(claim, lease);
      lease.end();
      return await respond(claim, response, askedAt);
    } catch (error) {
      lease.end();
      return { ...(await recover(claim, error)), hadNoResponse: response === undefined };
    }
  };
}
