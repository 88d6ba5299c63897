/** Whether a stored response may answer a request other than the one that it was given to. RFC 9111, 3 and 4.1. */
import type { HttpRequest } from '../../../document/request/request.js';
import { canonicalUrl, splitUserInfo } from '../../../util/urls.js';
import { nameReader } from '../../model/dedupe-key.js';
import { withBuiltInNames } from '../../model/dedupe-rules.js';
import type { Fingerprints } from '../../model/fingerprint.js';
import type { JobState, KeyValueState } from '../../model/job-state.js';
import { isIdempotent, type QueuedRequest } from '../../model/queued-request.js';
import type { CachedResponse, RequestRecord, StoredResponse } from '../../model/response.js';
import type { Settings } from '../../spider/settings.js';
import { isSettledByRedirects } from '../redirect/duplicates.js';
import { isFixedRedirect } from '../redirect/redirects.js';

type Head = Pick<StoredResponse, 'headers'>;

export interface Answer {
  readonly response: StoredResponse;
  readonly request: RequestRecord | undefined;
}

/** A request as it left: after middleware, and then with the run's cookies. */
export interface SentRequest {
  readonly request: HttpRequest;
  readonly cookies: string;
  readonly writes: number;
}

function readList({ headers }: Head, header: 'vary' | 'cache-control'): string[] {
  const items: string[] = [];
  for (const [name, value] of headers) if (name === header) items.push(...value.toLowerCase().split(/\s*,\s*/));
  return items;
}

/** Bodies are stored with their Content-Encoding undone. */
function variesBy(response: Head): string[] {
  return readList(response, 'vary').filter((name) => name !== 'accept-encoding' && name !== '');
}

function isForOneUse(response: Head): boolean {
  return readList(response, 'cache-control').includes('no-store') || variesBy(response).includes('*');
}

function isPersonal(response: Head): boolean {
  return readList(response, 'cache-control').includes('private') || variesBy(response).includes('cookie');
}

/** Whether a request may change what the site answers to others, as a login does. */
export function isWrite(request: QueuedRequest): boolean {
  return !isIdempotent(request) || request.method === 'PUT' || request.method === 'DELETE';
}

export class CachePolicy {
  private readonly fingerprints: Fingerprints;
  private readonly commonHeaders: QueuedRequest['headers'];
  private readonly commonCounted: readonly string[];
  private readonly savedWrites: KeyValueState<number>;
  private writeCount: number;

  constructor(
    jobState: JobState,
    settings: Settings,
    private readonly hasMiddleware: boolean,
  ) {
    const { fingerprints } = jobState;
    this.savedWrites = jobState.notes('writes');
    this.fingerprints = fingerprints.withRules(fingerprints.rules ?? withBuiltInNames(settings));
    this.commonHeaders = { 'user-agent': settings.userAgent, ...settings.headers };
    this.commonCounted = this.fingerprints.countedNames(this.commonHeaders);
    this.writeCount = this.savedWrites.get('') ?? 0;
  }

  /** Rises as each write is sent, and again as it ends. */
  get writes(): number {
    return this.writeCount;
  }

  countWrite(): void {
    this.savedWrites.set('', ++this.writeCount);
  }

  buildRecord(request: QueuedRequest, response: Head, sent: SentRequest): RequestRecord {
    const headers = this.digestHeaders(request, request, response);
    const changed = this.hasMiddleware ? this.digestHeaders(sent.request, request, response) : headers;
    return {
      reader: nameReader(request),
      writes: sent.writes || undefined,
      cookies: this.digest(sent.cookies),
      headers,
      changed: changed === headers ? undefined : changed,
    };
  }

  /** For a response that the same run got. `cookies` gives those that the request would be sent with now. */
  mayShare({ response, request }: Answer, queued: QueuedRequest, cookies: () => string): boolean {
    if (request === undefined || request.reader === nameReader(queued) || isWrite(queued)) return true;
    if (isSettledByRedirects(queued)) return true;
    // The two may differ in a session's parameter.
    if (canonicalUrl(response.url) !== canonicalUrl(queued.url)) return false;
    if (isFixedRedirect(response)) return true;
    if (isForOneUse(response) || readList(response, 'cache-control').includes('no-cache')) return false;
    // What middleware would add is not known until it runs, and nor is the Referer.
    if (variesBy(response).some((name) => this.hasMiddleware || name === 'referer')) return false;
    return (
      (request.writes ?? 0) === this.writeCount &&
      request.headers === this.digestHeaders(queued, queued, response) &&
      request.cookies === this.digest(cookies())
    );
  }

  /** For an earlier crawl's response: whether its request had the headers that count. Older formats don't tell. */
  hasSameHeaders(stored: CachedResponse, request: QueuedRequest, hasSameArgs: boolean): boolean {
    if (stored.request !== undefined) return stored.request.headers === this.digestHeaders(request, request, stored);
    return hasSameArgs || (variesBy(stored).length === 0 && this.fingerprints.nameVariant(request) === undefined);
  }

  /** Whether `cache: 'prefer'` may give it. The same command has the same user, although a session's cookie is new. */
  mayPrefer(stored: CachedResponse, hasSameArgs: boolean, cookies: () => string): boolean {
    return hasSameArgs || !isPersonal(stored) || stored.request?.cookies === this.digest(cookies());
  }

  /** Whether a 304 to this request would speak of the same variant of the page. */
  mayRevalidate(stored: CachedResponse, queued: QueuedRequest, hasSameArgs: boolean, sent: SentRequest): boolean {
    const { request } = stored;
    if (isForOneUse(stored) || variesBy(stored).includes('referer')) return false;
    const needsSameCookies = isPersonal(stored) || !hasSameArgs;
    if (request === undefined)
      return (
        variesBy(stored).length === 0 &&
        splitUserInfo(sent.request.url)[1] === queued.url &&
        !(needsSameCookies && sent.cookies)
      );
    if (needsSameCookies && request.cookies !== this.digest(sent.cookies)) return false;
    return (request.changed ?? request.headers) === this.digestHeaders(sent.request, queued, stored);
  }

  /** Of the headers that make a request another, and those that the response says it depends on. */
  private digestHeaders(request: HttpRequest, queued: QueuedRequest, response: Head): string | undefined {
    const hasOwn = Object.keys(request.headers).length > 0;
    const headers = hasOwn ? { ...this.commonHeaders, ...request.headers } : this.commonHeaders;
    const counted = hasOwn ? this.fingerprints.countedNames(headers) : this.commonCounted;
    let lines = '';
    for (const name of [...counted, ...variesBy(response)])
      lines += `${name}: ${Object.hasOwn(headers, name) ? headers[name] : ''}\n`;
    const [, url] = splitUserInfo(request.url);
    return this.digest(lines + (url === queued.url ? '' : this.fingerprints.normalize(url)));
  }

  private digest(text: string): string | undefined {
    return text === '' ? undefined : this.fingerprints.ofRepeatedSecret(text);
  }
}
