/** Goes from a set of nodes to the matching elements that a combinator leads to. */
import { AttributeKey } from '../tree/attribute-key.js';
import { NONE, NodeKind } from '../tree/layout.js';
import type { NodeRef } from '../tree/node-ref.js';
import type { NodeId } from '../tree/records.js';
import { Scanner } from '../tree/scanner.js';
import type { Tree } from '../tree/tree.js';
import { type ElementFilter, wholeMatcher } from './names.js';
import { firstAlong } from './relations.js';
import type { Combinator, Target } from './syntax.js';

/** What a query's target takes from each match. */
export interface Collector {
  readonly target: Target;
  readonly take: (match: NodeId, found: NodeRef[]) => void;
  /** It takes from the match's descendants too, so they need no visit of their own. */
  readonly takesSubtree: boolean;
}

export const ELEMENTS: Collector = {
  target: { kind: 'element' },
  take: (match, found) => void found.push(match),
  takesSubtree: false,
};

export function bindCollector(tree: Tree, target: Target, takesSubtree: boolean): Collector {
  if (target.kind === 'element') return ELEMENTS;
  if (target.kind === 'attribute') {
    const key = new AttributeKey(tree, target.name);
    const take = (match: NodeId, found: NodeRef[]): void => {
      const end = takesSubtree ? tree.end(match) : match + 1;
      for (let node = match; node < end; node++) if (tree.isElement(node)) key.collect(node, found);
    };
    return { target, take, takesSubtree };
  }
  const take = (match: NodeId, found: NodeRef[]): void => {
    const end = tree.end(match);
    for (let node = takesSubtree ? match : match + 1; node < end; node = takesSubtree ? node + 1 : tree.end(node)) {
      if (tree.kind(node) === NodeKind.Text) found.push(node);
    }
  };
  return { target, take, takesSubtree };
}

/** `from` is in document order. Results are appended in any order. If `wantsFirst`, all but the earliest may be left out. */
export type Search = (from: readonly NodeId[], found: NodeRef[], wantsFirst: boolean) => void;

function descendants(
  tree: Tree,
  { pattern, matches, narrow }: ElementFilter,
  { take, takesSubtree }: Collector,
): Search {
  const scanner = new Scanner(tree, pattern, matches, narrow);
  return (from, found, wantsFirst) => {
    const start = found.length;
    let covered = 0;
    for (const scope of from) {
      if (scope < covered) continue;
      let end = (covered = tree.end(scope));
      for (let node = scanner.next(scope + 1, end); node < end;) {
        const { length } = found;
        take(node, found);
        // A later match can still lie before this one's text, so the scan goes on up to that.
        if (wantsFirst && found.length > length) end = Math.min(end, found[length] | 0);
        node = scanner.next(takesSubtree ? tree.end(node) : node + 1, end);
      }
      if (wantsFirst && found.length > start) return;
    }
  };
}

function children(tree: Tree, filter: ElementFilter, { take }: Collector): Search {
  const matches = wholeMatcher(tree, filter);
  return (from, found, wantsFirst) => {
    for (const parent of from) {
      const { length } = found;
      for (let child = parent + 1, end = tree.end(parent); child < end; child = tree.end(child)) {
        if (tree.isElement(child) && matches(child)) take(child, found);
        if (wantsFirst && found.length > length) break;
      }
    }
  };
}

function nextSiblings(tree: Tree, filter: ElementFilter, { take }: Collector): Search {
  const matches = wholeMatcher(tree, filter);
  return (from, found) => {
    for (const node of from) {
      const next = tree.nextElementSibling(node);
      if (next !== NONE && matches(next)) take(next, found);
    }
  };
}

function laterSiblings(tree: Tree, filter: ElementFilter, { take }: Collector): Search {
  const next = (node: NodeId): NodeId => tree.nextElementSibling(node);
  const find = firstAlong(next, wholeMatcher(tree, filter));
  return (from, found, wantsFirst) => {
    const walkedParents = new Set<NodeId>();
    for (const origin of from) {
      if (walkedParents.has(tree.parent(origin))) continue;
      walkedParents.add(tree.parent(origin));
      const { length } = found;
      for (let node = find(next(origin)); node !== NONE; node = find(next(node))) {
        take(node, found);
        if (wantsFirst && found.length > length) break;
      }
    }
  };
}

export const WALKS: Readonly<Record<Combinator, (tree: Tree, filter: ElementFilter, collector: Collector) => Search>> =
  {
    ' ': descendants,
    '>': children,
    '+': nextSiblings,
    '~': laterSiblings,
  };
