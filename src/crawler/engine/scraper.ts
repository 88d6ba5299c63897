import { isSuccess } from '../../document/request/statuses.js';
import { UNWATCHED, type Watch } from '../executor/quarantine.js';
import { followRedirect, readLocation } from '../middleware/redirect/redirects.js';
import { FetchError, IgnoreRequest } from '../model/errors.js';
import type { CallbackOutput, Executor, LinkTest } from '../model/executor.js';
import type { Claim } from '../model/job-state.js';
import type { StoredResponse } from '../model/response.js';
import type { OffsiteFilter } from '../scheduler/offsite-filter.js';

export interface ScraperParts {
  readonly executor: Executor;
  readonly offsite: OffsiteFilter;
  /** The spider's, for requests that have none of their own. */
  readonly acceptStatuses: readonly number[];
  readonly isKnown?: LinkTest;
  readonly watch?: Watch;
  /** Answers `page.retry()` by throwing one of `model/errors.ts`. A reparse has no other try to make. */
  readonly retry?: (claim: Claim, response: StoredResponse, reason: string) => Promise<never>;
}

/** Takes a response to its callback, its redirect or the error callback. A crawl and a reparse decide that alike. */
export class Scraper {
  private readonly watch: Watch;

  constructor(private readonly parts: ScraperParts) {
    this.watch = parts.watch ?? UNWATCHED;
  }

  async scrape(claim: Claim, response: StoredResponse): Promise<CallbackOutput> {
    const { executor, offsite, acceptStatuses, isKnown, retry } = this.parts;
    const { request } = claim;
    const { status } = response;
    try {
      if (isSuccess(status) || (request.acceptStatuses ?? acceptStatuses).includes(status)) {
        const result = await this.watch(claim, () => executor.run(request, response, isKnown));
        if ('refreshTo' in result) return followRedirect(claim, result.refreshTo, response, offsite);
        if (result.wantsRetry !== true || retry === undefined) return result;
        return retry(claim, response, result.failure?.reason ?? '').catch((error: unknown) =>
          this.recover(claim, error),
        );
      }
      const location = readLocation(response);
      if (location === undefined) throw FetchError.ofStatus(status);
      return followRedirect(claim, location.href, response, offsite);
    } catch (error) {
      return this.runErrorCallback(claim, error);
    }
  }

  /** For a request that got no response. An error that is not the request's own is thrown again. */
  async recover(claim: Claim, error: unknown): Promise<CallbackOutput> {
    const output = error instanceof IgnoreRequest ? error.output : await this.runErrorCallback(claim, error);
    return { ...output, hadNoResponse: true };
  }

  private async runErrorCallback(claim: Claim, error: unknown): Promise<CallbackOutput> {
    if (!(error instanceof FetchError)) throw error;
    const failure = error.toFailure(claim.request.url);
    // It may be the error callback that kills the process. A skip is the spider's own wish.
    if (failure.kind === 'crash' || failure.kind === 'skipped') return { items: [], requests: [], failure };
    return this.watch(claim, () => this.parts.executor.recover(claim.request, failure)).catch((crash: unknown) =>
      this.runErrorCallback(claim, crash),
    );
  }
}
