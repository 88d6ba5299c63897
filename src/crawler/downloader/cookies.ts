import { createHash } from 'node:crypto';
import { isIP } from 'node:net';
import { Cookie, cookieCompare, CookieJar, getPublicSuffix, type MemoryCookieStore } from 'tough-cookie';
import { hostnameOf } from '../../util/urls.js';
import type { DownloadRequest } from '../model/queued-request.js';
import { headerOf, type StoredResponse } from '../model/response.js';
import type { ResponseHead } from './faults.js';
import { isRedirect } from './location.js';

/** Keep `value` under `key`, or delete the key when `value` is `null`. */
export interface CookieChange {
  readonly key: string;
  readonly value: string | null;
}

export type CookieSource = ResponseHead & Pick<StoredResponse, 'rendering'>;

/** Chromium's limits. */
const MAX_BYTES = 4096;
const MAX_PER_DOMAIN = 180;
const MAX_LIFE_MS = 400 * 24 * 3600 * 1000;
/** A broad crawl gathers cookies for use across sites without end, and a tab is given only the latest. */
const MAX_FROM_OTHER_SITES = 200;

/** The jar trims values, and the byte A0, which ends the UTF-8 of "à", counts as white space. This stands in for it. */
export const NBSP_PLACEHOLDER: string = '\ue0a0';

interface Kept {
  readonly cookie: Cookie;
  readonly saved: string;
  /** When a redirect last gave it a new value. It is `null` once a page has, since many sites do that on each. */
  readonly renewedAt?: number | null;
}

/** The jar unescapes a URL's path but not a cookie's, and finds nothing for a host that ends in a dot. */
export function forJar(url: string): URL {
  const parsed = new URL(url);
  if (parsed.hostname.endsWith('.')) parsed.hostname = parsed.hostname.slice(0, -1);
  if (parsed.pathname.includes('%')) parsed.pathname = parsed.pathname.replaceAll('%', '%25');
  return parsed;
}

/** RFC 6265bis, 5.7: a host-only cookie and a domain cookie are two cookies, even if all else is the same. */
function cookieKey({ path, key, hostOnly }: Pick<Cookie, 'path' | 'key' | 'hostOnly'>): string {
  return `${hostOnly === true};${path};${key}`;
}

/** As a time on this machine's clock. The jar would count Max-Age anew from each use. */
function computeExpiry({ maxAge, expires }: Cookie, head: ResponseHead, now: number): Date | 'Infinity' {
  let life: number;
  if (maxAge !== null) life = Number(maxAge) * 1000;
  else if (expires instanceof Date) life = expires.getTime() - (Date.parse(headerOf(head, 'date') ?? '') || now);
  else return 'Infinity';
  return new Date(life > 0 ? now + Math.min(life, MAX_LIFE_MS) : 0);
}

export function nameOf(pair: string): string {
  return pair.split('=', 1)[0].trim();
}

/** The registrable domain, or the host itself if it has none. */
export function siteOf(hostname: string): string {
  return getPublicSuffix(hostname, { allowSpecialUseDomain: true, ignoreError: true }) ?? hostname;
}

export interface PlainCookie extends Pick<Cookie, 'value' | 'secure' | 'httpOnly' | 'sameSite'> {
  readonly name: string;
  readonly domain: string;
  readonly hostOnly: boolean;
  readonly path: string;
  /** In milliseconds since 1970. */
  readonly expires: number | undefined;
}

export function parseSavedCookie(saved: string): PlainCookie | undefined {
  const cookie = Cookie.fromJSON(saved.replaceAll(NBSP_PLACEHOLDER, '\xa0'));
  if (cookie === undefined) return undefined;
  const { key: name, value, secure, httpOnly, sameSite, expires } = cookie;
  const scope = { domain: cookie.domain ?? '', hostOnly: cookie.hostOnly === true, path: cookie.path ?? '/' };
  return {
    ...scope,
    name,
    value,
    secure,
    httpOnly,
    sameSite,
    expires: expires instanceof Date ? expires.getTime() : undefined,
  };
}

/** One crawl's cookies. Each change is plain data, so that they can be kept across a resume. */
export class Cookies {
  /** Two, since one jar would let a host-only cookie replace a domain cookie. */
  private hostJar: CookieJar | undefined;
  private domainJar: CookieJar | undefined;
  /** By domain, then by identity. The one that was set longest ago comes first. */
  private readonly kept: Map<string | null, Map<string, Kept>> = new Map();
  /** Cookies are sent in the order of their creation, so no two may share a time. */
  private lastCreation: number = 0;

  /** Takes the values that earlier changes left. */
  constructor(saved: Iterable<string> = []) {
    for (const value of [...saved].flatMap((lines) => lines.split('\n'))) {
      const cookie = Cookie.fromJSON(value);
      if (cookie === undefined) continue;
      void this.jarFor(cookie.hostOnly === true).store.putCookie(cookie);
      this.keptFor(cookie).set(cookieKey(cookie), { cookie, saved: value });
      this.lastCreation = Math.max(this.lastCreation, Number(cookie.creation));
    }
  }

  /** The request with its cookies. Those in its own Cookie header win over the jar's of the same name. */
  attach<Sent extends DownloadRequest>(request: Sent): Sent {
    if (this.kept.size === 0) return request;
    if (request.render !== undefined) return { ...request, jar: this.savedFor(request.url) };
    const cookies = this.find(request.url).sort(cookieCompare);
    if (cookies.length === 0) return request;
    const own: string | undefined = request.headers.cookie;
    const taken = own?.split(';').map(nameOf) ?? [];
    const pairs = cookies.filter(({ key }) => !taken.includes(key)).map((cookie) => cookie.cookieString());
    const cookie = (own ? [own, ...pairs] : pairs).join('; ').replaceAll(NBSP_PLACEHOLDER, '\xa0');
    return { ...request, headers: { ...request.headers, cookie } };
  }

  /** Whether a cookie for the URL was first set at or after a moment. */
  hasOneSince(url: string, time: number): boolean {
    if (this.lastCreation < time) return false;
    return this.find(url).some(({ creation }) => Number(creation) >= time);
  }

  /** Whether a redirect has given a cookie for the URL a new value at or after a moment. */
  hasRenewalSince(url: string, time: number): boolean {
    if (this.lastCreation < time) return false;
    return this.find(url).some((cookie) => (this.keptFor(cookie).get(cookieKey(cookie))?.renewedAt ?? 0) >= time);
  }

  /** The saved cookies that a browser might send from a page: its site's, and those marked for use across sites. */
  savedFor(url: string): string[] {
    const site = siteOf(hostnameOf(url)).replaceAll(/[[\]]/g, '');
    const [own, others]: Kept[][] = [[], []];
    for (const [domain, kept] of this.kept) {
      const isOwn = domain === site || domain?.endsWith(`.${site}`) === true;
      for (const each of kept.values()) if (isOwn || each.cookie.sameSite === 'none') (isOwn ? own : others).push(each);
    }
    const byAge = (a: Kept, b: Kept): number => Number(a.cookie.creation) - Number(b.cookie.creation);
    return [...own.sort(byAge), ...others.sort(byAge).slice(-MAX_FROM_OTHER_SITES)].map(({ saved }) => saved);
  }

  /** Takes in a response's cookies, and then those of its rendering, and gives what changed. */
  receive(url: string, head: CookieSource): CookieChange[] {
    const changes: CookieChange[] = [];
    for (const cookie of this.accepted(url, head)) changes.push(...this.record(cookie, head));
    return changes;
  }

  /** The cookies of a response that pass a browser's rules. One that is being deleted expires at 0. */
  *accepted(url: string, head: CookieSource): Generator<Cookie> {
    for (const [name, line] of head.headers) {
      const cookie = name === 'set-cookie' ? this.accept(line, forJar(url), head) : undefined;
      if (cookie !== undefined) yield cookie;
    }
    for (const [from, line] of head.rendering?.cookies ?? [])
      yield* this.accepted(from, { status: head.status, headers: [['set-cookie', line]] });
  }

  private accept(line: string, url: URL, head: ResponseHead): Cookie | undefined {
    // Loose, so that a cookie may have no name.
    const cookie = Cookie.parse(line.replaceAll('\xa0', NBSP_PLACEHOLDER), { loose: true });
    const size = cookie === undefined ? 0 : cookie.key.length + cookie.value.length;
    if (cookie === undefined || size === 0 || size > MAX_BYTES) return undefined;
    const now = Date.now();
    cookie.expires = computeExpiry(cookie, head, now);
    cookie.maxAge = null;
    cookie.extensions = null;
    // The jar takes a name without a dot, such as "intranet", for a public suffix. An address has no subdomains.
    if (cookie.domain === url.hostname && (!url.hostname.includes('.') || isIP(url.hostname) !== 0))
      cookie.domain = null;
    this.lastCreation = Math.max(now, this.lastCreation + 1);
    return this.jarFor(!cookie.domain).setCookieSync(cookie, url, {
      ignoreError: true,
      now: new Date(this.lastCreation),
    });
  }

  private record(cookie: Cookie, head: ResponseHead): CookieChange[] {
    const kept = this.keptFor(cookie);
    const key = cookieKey(cookie);
    if (Number(cookie.expires) === 0) return this.remove(cookie);
    const before = kept.get(key);
    let renewedAt = before?.renewedAt;
    if (before !== undefined && before.cookie.value !== cookie.value && renewedAt !== null)
      renewedAt = isRedirect(head) ? Date.now() : null;
    const saved = JSON.stringify({ ...cookie.toJSON(), lastAccessed: undefined });
    kept.delete(key);
    kept.set(key, { cookie, saved, renewedAt });
    const changes = saved === before?.saved ? [] : [this.describe(cookie)];
    if (kept.size <= MAX_PER_DOMAIN) return changes;
    // A site's session cookie reaches the root, and must outlast a flood of cookies for single pages.
    const entries = [...kept];
    const [, oldest] = entries.find(([other, { cookie }]) => other !== key && cookie.path !== '/') ?? entries[0];
    return [...changes, ...this.remove(oldest.cookie)];
  }

  private remove(cookie: Cookie): CookieChange[] {
    const paths = (this.jarFor(cookie.hostOnly === true).store as MemoryCookieStore).idx[cookie.domain ?? ''];
    const path = cookie.path ?? '';
    delete paths[path]?.[cookie.key];
    // The store would keep an entry for every path that ever had a cookie.
    if (Object.keys(paths[path] ?? {}).length === 0) delete paths[path];
    return this.keptFor(cookie).delete(cookieKey(cookie)) ? [this.describe(cookie)] : [];
  }

  /** A host-only cookie and its namesake for the domain are saved under one key, a line each. */
  private describe(cookie: Cookie): CookieChange {
    const { domain, path, key } = cookie;
    const kept = this.keptFor(cookie);
    const lines = [true, false].flatMap((hostOnly) => kept.get(cookieKey({ path, key, hostOnly }))?.saved ?? []);
    const digest = createHash('sha256').update(`${domain};${path};${key}`).digest('base64url');
    return { key: digest, value: lines.join('\n') || null };
  }

  private find(url: string): Cookie[] {
    const target = forJar(url) as unknown as string;
    return [this.hostJar, this.domainJar].flatMap((jar) => jar?.getCookiesSync(target) ?? []);
  }

  private jarFor(isHostOnly: boolean): CookieJar {
    return isHostOnly ? (this.hostJar ??= new CookieJar()) : (this.domainJar ??= new CookieJar());
  }

  private keptFor({ domain }: Cookie): Map<string, Kept> {
    const kept = this.kept.get(domain) ?? new Map<string, Kept>();
    this.kept.set(domain, kept);
    return kept;
  }
}
