/** Where links and images lead. */
import type { UrlResolver } from '../../page/url-resolver.js';
import { Name } from '../../tree/known-names.js';
import { NONE } from '../../tree/layout.js';
import type { NodeId } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';
import { escapeDestination } from './escape.js';

/** These would run or embed something where the Markdown is shown. */
const UNSAFE = /^(?:javascript|vbscript|data|blob|file|about):/;
const LAZY_SOURCES = ['data-src', 'data-lazy-src', 'data-original', 'data-lazy'];
const LAZY_SETS = ['data-srcset', 'data-lazy-srcset'];
const PLACEHOLDER = /(?:blank|placeholder|spacer|transparent|pixel|lazy|loading|1x1)[^/]{0,40}$/i;
/** HTML: "parse a srcset attribute". A URL may hold commas, but doesn't end in one. */
const CANDIDATE = /([^\s,]\S*?)(?:,(?!\S)|\s+([\d.]*)[^,]*|$)/g;

/** An absolute URL, escaped for Markdown. On a page with no URL, a relative one stays as it is. */
export function destinationOf(urls: UrlResolver, href: string): string | null {
  const url = urls.resolve(href) ?? (urls.base === undefined && !/^[^/?#]*:/.test(href) ? href.trim() : null);
  return url === null || url === '' || UNSAFE.test(url) ? null : escapeDestination(url);
}

function usable(url: string | null | undefined): string | null {
  return url === null || url === undefined || /^\s*(?:data:|about:|#|$)/i.test(url) ? null : url;
}

function largest(srcset: string | null): string | null {
  if (usable(srcset) === null) return null;
  let best: string | undefined;
  let bestSize = 0;
  for (const [, url, descriptor] of srcset?.matchAll(CANDIDATE) ?? []) {
    const size = Number(descriptor) || 1;
    if (size > bestSize) [best, bestSize] = [url, size];
  }
  return usable(best);
}

function largestOfSets(tree: Tree, element: NodeId, names: readonly string[]): string | null {
  for (const name of names) {
    const url = largest(tree.attributeNamed(element, name));
    if (url !== null) return url;
  }
  return null;
}

function isTrackingPixel(tree: Tree, image: NodeId): boolean {
  return ['width', 'height'].every((name) => Number.parseInt(tree.attributeNamed(image, name) ?? '', 10) <= 1);
}

/** The URL that an `<img>` shows once its lazy loading is done, as the page writes it. */
export function imageSourceOf(tree: Tree, image: NodeId): string | null {
  for (const name of LAZY_SOURCES) {
    const url = usable(tree.attributeNamed(image, name));
    // `data-lazy` may be only a flag.
    if (url !== null && /[./]/.test(url)) return url;
  }
  const lazy = largestOfSets(tree, image, LAZY_SETS);
  if (lazy !== null || isTrackingPixel(tree, image)) return lazy;
  const src = usable(tree.getAttribute(image, Name.Src));
  if (src !== null && !PLACEHOLDER.test(src)) return src;
  const source = tree.previousElementSibling(image);
  const isInPicture = source !== NONE && tree.isHtml(source, Name.Source);
  return (
    largest(tree.attributeNamed(image, 'srcset')) ??
    (isInPicture ? largestOfSets(tree, source, [...LAZY_SETS, 'srcset']) : null) ??
    src
  );
}
