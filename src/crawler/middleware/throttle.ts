import { isTransient } from '../../document/request/statuses.js';
import { hostOf } from '../../util/urls.js';
import { DownloadError, type ResponseHead } from '../downloader/faults.js';
import type { DownloadRequest } from '../model/queued-request.js';
import type { StoredResponse } from '../model/response.js';
import type { DownloaderMiddleware, Fetch, MiddlewareContext, SendOptions } from './middleware.js';
import { backoffMs, retryAfterMs } from './retry.js';

/** A shorter pause is not worth a line. */
const NOTABLE_PAUSE_MS = 5000;

/** Sends each request under a lease of its host's download slot, and tells the slot how the host did. */
export class ThrottleMiddleware implements DownloaderMiddleware<SendOptions> {
  constructor(private readonly context: MiddlewareContext) {}

  async fetch(request: DownloadRequest, options: SendOptions, next: Fetch<SendOptions>): Promise<StoredResponse> {
    const slotKey = hostOf(request.url);
    let { lease } = options;
    while (lease.slotKey !== slotKey || !lease.isGood) {
      lease.end();
      lease = await this.context.scheduler.acquire(slotKey);
    }
    try {
      const response = await next(request, lease === options.lease ? options : { ...options, lease });
      const setback = response.rendering?.setback;
      if (setback?.head) this.pauseIfAsked(hostOf(setback.url), setback.head);
      this.pauseIfAsked(slotKey, response);
      lease.end(isTransient(response.status) ? 'faulted' : 'answered');
      return response;
    } catch (error) {
      const failed = error instanceof DownloadError ? error : undefined;
      if (failed?.fault.head) this.pauseIfAsked(slotKey, failed.fault.head);
      lease.end(failed?.retryable === true && failed.fault.isProxyDown !== true ? 'faulted' : undefined);
      throw error;
    }
  }

  private pauseIfAsked(slotKey: string, head: ResponseHead): void {
    if (head.status !== 429 && head.status !== 503) return;
    const { scheduler, settings, clock, signals } = this.context;
    // A 503 with no Retry-After may be one page's fault, but a 429 always speaks for the host.
    const asked = retryAfterMs(head, clock.now()) ?? (head.status === 429 ? backoffMs(settings.retryDelayMs, 2) : 0);
    const ms = Math.min(asked, settings.maxRetryAfterMs);
    if (ms > 0) scheduler.pause(slotKey, ms);
    if (asked < NOTABLE_PAUSE_MS) return;
    const cap = ms < asked ? ` It asked for ${Math.round(asked / 1000)} s, which is more than maxRetryAfterMs.` : '';
    signals.emit('note', `${slotKey} answered ${head.status}, and is paused for ${Math.round(ms / 1000)} s.${cap}`);
  }
}
