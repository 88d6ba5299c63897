import { rootOf } from '../tree/ancestors.js';
import { NONE } from '../tree/layout.js';
import { FEW_NODES } from '../tree/lookup.js';
import { isAttributeRef, nodeOfRef, type NodeRef } from '../tree/node-ref.js';
import type { NodeId } from '../tree/records.js';
import { isMuchQueried } from '../tree/repeats.js';
import { walkingBudget } from '../tree/scanner.js';
import { countBelow } from '../tree/sorted.js';
import type { Tree } from '../tree/tree.js';
import { isReverse } from './analysis.js';
import { firstFollowing, parentOf, type Walk, WALKS } from './axes.js';
import { type AxisIndex, buildAxisIndex, reversed, type Span, spanOf } from './axis-index.js';
import { type NodeFilter, passes } from './node-tests.js';
import type { Axis } from './syntax.js';
import type { NodeSet } from './values.js';

/** More than any axis holds, and still a small integer. */
export const NO_LIMIT: number = 2 ** 30 - 1;

/** Keeps one node of each group. `prefers` says whether a later node replaces the one that is kept. */
function onePerGroup(
  nodes: NodeSet,
  groupOf: (ref: NodeRef) => number,
  prefers: (later: NodeRef, kept: NodeRef) => boolean,
): NodeSet {
  const chosen = new Map<number, NodeRef>();
  for (const ref of nodes) {
    const kept = chosen.get(groupOf(ref));
    if (kept === undefined || prefers(ref, kept)) chosen.set(groupOf(ref), ref);
  }
  return [...chosen.values()];
}

/**
 * Reads the nodes on one axis that pass one filter. It walks the tree until that has cost a few passes over the page,
 * and then builds an index, so that asking from every node of a very deep or very wide page stays near linear.
 */
export class AxisReader {
  readonly isReverse: boolean;
  private readonly includesSelf: boolean;
  private readonly walk: Walk;
  private budget: number;
  private index: AxisIndex | undefined = undefined;
  private candidates: readonly NodeId[] | undefined = undefined;

  constructor(
    private readonly tree: Tree,
    private readonly axis: Axis,
    private readonly filter: NodeFilter,
    /** Gives a list that holds all the nodes that pass. It may build an index, so it is called only where that pays. */
    private lookUp?: () => readonly NodeId[] | undefined,
  ) {
    this.isReverse = isReverse(axis);
    this.includesSelf = axis.endsWith('-or-self');
    this.walk = WALKS[axis];
    this.budget = walkingBudget(tree);
  }

  /** Appends up to `count` nodes, nearest first. `count` is at least 1. */
  read(from: NodeRef, found: NodeRef[], count: number): void {
    const { tree, filter } = this;
    const limit = found.length + count;
    if (this.includesSelf && passes(tree, filter, from) && found.push(from) >= limit) return;
    if (this.index === undefined && (this.lookUp ?? this.candidates) !== undefined && isMuchQueried(tree))
      this.indexCandidates(from);
    if (this.index === undefined) {
      this.budget -= this.walk(tree, from, filter, found, limit);
      if (this.budget < 0) this.index = buildAxisIndex(tree, this.axis, filter, this.candidates);
    } else {
      const { length, at } = this.index(from);
      for (let i = 0; i < length && found.length < limit; i++) found.push(at(i));
    }
  }

  /** The axis, or at least its first `count` nodes. */
  span(from: NodeRef, count: number): Span {
    if (this.index === undefined) {
      const found: NodeRef[] = [];
      this.read(from, found, count);
      return spanOf(found);
    }
    const span = this.index(from);
    if (!this.includesSelf || !passes(this.tree, this.filter, from)) return span;
    return { length: span.length + 1, at: (index) => (index === 0 ? from : span.at(index - 1)) };
  }

  /** What lies on the axis of any of `nodes`, in any order. Where their axes overlap, it is read once. */
  readAll(nodes: NodeSet): NodeRef[] {
    const found: NodeRef[] = [];
    if (nodes.length > FEW_NODES && (this.axis === 'child' || this.axis === 'descendant') && isMuchQueried(this.tree)) {
      const candidates = this.findCandidates();
      if (candidates !== undefined && candidates.length <= FEW_NODES)
        return candidates.filter((node) => this.liesUnder(nodes, node) && passes(this.tree, this.filter, node));
    }
    if (nodes.length > 1 && this.axis.startsWith('ancestor')) this.readAncestors(nodes, found);
    else for (const from of nodes.length > 1 ? this.covering(nodes) : nodes) this.read(from, found, NO_LIMIT);
    return found;
  }

  /** What `readAll` gives, but for the nodes after `last`. */
  readUpTo(nodes: NodeSet, last: NodeRef): NodeRef[] {
    if (nodes.length > 1 && this.axis.startsWith('ancestor')) return this.readAll(nodes).filter((ref) => ref <= last);
    const found: NodeRef[] = [];
    for (const from of this.covering(nodes)) {
      let count = this.isReverse ? NO_LIMIT : 2;
      let span = this.span(from, count);
      while (span.length === count && span.at(count - 1) < last) span = this.span(from, (count *= 2));
      const { length, at } = this.isReverse ? reversed(span) : span;
      for (let index = 0; index < length && at(index) <= last; index++) found.push(at(index));
    }
    return found;
  }

  private findCandidates(): readonly NodeId[] | undefined {
    this.candidates ??= this.lookUp?.();
    this.lookUp = undefined;
    return this.candidates;
  }

  /** Indexes the candidates at once, if they are fewer than the nodes that a walk may pass. */
  private indexCandidates(from: NodeRef): void {
    const { tree, axis } = this;
    const goesDown = axis === 'child' || axis.startsWith('descendant');
    if (!goesDown && !axis.startsWith('following') && !axis.startsWith('preceding')) return;
    const extent = goesDown ? firstFollowing(tree, from) - from : FEW_NODES;
    const candidates = extent >= FEW_NODES ? this.findCandidates() : undefined;
    if (candidates !== undefined && candidates.length < extent)
      this.index = buildAxisIndex(tree, axis, this.filter, candidates);
  }

  /** Whether a node is on the child or descendant axis of any of `nodes`. */
  private liesUnder(nodes: NodeSet, node: NodeId): boolean {
    for (let above = this.tree.parent(node); above !== NONE; above = this.tree.parent(above)) {
      if (nodes[countBelow(nodes, above)] === above) return true;
      if (this.axis === 'child') break;
    }
    return false;
  }

  /** Those of `nodes` whose axes hold all of the others'. */
  private covering(nodes: NodeSet): NodeSet {
    const { tree, axis } = this;
    const root = (ref: NodeRef): number => rootOf(tree, nodeOfRef(ref));
    switch (axis) {
      case 'descendant':
      case 'descendant-or-self': {
        let covered = 0;
        return nodes.filter((ref) => {
          if (isAttributeRef(ref) || ref < covered) return isAttributeRef(ref);
          covered = firstFollowing(tree, ref);
          return true;
        });
      }
      case 'following':
        return onePerGroup(nodes, root, (later, kept) => firstFollowing(tree, later) < firstFollowing(tree, kept));
      case 'preceding':
        return onePerGroup(nodes, root, () => true);
      case 'following-sibling':
      case 'preceding-sibling': {
        const family = (ref: NodeRef): number => (isAttributeRef(ref) ? NONE : parentOf(tree, ref));
        return onePerGroup(nodes, family, () => this.isReverse);
      }
      default:
        return nodes;
    }
  }

  /** An ancestor that lies before the previous node holds that one too, so it has been seen. */
  private readAncestors(nodes: NodeSet, found: NodeRef[]): void {
    const { tree, filter, includesSelf } = this;
    let previous = 0;
    for (const from of nodes) {
      if (includesSelf && passes(tree, filter, from)) found.push(from);
      for (let node = parentOf(tree, from); node >= previous; node = tree.parent(node)) {
        if (passes(tree, filter, node)) found.push(node);
      }
      previous = from;
    }
  }
}
