/** Where links and images lead. */
import type { UrlResolver } from '../../page/url-resolver.js';
import { escapeDestination } from './escape.js';

/** These would run or embed something where the Markdown is shown. */
const UNSAFE = /^(?:javascript|vbscript|data|blob|file|about):/;

/** An absolute URL, escaped for Markdown. On a page with no URL, a relative one stays as it is. */
export function destinationOf(urls: UrlResolver, href: string): string | null {
  const url = urls.resolve(href) ?? (urls.base === undefined && !/^[^/?#]*:/.test(href) ? href.trim() : null);
  return url === null || url === '' || UNSAFE.test(url) ? null : escapeDestination(url);
}
