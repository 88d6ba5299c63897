/** The ways in which feeds, sitemaps and other XML name a page. */
import { PageLimitError } from '../../util/errors.js';
import { formatCount } from '../../util/printable.js';
import { Name } from '../tree/known-names.js';
import { NONE } from '../tree/layout.js';
import { perTree } from '../tree/per-tree.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { childElements } from './elements.js';
import { UrlResolver } from './url-resolver.js';

/** Relative bases add up, so deep nesting would take quadratic time. */
const MAX_BASE_LENGTH = 8192;

const knownResolvers = perTree(() => new Map<NodeId, UrlResolver>());

export function isAbsoluteUrl(text: string): boolean {
  return /^https?:\/\//i.test(text);
}

/** XML Base: the resolver for the links of an element, given that of its document. */
export function resolverAt(tree: Tree, element: NodeId, documentUrls: UrlResolver): UrlResolver {
  if (!tree.isXml || tree.names.find('xml:base') === Name.None) return documentUrls;
  const known = knownResolvers(tree);
  const path: NodeId[] = [];
  let above = element;
  for (; above !== NONE && !known.has(above); above = tree.parentElement(above)) path.push(above);
  let urls = known.get(above) ?? documentUrls;
  for (const node of path.toReversed()) {
    const base = tree.attributeNamed(node, 'xml:base');
    if (base !== null) urls = new UrlResolver(urls.base ?? urls.pageUrl, base, urls.encoding);
    if (base !== null && (urls.base?.length ?? 0) > MAX_BASE_LENGTH)
      throw new PageLimitError(`An xml:base passes the limit of ${formatCount(MAX_BASE_LENGTH)} characters.`);
    known.set(node, urls);
  }
  return urls;
}

/** What stands in for an RSS item's missing `<link>`: a `<guid>` that is a permalink, or RSS 1.0's `rdf:about`. */
export function permalinkOf(tree: Tree, item: NodeId): string | null {
  let permalink = tree.attributeNamed(item, 'rdf:about') ?? '';
  for (const child of childElements(tree, item)) {
    const name = tree.tagName(child);
    if ((name !== 'link' && name !== 'guid') || tree.firstElementChild(child) !== NONE) continue;
    const text = tree.textContent(child).trim();
    if (name === 'link' && text !== '') return null;
    const flag = tree.attributeNamed(child, 'isPermaLink') ?? tree.attributeNamed(child, 'ispermalink');
    if (name === 'guid' && flag?.trim().toLowerCase() !== 'false') permalink = text;
  }
  // Many feeds leave out isPermaLink="false" on a guid that is only a number.
  return isAbsoluteUrl(permalink) ? permalink : null;
}
