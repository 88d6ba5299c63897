import { NodeKind, NONE } from '../tree/layout.js';
import { attributeRef, isAttributeRef, nodeOfRef, type NodeRef } from '../tree/node-ref.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import type { Axis } from './syntax.js';

/** Visits an axis, nearest node first. */
type Walk = (tree: Tree, from: NodeRef, visit: (ref: NodeRef) => void) => void;

function parentOf(tree: Tree, ref: NodeRef): NodeId {
  return isAttributeRef(ref) ? nodeOfRef(ref) : tree.parent(ref);
}

export function rootOf(tree: Tree, ref: NodeRef): NodeId {
  let root = nodeOfRef(ref);
  while (tree.parent(root) !== NONE) root = tree.parent(root);
  return root;
}

function chain(first: (tree: Tree, node: NodeId) => NodeId, next: (tree: Tree, node: NodeId) => NodeId): Walk {
  return (tree, from, visit) => {
    if (isAttributeRef(from)) return;
    for (let node = first(tree, from); node !== NONE; node = next(tree, node)) visit(node);
  };
}

function orSelf(walk: Walk): Walk {
  return (tree, from, visit) => {
    visit(from);
    walk(tree, from, visit);
  };
}

const nextSibling = (tree: Tree, node: NodeId): NodeId => tree.nextSibling(node);
const previousSibling = (tree: Tree, node: NodeId): NodeId => tree.previousSibling(node);

const ancestor: Walk = (tree, from, visit) => {
  for (let node = parentOf(tree, from); node !== NONE; node = tree.parent(node)) visit(node);
};

const descendant: Walk = (tree, from, visit) => {
  if (!isAttributeRef(from)) for (let node = from + 1, end = tree.end(from); node < end; node++) visit(node);
};

export const WALKS: Readonly<Record<Axis, Walk>> = {
  ancestor,
  'ancestor-or-self': orSelf(ancestor),
  attribute(tree, from, visit) {
    if (isAttributeRef(from) || tree.kind(from) !== NodeKind.Element) return;
    for (let at = tree.firstAttribute(from); at !== NONE; at = tree.nextAttribute(at))
      visit(attributeRef(tree, from, at));
  },
  child: chain((tree, node) => tree.firstChild(node), nextSibling),
  descendant,
  'descendant-or-self': orSelf(descendant),
  following(tree, from, visit) {
    const end = tree.end(rootOf(tree, from));
    for (let node = isAttributeRef(from) ? nodeOfRef(from) + 1 : tree.end(from); node < end; node++) visit(node);
  },
  'following-sibling': chain(nextSibling, nextSibling),
  // Browsers give HTML documents no namespace nodes.
  namespace() {},
  parent(tree, from, visit) {
    if (parentOf(tree, from) !== NONE) visit(parentOf(tree, from));
  },
  preceding(tree, from, visit) {
    const start = nodeOfRef(from);
    for (let node = start - 1, root = rootOf(tree, from); node > root; node--) if (tree.end(node) <= start) visit(node);
  },
  'preceding-sibling': chain(previousSibling, previousSibling),
  self: (_tree, from, visit) => visit(from),
};
