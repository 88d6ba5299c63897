/** Answers an axis by binary search in the list of all the nodes that pass a step's filter. */
import { rootOf } from '../tree/ancestors.js';
import { NONE } from '../tree/layout.js';
import { isAttributeRef, nodeOfRef, type NodeRef } from '../tree/node-ref.js';
import type { NodeId } from '../tree/records.js';
import { allFitting } from '../tree/scanner.js';
import { countBelow, firstWhere } from '../tree/sorted.js';
import type { Tree } from '../tree/tree.js';
import { firstFollowing, WALKS } from './axes.js';
import { type NodeFilter, passes } from './node-tests.js';
import type { Axis } from './syntax.js';

/** The nodes on an axis, nearest first. */
export interface Span {
  readonly length: number;
  readonly at: (index: number) => NodeRef;
}

export type AxisIndex = (from: NodeRef) => Span;

const NO_NODES: readonly NodeId[] = [];

export function spanOf(nodes: readonly NodeRef[]): Span {
  return { length: nodes.length, at: (index) => nodes[index] };
}

export function reversed({ length, at }: Span): Span {
  return { length, at: (index) => at(length - 1 - index) };
}

/** Those of `nodes` from `start` up to `end`. */
function between(nodes: readonly NodeId[], start: NodeRef, end: NodeRef): Span {
  const first = countBelow(nodes, start);
  return { length: countBelow(nodes, end) - first, at: (index) => nodes[first + index] };
}

function familyIndex(tree: Tree, axis: Axis, nodes: readonly NodeId[]): AxisIndex {
  const byParent = new Map<NodeId, NodeId[]>();
  for (const node of nodes) {
    const family = byParent.get(tree.parent(node));
    if (family !== undefined) family.push(node);
    else if (tree.parent(node) !== NONE) byParent.set(tree.parent(node), [node]);
  }
  return (from) => {
    const family = isAttributeRef(from)
      ? NO_NODES
      : (byParent.get(axis === 'child' ? from : tree.parent(from)) ?? NO_NODES);
    return axis === 'preceding-sibling' ? reversed(between(family, 0, from)) : between(family, from + 1, Infinity);
  };
}

function lineageIndex(tree: Tree, axis: Axis, nodes: readonly NodeId[]): AxisIndex {
  const ends = Int32Array.from(nodes, (node) => tree.end(node)).sort();
  /** How many of the nodes hold `ref`: those that start before it, less those that have ended. */
  const depthOf = (ref: NodeRef): number => countBelow(nodes, ref) - countBelow(ends, nodeOfRef(ref) + 1);
  const byDepth: NodeId[][] = [];
  for (const node of nodes) (byDepth[depthOf(node)] ??= []).push(node);
  const holderAt = (depth: number, ref: NodeRef): NodeId => byDepth[depth][countBelow(byDepth[depth], ref) - 1];
  return (from) => {
    const depth = depthOf(from);
    if (axis !== 'preceding') return { length: depth, at: (index) => holderAt(depth - 1 - index, from) };
    const first = countBelow(nodes, rootOf(tree, nodeOfRef(from)));
    const length = countBelow(nodes, from) - first - depth;
    const at = (index: number): NodeId => {
      // Its place in `nodes` is its place among the preceding ones, plus the ancestors that come before it.
      const place = first + length - 1 - index;
      return nodes[place + firstWhere(0, depth, (level) => countBelow(nodes, holderAt(level, from)) - level > place)];
    };
    return { length, at };
  };
}

/** An element's attributes are tested once, however many nodes lead to it. */
function attributeIndex(tree: Tree, filter: NodeFilter): AxisIndex {
  const byElement = new Map<NodeRef, NodeRef[]>();
  return (from) => {
    let found = byElement.get(from);
    if (found === undefined) {
      byElement.set(from, (found = []));
      WALKS.attribute(tree, from, filter, found, Infinity);
    }
    return spanOf(found);
  };
}

/** `candidates` hold all the nodes that pass the filter. */
export function buildAxisIndex(tree: Tree, axis: Axis, filter: NodeFilter, candidates?: readonly NodeId[]): AxisIndex {
  if (axis === 'attribute') return attributeIndex(tree, filter);
  const nodes =
    candidates?.filter((node) => passes(tree, filter, node)) ?? allFitting(tree, filter.pattern, filter.accepts);
  if (axis.startsWith('descendant')) return (from) => between(nodes, nodeOfRef(from) + 1, firstFollowing(tree, from));
  if (axis === 'following') {
    return (from) => between(nodes, firstFollowing(tree, from), tree.end(rootOf(tree, nodeOfRef(from))));
  }
  return axis === 'child' || axis.endsWith('sibling')
    ? familyIndex(tree, axis, nodes)
    : lineageIndex(tree, axis, nodes);
}
