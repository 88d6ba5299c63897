import { words } from '../../../util/ascii.js';
import { detached } from '../../../util/memoize.js';
import { Name } from '../../tree/known-names.js';
import { NONE } from '../../tree/layout.js';
import { ROOT } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';
import type { Content } from '../content.js';
import { firstWithin, htmlElements } from '../elements.js';
import { readableText } from '../readable-text.js';
import { hasKeyword } from '../strings.js';
import type { UrlResolver } from '../url-resolver.js';
import { type MicrodataItem, type PropertyReader, readMicrodata } from './microdata.js';

export interface Metadata {
  title: string | null;
  description: string | null;
  /** Absolute, if the page has a URL. */
  canonical: string | null;
  /** The first value of each `og:` property, by the rest of its name: `title`, `image:width`. */
  openGraph: Record<string, string>;
  /** The same for `twitter:`. */
  twitter: Record<string, string>;
  /** Every value of every `<meta>`, by its `name` or `property` in lower case. */
  meta: Record<string, string[]>;
  /** The items that are no other item's property. */
  microdata: MicrodataItem[];
}

/** Sites mix up `name` and `property`, and some put several properties in one attribute. */
export function metaValues(tree: Tree): Map<string, string[]> {
  const byName = new Map<string, string[]>();
  for (const meta of htmlElements(tree, Name.Meta)) {
    const value = tree.getAttribute(meta, Name.Content) ?? tree.getAttribute(meta, Name.Value);
    if (value === null) continue;
    const name = tree.getAttribute(meta, Name.Name)?.trim().toLowerCase() ?? '';
    const properties = words(tree.attributeNamed(meta, 'property') ?? '').map((one) => one.trim().toLowerCase());
    const trimmed = value.trim();
    const own = trimmed.length === value.length ? value : detached(trimmed);
    for (const key of properties.length === 0 ? [name] : new Set([name, ...properties])) {
      if (key !== '' && byName.get(key)?.push(own) === undefined) byName.set(key, [own]);
    }
  }
  return byName;
}

function firstValue(values: readonly string[]): string {
  return values.find((value) => value !== '') ?? '';
}

function withPrefix(meta: ReadonlyMap<string, string[]>, prefix: string): Record<string, string> {
  const entries = [...meta].filter(([name]) => name.startsWith(prefix));
  return Object.fromEntries(entries.map(([name, values]) => [name.slice(prefix.length), firstValue(values)]));
}

function canonicalOf(tree: Tree, urls: UrlResolver): string | null {
  for (const link of htmlElements(tree, Name.Link)) {
    const href = tree.getAttribute(link, Name.Href)?.trim() ?? '';
    if (href !== '' && hasKeyword(tree.getAttribute(link, Name.Rel), 'canonical'))
      return urls.parse(href)?.href ?? detached(href);
  }
  return null;
}

export function readMetadata(content: Content, ownValue?: PropertyReader): Metadata {
  const { wholeTree: tree, urls } = content;
  const title = firstWithin(tree, [ROOT], Name.Title);
  const meta = metaValues(tree);
  const descriptions = meta.get('description');
  return {
    title: title === NONE ? null : readableText(tree, title),
    description: descriptions === undefined ? null : firstValue(descriptions),
    canonical: canonicalOf(tree, urls),
    openGraph: withPrefix(meta, 'og:'),
    twitter: withPrefix(meta, 'twitter:'),
    meta: Object.fromEntries(meta),
    microdata: readMicrodata(tree, urls, ownValue),
  };
}
