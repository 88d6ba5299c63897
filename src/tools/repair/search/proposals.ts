/** Turns the places where a value stands into selectors of the kind that its query has. */
import { selectCss } from '../../../document/css/select.js';
import { hrefOf } from '../../../document/page/links.js';
import type { Page } from '../../../document/page/page.js';
import { Selection } from '../../../document/page/selection.js';
import { isAttributeRef, nodeOfRef, type NodeRef } from '../../../document/tree/node-ref.js';
import { type NodeId, ROOT } from '../../../document/tree/records.js';
import type { Tree } from '../../../document/tree/tree.js';
import { groupBy } from '../../../util/group-by.js';
import { readPageText, squeeze } from '../selectors/page-text.js';
import { listPaths } from '../selectors/paths.js';
import { type SelectorTarget, writeSelector } from '../selectors/syntax.js';
import { onlyNodes, type QueryPlace, spread } from './evidence.js';
import { findScopeOf, isWholeText, listAncestors, locateAttribute, locateText } from './locate.js';
import { nameAttribute, type ResultReader } from './reader.js';

const MOST_PLACES = 10;
/** How much text may have come to stand around a value, such as its label. */
const MOST_ADDED = 40;
const COST = { allTexts: 3, otherAttribute: 3, wrapper: 0.05, outer: 1 } as const;

/** A selector that is yet to be tried, with its cost. */
export type Proposals = Map<string, number>;

/** An element, and what a query would take from it. */
export interface Aim {
  readonly element: NodeId;
  readonly target: SelectorTarget;
  readonly text?: NodeId;
  readonly cost: number;
}

export function readTargetOf(page: Page, ref: NodeRef): SelectorTarget {
  if (isAttributeRef(ref)) return { kind: 'attribute', name: nameAttribute(page, ref) };
  return { kind: page.tree.isElement(ref) ? 'element' : 'text' };
}

/** The same for elements that one template has made. */
export function nameKind(tree: Tree, node: NodeId, levels: number = 3): string {
  return listAncestors(tree, node, ROOT, levels)
    .map((each) => `${tree.tagName(each)}.${tree.attributeNamed(each, 'class') ?? ''}`)
    .join(' ');
}

export function addProposals(to: Proposals, reader: ResultReader, place: QueryPlace, aims: readonly Aim[]): void {
  const { method, options, parent } = reader.query;
  const isAlone = method === 'matches' || method === 'closest';
  const variables = method === 'xpath' ? (options as Record<string, unknown> | undefined) : undefined;
  for (const { element, target, text, cost } of aims) {
    const scope = isAlone ? ROOT : findScopeOf(place, element);
    if (scope === undefined) continue;
    for (const path of listPaths(place.page.tree, element, { scope, text, variables, isAlone })) {
      const written = writeSelector(path, target, reader.language, parent !== undefined && scope !== ROOT);
      if (written !== undefined && path.cost + cost < (to.get(written) ?? Infinity)) to.set(written, path.cost + cost);
    }
  }
}

/** `node` holds the value, which is `length` characters without its white space. */
export function aimAtText(
  reader: ResultReader,
  { page: { tree } }: QueryPlace,
  kind: SelectorTarget,
  node: NodeId,
  length: number,
): Aim[] {
  const isMany = reader.takes !== 'first';
  const around = listAncestors(tree, node, ROOT, 4).filter(
    (element, at) => at === 0 || (isMany && at < 3) || readPageText(tree).slice(element).length <= length + MOST_ADDED,
  );
  const text = tree.isElement(node) ? undefined : node;
  if (kind.kind === 'element') {
    const elements = around.map((element, at): Aim => ({ element, target: kind, cost: at * COST.outer }));
    // text() reads a text node too, and a value may now share its element with its label.
    const { reads, attributes, method } = reader.query;
    const isBare =
      text !== undefined && around.length > 0 && readPageText(tree).slice(around[0]) !== readPageText(tree).slice(text);
    const readsText =
      reads.has('text') && reads.size + attributes.size === 1 && (method === 'css' || method === 'xpath');
    return isBare && readsText
      ? [...elements, { element: around[0], target: { kind: 'text' }, text, cost: COST.allTexts }]
      : elements;
  }
  const own: Aim[] =
    text === undefined
      ? []
      : around.slice(0, 1).map((element) => ({ element, target: { kind: 'text' }, text, cost: 0 }));
  const wider = around.slice(text === undefined || isMany ? 0 : 1, isMany ? 3 : 2);
  return [...own, ...wider.map((element): Aim => ({ element, target: { kind: 'texts' }, cost: COST.allTexts }))];
}

function aimAtAll({ page: { tree }, scope }: QueryPlace, css: string): Aim[] {
  return selectCss(
    tree,
    scope.filter((each) => !isAttributeRef(each)),
    css,
  )
    .slice(0, MOST_PLACES)
    .map((element) => ({ element, target: { kind: 'element' }, cost: 0 }));
}

/** Nodes of one kind give much the same selectors. */
function thin<Ref extends NodeRef>(tree: Tree, refs: readonly Ref[]): Ref[] {
  const kinds = groupBy(refs, (ref) => nameKind(tree, nodeOfRef(ref)));
  return [...kinds.values()].flatMap((alike) => alike.slice(0, 2)).slice(0, MOST_PLACES);
}

export interface Sought {
  /** What the query gave on the old page. */
  readonly before: Page;
  readonly results: readonly NodeRef[];
  readonly values: readonly string[];
  /** Takes from a value the part that varies. */
  readonly trim: (value: string) => string;
  /** In place of the kind that the results have. */
  readonly kind?: SelectorTarget;
}

/** Where an old result may stand now. */
export function listAims(
  reader: ResultReader,
  place: QueryPlace,
  { before, results, values, trim, kind: given }: Sought,
): Aim[] {
  const { tree } = place.page;
  const { method, reads, attributes } = reader.query;
  const atElements = (elements: readonly NodeId[], target: SelectorTarget = { kind: 'element' }): Aim[] =>
    elements.map((element, at) => ({ element, target, cost: at * COST.wrapper }));
  if (method === 'form') return aimAtAll(place, 'form');
  if (method === 'matches' || method === 'closest')
    return atElements(listAncestors(tree, nodeOfRef(place.scope[0]), ROOT, method === 'matches' ? 1 : 8));
  if (results.length === 0) return [];
  const kind = given ?? readTargetOf(before, results[0]);
  const parts = spread(values, 3).map((value) =>
    attributes.size > 0 || reads.has('link') ? value.split('\n')[0] : value,
  );
  const inAttributes = thin(
    tree,
    parts.flatMap((part) => [...locateAttribute(place, part), ...(given ? locateAttribute(place, trim(part)) : [])]),
  );
  if (method === 'links' || reads.has('images'))
    return inAttributes.slice(0, 4).flatMap((ref) => atElements(listAncestors(tree, nodeOfRef(ref), ROOT, 6)));
  if (reads.has('table'))
    return aimAtAll(place, 'table').flatMap(({ element }) => atElements(listAncestors(tree, element, ROOT, 2)));
  if (!reader.readsLinkText && kind.kind === 'attribute')
    return inAttributes.map((ref) => {
      const name = nameAttribute(place.page, ref);
      return {
        element: nodeOfRef(ref),
        target: { kind: 'attribute', name },
        cost: name === kind.name ? 0 : COST.otherAttribute,
      };
    });

  const isExtracted = reads.has('price') || reads.has('date');
  const written = spread(onlyNodes(results), 2).map((ref) => new Selection(before.tree, ref).text());
  const texts = [...new Set([...(isExtracted ? written : parts), ...(reader.takes === 'joined' ? written : [])])];
  const nodes = texts.flatMap((text) => {
    const whole = locateText(place, text).filter((node) => isWholeText(place.page, node, text));
    const core = isExtracted ? (/\d+(?:[.,]\d+)*/.exec(text)?.[0] ?? text) : trim(text);
    const spellings = new Set([
      core,
      core.replace(/[.,](?=\d\d$)/, (mark) => (mark === '.' ? ',' : '.')),
      core.replace(/[.,](?=\d\d$)/, ''),
      core.toUpperCase(),
    ]);
    const isShort = (node: NodeId): boolean =>
      readPageText(tree).slice(node).length <= squeeze(text).length + MOST_ADDED;
    const partial = [...spellings].flatMap((spelling) => locateText(place, spelling)).filter(isShort);
    return thin(tree, [...new Set([...whole, ...partial])]).map((node) => [node, squeeze(text).length] as const);
  });
  if (reader.readsLinkText) {
    const links = nodes.flatMap(
      ([node]) => listAncestors(tree, node, ROOT, 4).find((each) => hrefOf(tree, each) !== null) ?? [],
    );
    return links.flatMap((link) => atElements([link], kind));
  }
  return [
    ...(kind.kind === 'element' ? inAttributes.flatMap((ref) => atElements([nodeOfRef(ref)])) : []),
    ...(reads.has('date') && kind.kind === 'element' ? aimAtAll(place, 'time') : []),
    ...nodes.flatMap(([node, length]) => aimAtText(reader, place, kind, node, length)),
  ];
}
