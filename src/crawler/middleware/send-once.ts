import { UsageError } from '../../util/errors.js';
import { DownloadError } from '../downloader/faults.js';
import { FetchError, Postponed } from '../model/errors.js';
import type { Claim, JobState, KeyValueState } from '../model/job-state.js';
import { type DownloadRequest, isIdempotent } from '../model/queued-request.js';
import type { StoredResponse } from '../model/response.js';
import { type CachePolicy, isWrite } from './cache/policy.js';
import type { Attempt, DownloaderMiddleware, Fetch } from './middleware.js';

/** Keeps a request that is not idempotent from being sent twice, even across a crash, and counts writes for the cache. */
export class SendOnceMiddleware implements DownloaderMiddleware {
  /** By fingerprint, from just before each is sent. */
  private readonly sent: KeyValueState<boolean>;

  constructor(
    private readonly jobState: JobState,
    private readonly policy: CachePolicy,
  ) {
    this.sent = jobState.notes('sent');
  }

  fetch(request: DownloadRequest, attempt: Attempt, next: Fetch): Promise<StoredResponse> {
    return isWrite(attempt.claim.request) ? this.write(request, attempt, next) : next(request, attempt);
  }

  isSpent({ fingerprint }: Claim): boolean {
    return this.sent.get(fingerprint) === true;
  }

  /** For a request that the site has refused, and so has not acted on. */
  forget(attempt: Attempt): void {
    attempt.mayHaveArrived = false;
    if (this.isSpent(attempt.claim)) this.sent.set(attempt.claim.fingerprint, undefined);
  }

  private async write(request: DownloadRequest, attempt: Attempt, next: Fetch): Promise<StoredResponse> {
    const { claim } = attempt;
    const isUnsafe = !isIdempotent(claim.request);
    this.policy.countWrite();
    if (isUnsafe) {
      if (this.isSpent(claim)) {
        const message = `this ${request.method} may have reached the server already, so it is not sent again`;
        throw new FetchError('uncertain', message, `${request.method} not sent again`);
      }
      this.sent.set(claim.fingerprint, true);
      await this.jobState.synced();
    }
    try {
      return await next(request, attempt);
    } finally {
      this.policy.countWrite();
      if (isUnsafe && attempt.mayHaveArrived !== true) this.sent.set(claim.fingerprint, undefined);
    }
  }
}

function wasHeldBack(error: unknown): boolean {
  if (error instanceof DownloadError) return !error.fault.sent;
  return error instanceof Postponed ? !error.mayBeSent : error instanceof UsageError;
}

/** Notes whether such a request may have reached its server. It is past the spider's middleware, which may hide that. */
export const ARRIVAL_MIDDLEWARE: DownloaderMiddleware = {
  fetch(request, attempt, next) {
    if (isIdempotent(attempt.claim.request)) return next(request, attempt);
    return next(request, attempt).then(
      (response) => {
        attempt.mayHaveArrived = true;
        return response;
      },
      (error: unknown) => {
        attempt.mayHaveArrived ||= !wasHeldBack(error);
        throw error;
      },
    );
  },
};
