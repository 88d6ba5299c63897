import { Cookies } from '../downloader/cookies.js';
import { DownloadError, type ResponseHead } from '../downloader/faults.js';
import { withRenewals } from '../downloader/own-cookies.js';
import type { KeyValueState } from '../model/job-state.js';
import type { DownloadRequest, QueuedRequest } from '../model/queued-request.js';
import type { StoredResponse } from '../model/response.js';
import type { DownloaderMiddleware, Fetch, MiddlewareContext, SendOptions } from './middleware.js';

/** Sends and keeps the run's cookies, which are saved in the job state. */
export class CookiesMiddleware implements DownloaderMiddleware<SendOptions> {
  /** Present until the latest cookies would survive a crash. */
  saving: Promise<void> | undefined;
  private readonly jar: Cookies | undefined;
  private readonly saved: KeyValueState<string>;
  private hasLiveCookies: boolean;

  constructor(private readonly context: MiddlewareContext) {
    this.saved = context.jobState.notes('cookies');
    const saved = Array.from(this.saved.entries(), ([, value]) => value);
    this.jar = context.settings.cookies ? new Cookies(saved) : undefined;
    this.hasLiveCookies = saved.length > 0;
  }

  async fetch(request: DownloadRequest, options: SendOptions, next: Fetch<SendOptions>): Promise<StoredResponse> {
    try {
      const response = await next(this.jar?.attach(request) ?? request, options);
      this.keepLive(request.url, response);
      return response;
    } catch (error) {
      if (error instanceof DownloadError && error.fault.head !== null) this.keepLive(request.url, error.fault.head);
      throw error;
    }
  }

  /** Takes the cookies of a stored response, unless they could replace those of a live session. */
  keepStored(response: StoredResponse): void {
    if (!this.hasLiveCookies) this.keep(response.url, response);
  }

  /** The request's own headers, with what its redirects have done to the cookies among them. */
  renew({ url, headers, renewals }: QueuedRequest): QueuedRequest['headers'] {
    return renewals && this.jar ? withRenewals(headers, url, renewals) : headers;
  }

  /** All the cookies that a request would be sent with now, as one text. */
  describe(queued: QueuedRequest): string {
    const request = { ...queued, headers: this.renew(queued) };
    return joinCookies(this.jar?.attach(request) ?? request);
  }

  /** Whether a cookie for the URL was first set at or after a moment. */
  hasOneSince(url: string, time: number): boolean {
    return this.jar?.hasOneSince(url, time) ?? false;
  }

  private keepLive(url: string, head: ResponseHead): void {
    if (!this.keep(url, head)) return;
    this.hasLiveCookies = true;
    const saving = (this.saving = this.context.jobState.written());
    // Each later write meets a failure too.
    saving.then(() => this.saving === saving && (this.saving = undefined)).catch(() => {});
  }

  private keep(url: string, head: ResponseHead): boolean {
    const changes = this.jar?.receive(url, head) ?? [];
    for (const { key, value } of changes) this.saved.set(key, value ?? undefined);
    return changes.length > 0;
  }
}

/** Takes a request to which the run's cookies are attached. */
export function joinCookies({ headers, jar }: DownloadRequest): string {
  return (headers.cookie ?? '') + (jar?.join() ?? '');
}
