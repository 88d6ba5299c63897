/** The pictures that `<img>` elements show, once lazy loading is done. */
import { Name } from '../tree/known-names.js';
import { NONE } from '../tree/layout.js';
import { outermost } from '../tree/node-ref.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { contentOf } from './content.js';
import { childElements } from './elements.js';

const LAZY_SOURCES = ['data-src', 'data-lazy-src', 'data-original', 'data-lazy'];
/** Each lazy loader has a name of its own. Beside a real `src`, these may be a zoom or a fallback instead. */
const OTHER_LAZY_SOURCE = /-[a-z]*src(?!set)|lazy(?:-?load)?$|^data-(?:echo|image|img|url)$/;
const LAZY_SETS = ['data-srcset', 'data-lazy-srcset'];
const ALL_SETS = [...LAZY_SETS, 'srcset'];
const PLACEHOLDER = /(?:blank|placeholder|spacer|transparent|pixel|lazy|loading|1x1)[^/]{0,40}$/i;
/** HTML: "parse a srcset attribute". A URL may hold commas, but doesn't end in one. */
const CANDIDATE = /([^\s,]\S*?)(?:,(?!\S)|\s+([\d.]*)[^,]*|$)/g;

interface ImageCandidate {
  readonly url: string;
  /** Its width or its density. */
  readonly size: number;
}

function usable(url: string | null): string | null {
  return url === null || /^\s*(?:data:|about:|#|$)/i.test(url) ? null : url;
}

function larger(a: ImageCandidate | undefined, b: ImageCandidate | undefined): ImageCandidate | undefined {
  return (b?.size ?? 0) > (a?.size ?? 0) ? b : a;
}

/** Of the first of these attributes that names any picture. */
function findLargest(tree: Tree, element: NodeId, names: readonly string[]): ImageCandidate | undefined {
  let best: ImageCandidate | undefined;
  for (const name of names) {
    for (const [, url, descriptor] of usable(tree.attributeNamed(element, name))?.matchAll(CANDIDATE) ?? [])
      if (usable(url) !== null) best = larger(best, { url, size: Number(descriptor) || 1 });
    if (best !== undefined) break;
  }
  return best;
}

/** A lazy loader's attribute may be only a flag, or a template such as `a_{width}.jpg`. */
function isLazyUrl(value: string | null): value is string {
  return value !== null && usable(value) !== null && /[./]/.test(value) && !value.includes('{');
}

function findLazySource(tree: Tree, image: NodeId): string | undefined {
  for (const name of LAZY_SOURCES) {
    const url = tree.attributeNamed(image, name);
    if (isLazyUrl(url)) return url;
  }
  return undefined;
}

function findOtherLazySource(tree: Tree, image: NodeId): string | undefined {
  for (let at = tree.firstAttribute(image); at !== NONE; at = tree.nextAttribute(at)) {
    const url = OTHER_LAZY_SOURCE.test(tree.attributeName(image, at)) ? tree.attributeValue(at) : null;
    // Without a slash, it may be a framework's expression, such as `state.image`.
    if (isLazyUrl(url) && url.includes('/')) return url;
  }
  return undefined;
}

function isFirstImage(tree: Tree, image: NodeId): boolean {
  let previous = tree.previousSibling(image);
  while (previous !== NONE && !tree.isHtml(previous, Name.Img)) previous = tree.previousSibling(previous);
  return previous === NONE;
}

function isTrackingPixel(tree: Tree, image: NodeId): boolean {
  return ['width', 'height'].every((name) => Number.parseInt(tree.attributeNamed(image, name) ?? '', 10) <= 1);
}

/**
 * The URL of an `<img>`, as the page writes it. The `usual` one is what the page shows where it knows nothing of the
 * screen, and the `largest` is the best that it offers.
 */
export function findImageSource(tree: Tree, image: NodeId, choice: 'usual' | 'largest'): string | null {
  const lazy = findLazySource(tree, image);
  if (choice === 'usual' && lazy !== undefined) return lazy;
  const lazySet = findLargest(tree, image, LAZY_SETS);
  if (lazy === undefined && lazySet === undefined && isTrackingPixel(tree, image)) return null;
  const src = lazy ?? usable(tree.getAttribute(image, Name.Src));
  const own = lazy ?? (src === null || PLACEHOLDER.test(src) ? findOtherLazySource(tree, image) : src);
  const usual = lazySet?.url ?? own;
  if (choice === 'usual' && usual !== undefined) return usual;
  const plain = own === undefined ? undefined : { url: own, size: 1 };
  let best = lazySet ?? larger(plain, findLargest(tree, image, ['srcset']));
  const parent = tree.parentElement(image);
  // An unclosed <picture> holds the later images too, and its sources are only the first one's.
  if (parent !== NONE && tree.tagName(parent) === 'picture' && isFirstImage(tree, image))
    for (const source of childElements(tree, parent))
      if (tree.isHtml(source, Name.Source)) best = larger(best, findLargest(tree, source, ALL_SETS));
  return best?.url ?? src;
}

export function listImages(tree: Tree, regions: readonly NodeId[]): string[] {
  const { urls } = contentOf(tree);
  const images = new Set<string>();
  for (const region of outermost(
    tree,
    regions.map((each) => tree.interior(each)).toSorted((a, b) => a - b),
  )) {
    for (let node = region, end = tree.end(region); node < end; node++) {
      const source = tree.isHtml(node, Name.Img) ? findImageSource(tree, node, 'largest') : null;
      const url = source === null ? null : urls.link(source);
      if (url !== null) images.add(url);
    }
  }
  return [...images];
}
