import { detached } from '../../util/memoize.js';
import { isPlainPath } from '../../util/urls.js';
import { isHttpUrl } from '../request/request.js';
import { percentEncode } from './percent-encode.js';

/** URL: the "special-query percent-encode set". */
const ESCAPED_IN_QUERIES = ' "#\'<>';
const NON_ASCII = /[^\0-\x7f]/;
/** A fragment that names a page of a script-built site, and not a place on a page. */
const ROUTE = /^#[/!]./;

/** The URL parser drops these before it encodes anything. */
function withoutPadding(href: string): string {
  let end = href.length;
  while (end > 0 && href.charCodeAt(end - 1) <= 0x20) end--;
  return href.slice(0, end).replaceAll(/[\t\n\r]/g, '');
}

function withoutFragment({ href }: URL): string {
  const hash = href.indexOf('#');
  return hash === -1 ? href : detached(href.slice(0, hash));
}

/** HTML: "encoding-parsing a URL", relative to one page. */
export class UrlResolver {
  /** `undefined` for a page that has no URL, on which no relative link can be resolved. */
  readonly base: string | undefined;
  /** The base up to its path, if it is http(s). */
  private readonly site: string | undefined;

  constructor(
    readonly pageUrl: string,
    baseHref: string | undefined,
    readonly encoding: string,
    private readonly keepsRoutes: boolean = false,
  ) {
    this.base = pageUrl === 'about:blank' ? undefined : pageUrl;
    // Browsers read the base itself in UTF-8, whatever the page is in.
    const declared = baseHref === undefined ? null : URL.parse(baseHref, this.base);
    if (declared !== null && declared.protocol !== 'data:' && declared.protocol !== 'javascript:')
      this.base = declared.href;
    const root = URL.parse('/', this.base);
    this.site = root !== null && isHttpUrl(root) ? root.href.slice(0, -1) : undefined;
  }

  parse(href: string): URL | null {
    return URL.parse(this.encoding === 'utf-8' ? href : this.withEncodedQuery(href), this.base);
  }

  /** An http(s) URL without its fragment, or `null` if `href` is anything else. */
  link(href: string): string | null {
    if (this.site !== undefined && isPlainPath(href, 0)) return this.site + href;
    const url = this.parse(href);
    if (url === null || !isHttpUrl(url)) return null;
    return this.keepsRoutes && ROUTE.test(url.hash) ? url.href : withoutFragment(url);
  }

  /** Paths are always in UTF-8, and queries in the page's encoding. */
  private withEncodedQuery(href: string): string {
    if (!NON_ASCII.test(href)) return href;
    return withoutPadding(href).replace(
      /^([^?#]*\?)([^#]*)/,
      (_, path: string, query: string) => path + percentEncode(this.encoding, query, ESCAPED_IN_QUERIES),
    );
  }
}
