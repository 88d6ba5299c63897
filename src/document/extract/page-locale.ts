/** The locale that a page's prices and dates are written in. */
import { words } from '../../util/ascii.js';
import { type Content, contentOf } from '../page/content.js';
import { htmlElements } from '../page/elements.js';
import { nearestWhere } from '../tree/ancestors.js';
import { Name } from '../tree/known-names.js';
import { NONE } from '../tree/layout.js';
import { perTree } from '../tree/per-tree.js';
import { type NodeId, ROOT } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { knownLocale, languageOf } from './locales.js';

/** These domains are bought for their spelling, and say nothing of a country. */
const VANITY: ReadonlySet<string> = new Set(words('ai am cc co eu fm gg im io is ly me sh so su to tv ws'));

function statedOn(tree: Tree, node: NodeId): string | null {
  return tree.isElement(node) ? (tree.getAttribute(node, Name.Lang) ?? tree.attributeNamed(node, 'xml:lang')) : null;
}

const nearestStating = nearestWhere((tree, node) => statedOn(tree, node) !== null);

function metaContent(tree: Tree, attribute: string, name: string): string | null {
  const meta = htmlElements(tree, Name.Meta).find((one) => tree.attributeNamed(one, attribute)?.toLowerCase() === name);
  return meta === undefined ? null : tree.getAttribute(meta, Name.Content);
}

function countryOf({ url }: Content): string | undefined {
  const domain = /\.([a-z]{2})\.?$/.exec(URL.parse(url)?.hostname ?? '')?.[1];
  return domain === undefined || VANITY.has(domain) ? undefined : domain === 'uk' ? 'GB' : domain.toUpperCase();
}

/** All that the page says of its locale, the most trusted first. Under `only`, the queried tree has lost it. */
const factsOf = perTree((queried) => {
  const content = contentOf(queried);
  const tree = content.wholeTree;
  const root = tree.firstElementChild(ROOT);
  const tags = [
    root === NONE ? null : statedOn(tree, root),
    metaContent(tree, 'http-equiv', 'content-language'),
    content.headerLines.find(([name]) => name === 'content-language')?.[1],
    metaContent(tree, 'property', 'og:locale'),
  ];
  return {
    declared: tags.map((tag) => knownLocale(tag ?? '')).filter((tag) => tag !== ''),
    country: countryOf(content),
  };
});

function hasRegion(locale: string): boolean {
  return /^[a-z]+(?:-[A-Z][a-z]{3})?-(?:[A-Z]{2}|\d{3})(?:-|$)/.test(locale);
}

/**
 * The locales that the text of `node` may be in, or `['']` if nothing says. There are two for `en-US` on another
 * country's domain, because that is what publishing tools write until they are told otherwise.
 */
export function localesAt(tree: Tree, node: NodeId): string[] {
  const { declared, country } = factsOf(tree);
  const holder = nearestStating(tree, node);
  const own = (holder === NONE ? '' : knownLocale(statedOn(tree, holder) ?? '')) || (declared.at(0) ?? '');
  if (own === '') return [''];
  const regional = hasRegion(own) ? own : declared.find((tag) => hasRegion(tag) && languageOf(tag) === own);
  if (country === undefined || country === 'US' || (regional !== undefined && regional !== 'en-US'))
    return [regional ?? own];
  const local = new Intl.Locale(own, { region: country }).toString();
  // Intl has no English for most countries, and would give America's.
  const isKnown = languageOf(own) !== 'en' || new Intl.DateTimeFormat(local).resolvedOptions().locale === local;
  return [...(regional === undefined ? [] : [regional]), isKnown ? local : 'en-001'];
}
