/** Asks a server whether a page that an earlier crawl stored has changed. */
import { hostOf } from '../../../util/urls.js';
import type { DownloadRequest } from '../../model/queued-request.js';
import { headerOf, type StoredResponse } from '../../model/response.js';
import { joinCookies } from '../cookies.js';
import type { Attempt, DownloaderMiddleware, Fetch } from '../middleware.js';
import type { CachePolicy, SentRequest } from './policy.js';

/** RFC 9111, 3.2: what describes the stored body stays as it was stored. */
const BODY_HEADER = /^(?:content-(?:length|encoding|type|range)|transfer-encoding)$/;

type Conditions = { readonly 'if-none-match': string } | { readonly 'if-modified-since': string };

/** The header that asks, if the page can be asked for and the spider doesn't do so itself. A tag is surer than a date. */
function buildConditions({ method, headers, render }: DownloadRequest, stored: StoredResponse): Conditions | undefined {
  // Unchanged HTML may load changed data.
  if (method !== 'GET' || render !== undefined || stored.status !== 200) return undefined;
  if (Object.keys(headers).some((name) => name.startsWith('if-') || name === 'range')) return undefined;
  const [etag, modified] = [headerOf(stored, 'etag'), headerOf(stored, 'last-modified')];
  if (etag !== undefined) return { 'if-none-match': etag };
  return modified === undefined ? undefined : { 'if-modified-since': modified };
}

/**
 * Whether a 304 speaks of the stored page. To a date it says only "no newer than that", which is also true of the real
 * page that has come back after a maintenance page. So it must name the same date.
 */
function confirms(response: StoredResponse, conditions: Conditions): boolean {
  if ('if-modified-since' in conditions)
    return Date.parse(headerOf(response, 'last-modified') ?? '') === Date.parse(conditions['if-modified-since']);
  const [asked, given] = [conditions['if-none-match'], headerOf(response, 'etag')];
  return given === undefined || given.replace(/^W\//, '') === asked.replace(/^W\//, '');
}

/** A stored page that a 304 has confirmed. */
export function applyConfirmation(stored: StoredResponse, { url, headers, fetchedAt }: StoredResponse): StoredResponse {
  const fresh = headers.filter(([name]) => !BODY_HEADER.test(name));
  const kept = stored.headers.filter(([name]) => !fresh.some((header) => header[0] === name));
  return { ...stored, url, headers: [...kept, ...fresh], fetchedAt };
}

/** Adds the conditions, and records what was sent. Both come last, since only then is it known what a request asks for. */
export class RevalidationMiddleware implements DownloaderMiddleware {
  /** Hosts whose 304 names no date. To ask them by date would cost a second request for each page. */
  private readonly vagueHosts: Set<string> = new Set();

  constructor(private readonly policy: CachePolicy) {}

  fetch(request: DownloadRequest, attempt: Attempt, next: Fetch): Promise<StoredResponse> {
    const { earlier } = attempt;
    const conditions = earlier && buildConditions(request, earlier.stored);
    if (earlier === undefined || conditions === undefined) return this.send(request, attempt, next);
    const host = hostOf(request.url);
    let isAsked = false;
    const choose = (sent: SentRequest): Conditions | undefined => {
      const isUseless = 'if-modified-since' in conditions && this.vagueHosts.has(host);
      isAsked =
        !isUseless && this.policy.mayRevalidate(earlier.stored, attempt.claim.request, earlier.hasSameArgs, sent);
      return isAsked ? conditions : undefined;
    };
    return this.send(request, attempt, next, choose).then((response) => {
      if (response.status !== 304 || !isAsked) return response;
      attempt.isConfirmed = confirms(response, conditions);
      if (attempt.isConfirmed) return response;
      if (headerOf(response, 'last-modified') === undefined) this.vagueHosts.add(host);
      return this.send(request, attempt, next);
    });
  }

  private send(
    request: DownloadRequest,
    attempt: Attempt,
    next: Fetch,
    choose?: (sent: SentRequest) => Conditions | undefined,
  ): Promise<StoredResponse> {
    const finish = (outgoing: DownloadRequest): DownloadRequest => {
      attempt.sent = { request, cookies: joinCookies(outgoing), writes: this.policy.writes };
      const added = choose?.(attempt.sent);
      return added === undefined ? outgoing : { ...outgoing, headers: { ...outgoing.headers, ...added } };
    };
    return next(request, { claim: attempt.claim, lease: attempt.lease, reserve: attempt.reserve, finish });
  }
}
