/** Reads http(s) URLs as `URL` writes them, without parsing them again: these run for each link of each page. */

const ESCAPE = /%[\da-f]{2}/gi;
const UNRESERVED = /[\w.~-]/;
/** DNS takes 253 characters. A longer host must still fit in a key of the store. */
const MAX_HOST_LENGTH = 300;

/** The host, with its port unless that is the scheme's own. */
export function hostOf(href: string): string {
  const start = href.indexOf('//') + 2;
  const authority = href.slice(start, href.indexOf('/', start));
  const host = authority.slice(authority.lastIndexOf('@') + 1).slice(-MAX_HOST_LENGTH);
  return host.endsWith('.') ? host.slice(0, -1) : host;
}

export function hostnameOf(href: string): string {
  return hostOf(href).replace(/\.?:\d+$/, '');
}

export function originOf(href: string): string {
  return `${href.slice(0, href.indexOf('//') + 2)}${hostOf(href)}`;
}

/** The user name and password of a URL, as it spells them, and the URL without them. */
export function splitUserInfo(href: string): [userInfo: string | undefined, bare: string] {
  const at = href.indexOf('@');
  const start = at === -1 ? 0 : href.indexOf('//') + 2;
  if (at < start || at > href.indexOf('/', start)) return [undefined, href];
  return [href.slice(start, at), href.slice(0, start) + href.slice(at + 1)];
}

/** RFC 3986, 6.2.2. Bytes stay bytes, so two URLs in a legacy encoding are never taken for one. */
function normalEscape(escape: string): string {
  const char = String.fromCharCode(Number.parseInt(escape.slice(1), 16));
  return UNRESERVED.test(char) ? char : escape.toUpperCase();
}

function byName(a: string, b: string): number {
  const [first, second] = [a.split('=', 1)[0], b.split('=', 1)[0]];
  return first < second ? -1 : first > second ? 1 : 0;
}

/** One spelling for the URLs that name the same resource. It is for comparing, and is never sent. */
export function canonicalUrl(href: string): string {
  const fragment = href.indexOf('#');
  let url = fragment === -1 ? href : href.slice(0, fragment);
  if (url.includes('%')) url = url.replaceAll(ESCAPE, normalEscape);
  const query = url.indexOf('?');
  if (query === -1) return url;
  const fields = url
    .slice(query + 1)
    .replaceAll('+', '%20')
    .split('&')
    .filter((field) => field !== '');
  // The sort is stable, because the order of a name's values may matter.
  return fields.length === 0 ? url.slice(0, query) : `${url.slice(0, query)}?${fields.sort(byName).join('&')}`;
}
