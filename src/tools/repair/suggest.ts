/** Selectors for something on a page, the one that a person would write first. */
import type { Page } from '../../document/page/page.js';
import type { Language } from '../why/steps.js';
import { listResults } from './recording/query.js';
import { NodeKind, NONE } from '../../document/tree/layout.js';
import { isAttributeRef, nodeOfRef, type NodeRef } from '../../document/tree/node-ref.js';
import { type NodeId, ROOT } from '../../document/tree/records.js';
import type { Tree } from '../../document/tree/tree.js';
import type { NamedPage } from '../pages/crawled-pages.js';
import { type QueryScore, QueryTally, type ScoredQuery } from './score.js';
import { compareShapes } from './search/shapes.js';
import { listAttributes, listElements, readPageText, squeeze } from './selectors/page-text.js';
import { BRITTLE_COST, listPaths } from './selectors/paths.js';
import { type SelectorTarget, writeSelector } from './selectors/syntax.js';

const MOST_PLACES = 8;
const FOR_EACH_PLACE = 6;
const MOST_PAGES_WITH_TEXT = 50;
const MOST_SUGGESTIONS = 30;
/** What each drawback adds to a selector's cost. */
const COST = { several: 1, notFirst: 20, attribute: 2, head: 2, partial: 3 } as const;

export interface Suggestion extends ScoredQuery {
  /** The node or the attribute that it is for. */
  readonly node: NodeRef;
  /** Its text. */
  readonly value: string;
  /** How many results the query has on the page, and which of them the node is, from 0. */
  readonly matches: number;
  readonly index: number;
  /** It rests on a generated name or a position. */
  readonly isBrittle: boolean;
  /** The lower, the better. */
  readonly cost: number;
}

export interface RankedSuggestion extends Suggestion {
  readonly score: QueryScore;
}

function readTarget(tree: Tree, node: NodeRef): [element: NodeId, target: SelectorTarget] {
  const element = nodeOfRef(node);
  if (isAttributeRef(node))
    return [
      element,
      { kind: 'attribute', name: listAttributes(tree, element).find(({ ref }) => ref === node)?.name ?? '' },
    ];
  return tree.isElement(element) ? [element, { kind: 'element' }] : [tree.parentElement(element), { kind: 'text' }];
}

/** For an element, a text node or an attribute. Those whose first result it is come first. */
export function suggestForNode(page: Page, node: NodeRef, language: Language = 'css'): Suggestion[] {
  const { tree } = page;
  const [element, target] = readTarget(tree, node);
  if (element === NONE || element >= tree.end(ROOT)) return [];
  const suggestions = new Map<string, Suggestion>();
  for (const path of listPaths(tree, element, { scope: ROOT, text: target.kind === 'text' ? node : undefined })) {
    const query = writeSelector(path, target, language, false);
    if (query === undefined || suggestions.has(query)) continue;
    const results = page[language](query);
    const index = listResults(results).indexOf(node);
    if (index === -1) continue;
    const cost =
      path.cost + (results.length > 1 ? COST.several : 0) + (index > 0 ? COST.notFirst + Math.log(results.length) : 0);
    const value = results.at(index)?.text() ?? '';
    suggestions.set(query, {
      language,
      query,
      node,
      value,
      matches: results.length,
      index,
      isBrittle: path.cost >= BRITTLE_COST,
      cost,
    });
  }
  return [...suggestions.values()].sort((a, b) => a.cost - b.cost).slice(0, MOST_SUGGESTIONS);
}

/** Where a text stands on a page, in what a reader sees or in an attribute, with what speaks against each place. */
function findText(page: Page, text: string): { node: NodeRef; cost: number }[] {
  const { tree } = page;
  const wanted = squeeze(text);
  if (wanted === '') return [];
  const pageText = readPageText(tree);
  const body = listResults(page.css('body')).at(0);
  const places = pageText.find(wanted).map((node) => {
    const isPartial = pageText.slice(node) !== wanted;
    // get() gives the first text node, so a text that follows others is read through its element.
    const parent = tree.parentElement(node);
    const isLater =
      tree.kind(node) === NodeKind.Text && tree.firstChild(parent) !== node && pageText.slice(parent) === wanted;
    const isInHead = typeof body === 'number' && node < body;
    return {
      node: isLater ? parent : node,
      cost:
        (isPartial ? COST.partial + 1 - wanted.length / pageText.slice(node).length : 0) + (isInHead ? COST.head : 0),
    };
  });
  const link = page.content.urls.link.bind(page.content.urls);
  for (const element of listElements(tree))
    for (const { ref, name, value } of listAttributes(tree, element))
      if (name !== 'class' && (squeeze(value) === wanted || (/^(?:href|src)$/.test(name) && link(value) === wanted)))
        places.push({ node: ref, cost: COST.attribute });
  return places.sort((a, b) => a.cost - b.cost);
}

export function suggestForText(page: Page, text: string, language: Language = 'css'): Suggestion[] {
  const places = findText(page, text);
  const hasWhole = places.some(({ cost }) => cost < COST.partial);
  const all = places
    .filter(({ cost }) => !hasWhole || cost < COST.partial)
    .slice(0, MOST_PLACES)
    .flatMap(({ node, cost }) =>
      suggestForNode(page, node, language)
        .slice(0, FOR_EACH_PLACE)
        .map((suggestion) => ({ ...suggestion, cost: suggestion.cost + cost })),
    )
    .sort((a, b) => a.cost - b.cost);
  return all
    .filter(({ query }, at) => all.findIndex((other) => other.query === query) === at)
    .slice(0, MOST_SUGGESTIONS);
}

/** The best finds a value of the same shape on every page, and not the same value everywhere. */
export async function rankSuggestions(
  suggestions: readonly Suggestion[],
  pages: AsyncIterable<NamedPage>,
): Promise<RankedSuggestion[]> {
  const tallies = suggestions.map((suggestion) => new QueryTally(suggestion));
  for await (const { page, name } of pages) for (const tally of tallies) tally.add(page, name);
  const rate = ({ score, value, index, cost }: RankedSuggestion): number => {
    const fit = compareShapes(
      [value],
      score.values.map((each) => each.value),
    );
    const coverage = (score.pagesMatched / Math.max(score.pages, 1)) * (1 + fit) * 0.5;
    return 40 * coverage + (score.distinctValues > 1 ? 4 : 0) - cost - (index > 0 ? COST.notFirst : 0);
  };
  return suggestions
    .map((suggestion, at) => ({ ...suggestion, score: tallies[at].score }))
    .sort((a, b) => rate(b) - rate(a));
}

/** Of the first pages that have a text, the one on which it is easiest to select. */
export async function findPage(pages: AsyncIterable<NamedPage>, text: string): Promise<NamedPage | undefined> {
  let best: { named: NamedPage; cost: number } | undefined;
  let tried = 0;
  for await (const named of pages) {
    const cost = suggestForText(named.page, text).at(0)?.cost;
    if (cost === undefined) continue;
    if (best === undefined || cost < best.cost) best = { named, cost };
    if (++tried === MOST_PAGES_WITH_TEXT) break;
  }
  return best?.named;
}

export async function findCallback(pages: AsyncIterable<NamedPage>, { url }: Page): Promise<string | undefined> {
  for await (const { page, callbacks } of pages) if (page.url === url) return callbacks?.[0];
  return undefined;
}
