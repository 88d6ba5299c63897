import { buildReferer } from '../../document/request/referrer.js';
import type { Claim } from '../model/job-state.js';
import type { DownloadRequest } from '../model/queued-request.js';
import type { StoredResponse } from '../model/response.js';
import type { CookiesMiddleware } from './cookies.js';
import type { CredentialsMiddleware } from './credentials.js';
import type { Attempt, DownloaderMiddleware, Fetch, MiddlewareContext } from './middleware.js';

/** Completes a request's own headers before the spider's middleware sees them: its `Referer` and its renewed cookies. */
export class HeadersMiddleware implements DownloaderMiddleware {
  constructor(
    private readonly context: MiddlewareContext,
    private readonly cookies: CookiesMiddleware,
    private readonly credentials: CredentialsMiddleware,
  ) {}

  fetch(request: DownloadRequest, attempt: Attempt, next: Fetch): Promise<StoredResponse> {
    const { claim } = attempt;
    const referer = this.findReferer(claim);
    const headers = this.cookies.renew(claim.request);
    this.credentials.admit(claim.request);
    return next({ ...request, headers: referer === undefined ? headers : { referer, ...headers } }, attempt);
  }

  /** There is none if the spider has set its own. */
  private findReferer(claim: Claim): string | undefined {
    const { settings, jobState } = this.context;
    const { url, headers, redirectedFrom = [] } = claim.request;
    if (!settings.referer || 'referer' in headers || 'referer' in settings.headers) return undefined;
    const referrer = jobState.findReferrer(claim);
    return referrer && buildReferer(referrer, [...redirectedFrom, url]);
  }
}
