/** Recognises the cards of a loop, or whatever else a query finds for further queries, by what they hold. */
import type { Page } from '../../../document/page/page.js';
import { NodeKind } from '../../../document/tree/layout.js';
import { isAttributeRef, nodeOfRef, type NodeRef } from '../../../document/tree/node-ref.js';
import { type NodeId, ROOT } from '../../../document/tree/records.js';
import { groupBy } from '../../../util/group-by.js';
import { readPageText } from '../selectors/page-text.js';
import type { QueryCall } from '../recording/query.js';
import { type Example, mean, onlyNodes, type QueryPlace, spread } from './evidence.js';
import { findReach, locateText, locateValue } from './locate.js';
import { ResultReader, spellLink } from './reader.js';

const MOST_CARDS = 100;
const MOST_MARKS = 8;
const MOST_VALUES = 12;
const NODES_READ = 300;

export interface OldCard {
  /** One node, or all the results of a query that the spider uses as a whole. */
  readonly nodes: readonly NodeRef[];
  /** For each text or link that only this card has, where the new page has it. */
  readonly marks: readonly (readonly NodeId[])[];
  /** The same for each value that the spider read from it. */
  readonly values: readonly (readonly NodeId[])[];
  /** Enough of it is on the new page to recognise it. */
  readonly isPresent: boolean;
}

function listContents(page: Page, root: NodeRef): string[] {
  const { tree } = page;
  const contents = new Set<string>();
  for (let node = nodeOfRef(root), end = Math.min(findReach(tree, node), node + NODES_READ); node < end; node++) {
    const link = tree.isElement(node) ? (tree.attributeNamed(node, 'href') ?? tree.attributeNamed(node, 'src')) : null;
    contents.add(
      tree.kind(node) === NodeKind.Text ? readPageText(tree).slice(node) : link === null ? '' : spellLink(page, link),
    );
  }
  return [...contents].filter((content) => content !== '');
}

const childCalls: WeakMap<readonly QueryCall[], Map<QueryCall | undefined, QueryCall[]>> = new WeakMap();

export function listChildCalls(calls: readonly QueryCall[], call: QueryCall): QueryCall[] {
  let byParent = childCalls.get(calls);
  if (byParent === undefined) childCalls.set(calls, (byParent = groupBy(calls, ({ parent }) => parent)));
  return byParent.get(call) ?? [];
}

/** What the spider read through a call, and through those on its results. */
function listValues(example: Example, call: QueryCall): string[] {
  const { query } = call;
  const before = { page: example.before.page, scope: onlyNodes(call.scope) };
  const isRead = query.children.size === 0 || query.reads.size + query.attributes.size > 0;
  const own =
    isRead && query.method !== 'matches' ? new ResultReader(query).readOldValues({ ...example, call, before }) : [];
  return [...own, ...listChildCalls(example.calls, call).flatMap((child) => listValues(example, child))];
}

/** `isWhole` is for results that the spider queries all at once. */
export function readCards(example: Example, after: QueryPlace, isWhole: boolean): OldCard[] {
  const { call, calls, before } = example;
  const { query } = call;
  const found = onlyNodes(call.found).slice(0, isWhole || query.takes === 'each' ? undefined : 1);
  const groups = isWhole
    ? [found].filter(({ length }) => length > 0)
    : found.slice(0, MOST_CARDS).map((node) => [node]);
  const contents = groups.map((nodes) => nodes.slice(0, MOST_MARKS).flatMap((node) => listContents(before.page, node)));
  const owners = groupBy(contents.flat(), (content) => content);
  const children = groupBy(listChildCalls(calls, call), ({ scope }) => (isWhole ? undefined : scope[0]));
  // closest() and the like look outside their scope.
  const place = /^(?:css|xpath|find|findAll|children)$/.test(query.method)
    ? after
    : { page: after.page, scope: [ROOT] };
  const reader = new ResultReader(query);
  return groups.map((nodes, at) => {
    const own = query.reads.size + query.attributes.size > 0 ? reader.read(before.page, nodes, query.text) : [];
    const read = [
      ...own,
      ...(children.get(isWhole ? undefined : nodes[0]) ?? []).flatMap((child) => listValues(example, child)),
    ];
    const values = spread(
      read.flatMap((value) => (own.includes(value) ? value.split('\n') : value)),
      MOST_VALUES,
    ).map((value) => {
      const whole = locateValue(place, value);
      return whole.length > 0 || value.length < 4 ? whole : locateText(place, value);
    });
    const marks = contents[at]
      .filter((content) => owners.get(content)?.length === 1)
      .slice(0, MOST_MARKS)
      .map((content) => locateValue(place, content));
    const all = groups.length === 1 ? [...marks, ...values] : marks;
    const present = all.filter(({ length }) => length > 0);
    return {
      nodes,
      marks: present,
      values: values.filter(({ length }) => length > 0),
      isPresent: present.length >= Math.max(Math.min(all.length / 2, 2), 1),
    };
  });
}

function holds({ tree }: Page, results: readonly NodeRef[], nodes: readonly NodeId[]): boolean {
  return nodes.some((node) =>
    results.some((result) => !isAttributeRef(result) && result <= node && node < findReach(tree, result)),
  );
}

/** The last of some nodes in document order that starts at or before a node. */
function findLastBefore(results: readonly NodeRef[], node: NodeId): number {
  let [low, high] = [-1, results.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (results[middle] <= node) low = middle;
    else high = middle;
  }
  return low;
}

/** For each old card, the new result that holds most of its marks. No result is given twice. */
export function alignCards(cards: readonly OldCard[], page: Page, results: readonly NodeRef[]): Map<OldCard, NodeRef> {
  const claims: { card: OldCard; result: NodeRef; votes: number }[] = [];
  for (const card of cards.filter(({ isPresent }) => isPresent)) {
    const holders = card.marks.flatMap((nodes) => [
      ...new Set(
        nodes.flatMap((node) => {
          const result = results[findLastBefore(results, node)];
          return result !== undefined && holds(page, [result], [node]) ? result : [];
        }),
      ),
    ]);
    for (const [result, { length: votes }] of groupBy(holders, (holder) => holder))
      if (votes * 2 >= card.marks.length || votes > 1) claims.push({ card, result, votes });
  }
  const aligned = new Map<OldCard, NodeRef>();
  const taken = new Set<NodeRef>();
  for (const { card, result } of claims.sort((a, b) => b.votes - a.votes)) {
    if (aligned.has(card) || taken.has(result)) continue;
    aligned.set(card, result);
    taken.add(result);
  }
  return aligned;
}

/** How well new results stand for the old cards that are still on the page, from 0 to 1. */
export function measureRecall(
  cards: readonly OldCard[],
  page: Page,
  results: readonly NodeRef[],
  isWhole: boolean,
): number {
  const aligned = alignCards(cards, page, results);
  const credit = (card: OldCard): number => {
    const result = aligned.get(card);
    const holders = isWhole ? results : result === undefined ? [] : [result];
    const share = (lists: OldCard['marks']): number => mean(lists.map((nodes) => Number(holds(page, holders, nodes))));
    return holders.length === 0
      ? 0
      : card.values.length === 0
        ? share(card.marks)
        : 0.9 * share(card.values) + 0.1 * Number(share(card.marks) > 0);
  };
  return mean(cards.filter(({ isPresent }) => isPresent).map(credit));
}
