/** Which failures are tried again, and when. */
import { isTransient } from '../../document/request/statuses.js';
import { DownloadError, faultOf, type ResponseHead } from '../downloader/faults.js';
import { BlockError, FetchError, Postponed } from '../model/errors.js';
import type { Claim } from '../model/job-state.js';
import { type DownloadRequest, isIdempotent } from '../model/queued-request.js';
import { headerOf, type StoredResponse } from '../model/response.js';
import type { Attempt, DownloaderMiddleware, Fetch, MiddlewareContext } from './middleware.js';
import type { SendOnceMiddleware } from './send-once.js';

const LONGEST_BACKOFF_MS = 60_000;

/** The retry rules. `isTransient` lists the statuses, and `downloader/faults.ts` the faults of a download. */
function isRetryable(error: FetchError): boolean {
  return error instanceof DownloadError ? error.retryable : error.kind === 'status' || error instanceof BlockError;
}

/** Postpones a request after a transient error, so that it waits outside the work in flight. */
export class RetryMiddleware implements DownloaderMiddleware {
  constructor(
    private readonly context: MiddlewareContext,
    private readonly sendOnce: SendOnceMiddleware,
  ) {}

  async fetch(request: DownloadRequest, attempt: Attempt, next: Fetch): Promise<StoredResponse> {
    const { claim } = attempt;
    const willRetry = isIdempotent(claim.request) && claim.failedTries < this.context.settings.retries;
    try {
      const response = await next(request.render === undefined ? request : { ...request, willRetry }, attempt);
      if (isTransient(response.status)) throw FetchError.ofStatus(response.status);
      // On the last try a rendered page is taken as it is, with a notice.
      const setback = response.rendering?.setback;
      if (setback !== undefined && setback.isFinal !== true && willRetry)
        throw faultOf('sub-request', 'a sub-request failed');
      return response;
    } catch (error) {
      throw error instanceof FetchError ? this.retryOrGiveUp(claim, error) : error;
    }
  }

  /** Gives the error to throw. */
  retryOrGiveUp(claim: Claim, error: FetchError): Error {
    const { settings, signals } = this.context;
    const code = error instanceof DownloadError ? error.fault.code : undefined;
    if (code === 'blocked') return new FetchError('blocked', error.message, 'private address');
    if (error.kind === 'skipped') return error;
    const tries = ++claim.failedTries;
    let advice = '';
    if (isRetryable(error) && this.sendOnce.isSpent(claim))
      advice = `. A ${claim.request.method} is not sent again unless it is marked idempotent`;
    else if (isRetryable(error) && tries <= settings.retries) {
      signals.emit('requestRetried');
      return new Postponed(Math.max(backoffMs(settings.retryDelayMs, tries), 1));
    }
    const message = afterTries(error.message, tries) + advice;
    if (error instanceof BlockError) return Object.assign(error, { message });
    return new FetchError(error.kind, message, code ?? error.reason, error.status);
  }
}

/** Doubles with each failed try. The jitter keeps requests that failed together from returning together. */
export function backoffMs(retryDelayMs: number, failedTries: number): number {
  const mean = Math.min(retryDelayMs * 2 ** (failedTries - 1), Math.max(retryDelayMs, LONGEST_BACKOFF_MS));
  return mean * (0.5 + Math.random());
}

/** RFC 9110, 5.6.7. Each of the three forms starts with the day's name and is in GMT, though asctime doesn't say so. */
function readDate(text: string): number {
  if (/^\d{4}-\d\d-\d\dT/.test(text)) return Date.parse(text);
  if (!/\d\d:\d\d/.test(text)) return NaN;
  return Date.parse(/(?:GMT|UTC?|[+-]\d{4})$/.test(text) ? text : `${text} GMT`);
}

/** The wait that a response's Retry-After asks for. A date counts from the server's own clock, which may be off. */
export function retryAfterMs(head: ResponseHead, now: number): number | undefined {
  const value = headerOf(head, 'retry-after')?.trim() ?? '';
  if (/^\d+(?:\.\d+)?$/.test(value)) return Number(value) * 1000;
  const serverNow = readDate(headerOf(head, 'date') ?? '');
  const ms = readDate(value) - (Number.isNaN(serverNow) ? now : serverNow);
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}

export function afterTries(message: string, tries: number): string {
  return tries === 1 ? message : `${message}, after ${tries} tries`;
}
