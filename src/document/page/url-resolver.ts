import { detached } from '../../util/memoize.js';
import { findNotPlain, isPlainUrl, plainOriginLength } from '../../util/plain-urls.js';
import { isHttpUrl } from '../request/request.js';
import { percentEncode } from './percent-encode.js';

/** URL: the "special-query percent-encode set". */
const ESCAPED_IN_QUERIES = ' "#\'<>';
const NON_ASCII = /[^\0-\x7f]/;
/** A fragment that names a page of a script-built site, and not a place on a page. */
const ROUTE = /^#[/!]./;
const COMMON_OTHER_SCHEME = /^(?:javascript|mailto|tel):/;
/** A colon in the first segment may end a scheme, and a dot may start a dot segment. */
const NOT_A_FILE_NAME = /^\.|^[^/?:]*:/;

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

/** Pages of one site share the string, which makes comparing it quick. */
let lastSite: string = 'http://localhost';

/** The starts of an http(s) base URL that each kind of relative reference keeps. */
class BaseParts {
  readonly scheme: string;
  readonly site: string;
  readonly folder: string;
  readonly path: string;

  /** `whole` is as `URL` writes it, with no fragment. */
  constructor(readonly whole: string) {
    const query = whole.indexOf('?');
    this.path = query === -1 ? whole : whole.slice(0, query);
    this.folder = whole.slice(0, this.path.lastIndexOf('/') + 1);
    this.scheme = whole.slice(0, whole.indexOf('/'));
    const site = whole.slice(0, whole.indexOf('/', this.scheme.length + 2));
    if (site !== lastSite) lastSite = detached(site);
    this.site = lastSite;
  }

  join(reference: string): string | undefined {
    // Versions of Node differ on whether an empty query stays.
    if (reference === '') return this.whole.endsWith('?') ? undefined : this.whole;
    if (reference[0] === '/')
      return reference[1] === '/' ? this.absolute(this.scheme + reference) : this.site + reference;
    if (reference[0] === '?') return this.path + reference;
    return this.absolute(reference) ?? (NOT_A_FILE_NAME.test(reference) ? undefined : this.folder + reference);
  }

  private absolute(url: string): string | undefined {
    // V8's `startsWith` reads a character at a time.
    if (url[this.site.length] === '/' && url.lastIndexOf(this.site, 0) === 0) return url;
    const pathStart = plainOriginLength(url);
    if (pathStart === 0) return undefined;
    return url[pathStart] === '/' ? url : `${url.slice(0, pathStart)}/${url.slice(pathStart)}`;
  }
}

function partsOf(base: string): BaseParts | undefined {
  if (isPlainUrl(base, lastSite)) return new BaseParts(base);
  const url = URL.parse(base);
  return url !== null && isHttpUrl(url) ? new BaseParts(withoutFragment(url)) : undefined;
}

/** HTML: "encoding-parsing a URL", relative to one page. */
export class UrlResolver {
  /** `undefined` for a page that has no URL, on which no relative link can be resolved. */
  readonly base: string | undefined;
  /** What `links()` last found, which needs no resolving when it is followed. */
  resolved: ReadonlySet<string> | undefined = undefined;
  /** The base up to its path, if it is http(s). */
  readonly site: string | undefined;
  private readonly parts: BaseParts | undefined;

  constructor(
    readonly pageUrl: string,
    baseHref: string | undefined,
    readonly encoding: string,
    readonly keepsRoutes: boolean = false,
  ) {
    this.base = pageUrl === 'about:blank' ? undefined : pageUrl;
    // Browsers read the base itself in UTF-8, whatever the page is in.
    const declared = baseHref === undefined ? null : URL.parse(baseHref, this.base);
    if (declared !== null && declared.protocol !== 'data:' && declared.protocol !== 'javascript:')
      this.base = declared.href;
    this.parts = this.base === undefined ? undefined : partsOf(this.base);
    this.site = this.parts?.site;
  }

  parse(href: string): URL | null {
    return URL.parse(this.encoding === 'utf-8' ? href : this.withEncodedQuery(href), this.base);
  }

  /** Where a link that is only a fragment leads, if all such lead to one URL. */
  get ownLink(): string | undefined {
    return this.keepsRoutes ? undefined : this.joinPlain('');
  }

  /** What `parse(href).href` gives. */
  resolve(href: string): string | undefined {
    const end = findNotPlain(href);
    if (end === -1) return this.joinPlain(href) ?? this.parse(href)?.href;
    const isPlain = href[end] === '#' && findNotPlain(href.slice(end + 1)) === -1;
    const url = isPlain ? this.joinPlain(href.slice(0, end)) : undefined;
    return url === undefined ? this.parse(href)?.href : url + href.slice(end);
  }

  /** An http(s) URL without its fragment, or `null` if `href` is anything else. */
  link(href: string): string | null {
    const plain = this.plainLink(href);
    if (plain !== undefined) return plain;
    if (COMMON_OTHER_SCHEME.test(href)) return null;
    const url = this.parse(href);
    if (url === null || !isHttpUrl(url)) return null;
    return this.keepsRoutes && ROUTE.test(url.hash) ? url.href : withoutFragment(url);
  }

  /** Resolves a reference whose characters are all plain, or gives `undefined` if only `URL` can. */
  joinPlain(reference: string): string | undefined {
    return this.parts?.join(reference);
  }

  private plainLink(href: string): string | undefined {
    const end = findNotPlain(href);
    if (end === -1) return this.joinPlain(href);
    return href[end] === '#' && !this.keepsRoutes ? this.joinPlain(detached(href.slice(0, end))) : undefined;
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
