/** Asks a server whether a page that an earlier crawl stored has changed. */
import { hostOf } from '../../../util/urls.js';
import { headerOf, type DownloadRequest, type StoredResponse, type QueuedRequest } from '../../model/queued-request.js';
import type { SlotLease } from '../../scheduler/slot-lease.js';
import type { Wire } from '../wire.js';
import type { EarlierPage } from './earlier-crawls.js';
import { type CachePolicy, cookiesIn, type Sent } from './policy.js';

/** RFC 9111, 3.2: what describes the stored body stays as it was stored. */
const BODY_HEADER = /^(?:content-(?:length|encoding|type|range)|transfer-encoding)$/;

type Conditions = { readonly 'if-none-match': string } | { readonly 'if-modified-since': string };

/** The header that asks, if the page can be asked for and the spider doesn't do so itself. A tag is surer than a date. */
function conditionsFor({ method, headers, render }: DownloadRequest, stored: StoredResponse): Conditions | undefined {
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
export function confirmed(stored: StoredResponse, { url, headers, fetchedAt }: StoredResponse): StoredResponse {
  const fresh = headers.filter(([name]) => !BODY_HEADER.test(name));
  const kept = stored.headers.filter(([name]) => !fresh.some((header) => header[0] === name));
  return { ...stored, url, headers: [...kept, ...fresh], fetchedAt };
}

/** One try for a request's page. The conditions go on last, since only then is it known what the request asks for. */
export class Attempt {
  /** The last request to leave. Middleware may answer with none. */
  sent: Sent;
  isConfirmed: boolean = false;

  constructor(
    private readonly request: QueuedRequest,
    private readonly earlier: EarlierPage | undefined,
    private readonly wire: Wire,
    private readonly policy: CachePolicy,
    /** Hosts whose 304 names no date. To ask them by date would cost a second request for each page. */
    private readonly vagueHosts: Set<string>,
  ) {
    this.sent = { request: request, cookies: '', writes: policy.writes };
  }

  exchange(request: DownloadRequest, lease: SlotLease): Promise<StoredResponse> {
    return this.earlier === undefined ? this.send(request, lease) : this.revalidate(request, lease, this.earlier);
  }

  private async revalidate(
    request: DownloadRequest,
    lease: SlotLease,
    { stored, hasSameArgs }: EarlierPage,
  ): Promise<StoredResponse> {
    const host = hostOf(request.url);
    let conditions = conditionsFor(request, stored);
    const response = await this.send(request, lease, () => {
      const isUseless = conditions !== undefined && 'if-modified-since' in conditions && this.vagueHosts.has(host);
      if (isUseless || !this.policy.mayRevalidate(stored, this.request, hasSameArgs, this.sent)) conditions = undefined;
      return conditions;
    });
    if (response.status !== 304 || conditions === undefined) return response;
    this.isConfirmed = confirms(response, conditions);
    if (this.isConfirmed) return response;
    if (headerOf(response, 'last-modified') === undefined) this.vagueHosts.add(host);
    return this.send(request, lease);
  }

  private send(
    request: DownloadRequest,
    lease: SlotLease,
    conditions?: () => Conditions | undefined,
  ): Promise<StoredResponse> {
    return this.wire.exchange(request, lease, undefined, (outgoing) => {
      this.sent = { request, cookies: cookiesIn(outgoing), writes: this.policy.writes };
      const added = conditions?.();
      return added === undefined ? outgoing : { ...outgoing, headers: { ...outgoing.headers, ...added } };
    });
  }
}
