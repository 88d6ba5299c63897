/** A request's own Cookie header, as the responses along its redirects renew or delete what it holds. */
import { Cookie, domainMatch, pathMatch } from 'tough-cookie';
import { type CookieSource, Cookies, forJar, nameOf, NBSP_PLACEHOLDER } from './cookies.js';

/** What a response does to the cookies that `header` names, each as JSON. */
export function readRenewals(header: string, url: string, response: CookieSource): string[] {
  const names = header.split(';').map(nameOf);
  return [...new Cookies().accepted(url, response)]
    .filter(({ key }) => names.includes(key))
    .map((cookie) => JSON.stringify(cookie));
}

/** The headers to send to `url`. Of several renewals that reach it, the last counts. */
export function withRenewals(
  headers: Readonly<Record<string, string>>,
  url: string,
  renewals: readonly string[],
): Readonly<Record<string, string>> {
  const { cookie: header, ...others }: Partial<Record<string, string>> = headers;
  if (header === undefined || renewals.length === 0) return headers;
  const { hostname, pathname } = forJar(url);
  const host = hostname.replaceAll(/[[\]]/g, '');
  const reaching = renewals
    .flatMap((saved) => Cookie.fromJSON(saved) ?? [])
    .filter(({ hostOnly, domain }) => (hostOnly === true ? host === domain : domainMatch(host, domain)))
    .filter(({ path }) => pathMatch(pathname.replaceAll('%25', '%'), path ?? '/'));
  const pairs = header.split(';').flatMap((pair) => {
    const named = reaching.filter(({ key }) => key === nameOf(pair));
    // To delete a cookie of one scope leaves that of another.
    const isLatest = (cookie: Cookie): boolean =>
      cookie === named.findLast(({ hostOnly, path }) => hostOnly === cookie.hostOnly && path === cookie.path);
    const live = named.findLast((cookie) => isLatest(cookie) && Number(cookie.expires) !== 0);
    return named.length === 0 ? pair.trim() : (live?.cookieString().replaceAll(NBSP_PLACEHOLDER, '\xa0') ?? []);
  });
  return { ...others, ...(pairs.length === 0 ? {} : { cookie: pairs.join('; ') }) } as Record<string, string>;
}
