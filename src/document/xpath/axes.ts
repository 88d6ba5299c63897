/** Walks along the axes. The two that end in `-or-self` are walked without the node itself. */
import { nearestWhere, rootOf } from '../tree/ancestors.js';
import { NONE } from '../tree/layout.js';
import { ANY_NODE } from '../tree/node-pattern.js';
import { attributeRef, isAttributeRef, nodeOfRef, type NodeRef, stringValue } from '../tree/node-ref.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { declaredPrefix } from '../xml/names.js';
import { type NodeFilter, passes } from './node-tests.js';
import type { Axis } from './syntax.js';

/** Appends what passes, nearest first, until `found` is `limit` long. Gives how many nodes it looked at. */
export type Walk = (tree: Tree, from: NodeRef, filter: NodeFilter, found: NodeRef[], limit: number) => number;

export function parentOf(tree: Tree, ref: NodeRef): NodeId {
  return isAttributeRef(ref) ? nodeOfRef(ref) : tree.parent(nodeOfRef(ref));
}

/** The first node that is neither before `ref` nor inside it. An element's children follow its attributes. */
export function firstFollowing(tree: Tree, ref: NodeRef): NodeId {
  return isAttributeRef(ref) ? nodeOfRef(ref) + 1 : tree.end(nodeOfRef(ref));
}

function scan(tree: Tree, start: NodeId, end: NodeId, filter: NodeFilter, found: NodeRef[], limit: number): number {
  const { pattern, accepts } = filter;
  let node = tree.nextFit(start, end, pattern);
  for (; node < end; node = tree.nextFit(node + 1, end, pattern)) if (accepts(node) && found.push(node) >= limit) break;
  return node - start;
}

function siblings(tree: Tree, start: NodeId, end: NodeId, filter: NodeFilter, found: NodeRef[], limit: number): number {
  const { pattern, accepts } = filter;
  let visited = 0;
  for (let node = start; node < end; node = tree.end(node), visited++) {
    if (tree.fits(node, pattern) && accepts(node) && found.push(node) >= limit) break;
  }
  return visited;
}

const descendant: Walk = (tree, from, filter, found, limit) =>
  scan(tree, nodeOfRef(from) + 1, firstFollowing(tree, from), filter, found, limit);

const ancestor: Walk = (tree, from, { pattern, accepts }, found, limit) => {
  let visited = 0;
  for (let node = parentOf(tree, from); node !== NONE; node = tree.parent(node), visited++) {
    if (tree.fits(node, pattern) && accepts(node) && found.push(node) >= limit) break;
  }
  return visited;
};

const preceding: Walk = (tree, from, { pattern, accepts }, found, limit) => {
  const start = nodeOfRef(from);
  let node = start - 1;
  for (const root = rootOf(tree, start); node > root; node--) {
    if (tree.fits(node, pattern) && tree.end(node) <= start && accepts(node) && found.push(node) >= limit) break;
  }
  return start - node;
};

const precedingSibling: Walk = (tree, from, { pattern, accepts }, found, limit) => {
  const parent = parentOf(tree, from);
  if (parent === NONE || isAttributeRef(from)) return 0;
  let visited = 0;
  // The node before a sibling is the last descendant of the one before that, so each step climbs from there.
  for (let node = nodeOfRef(from) - 1; node > parent; node--, visited++) {
    for (; tree.parent(node) !== parent; visited++) node = tree.parent(node);
    if (tree.fits(node, pattern) && accepts(node) && found.push(node) >= limit) break;
  }
  return visited;
};

const attribute: Walk = (tree, from, { pattern, accepts, key }, found, limit) => {
  const element = nodeOfRef(from);
  if (pattern !== ANY_NODE || element !== from || !tree.isElement(element)) return 0;
  if (key === null) {
    let visited = 0;
    for (let at = tree.firstAttribute(element); at !== NONE; at = tree.nextAttribute(at), visited++) {
      const ref = attributeRef(tree, element, at);
      if (accepts(ref) && found.push(ref) >= limit) break;
    }
    return visited;
  }
  const { length } = found;
  key.collect(element, found);
  for (let i = found.length - 1; i >= length; i--) if (!accepts(found[i])) found.splice(i, 1);
  if (found.length > limit) found.pop();
  return 0;
};

function declarationsOn(tree: Tree, node: NodeId): [prefix: string, NodeRef][] {
  const declarations: [string, NodeRef][] = [];
  for (let at = tree.isElement(node) ? tree.firstAttribute(node) : NONE; at !== NONE; at = tree.nextAttribute(at)) {
    const prefix = declaredPrefix(tree.attributeName(node, at));
    if (prefix !== null) declarations.push([prefix, attributeRef(tree, node, at)]);
  }
  return declarations;
}

const nearestDeclaring = nearestWhere((tree, node) => declarationsOn(tree, node).length > 0);

/** The declarations in force stand for an XML element's namespace nodes. As in browsers, HTML has none. */
const namespace: Walk = (tree, from, filter, found, limit) => {
  if (!tree.isXml || isAttributeRef(from) || !tree.isElement(from)) return 0;
  const inForce = new Map<string, NodeRef>();
  for (let node = nearestDeclaring(tree, from); node !== NONE; node = nearestDeclaring(tree, tree.parent(node))) {
    for (const [prefix, ref] of declarationsOn(tree, node)) if (!inForce.has(prefix)) inForce.set(prefix, ref);
  }
  for (const ref of [...inForce.values()].sort((a, b) => a - b)) {
    if (stringValue(tree, ref) !== '' && passes(tree, filter, ref) && found.push(ref) >= limit) break;
  }
  return 0;
};

export const WALKS: Readonly<Record<Axis, Walk>> = {
  ancestor,
  'ancestor-or-self': ancestor,
  attribute,
  child: (tree, from, filter, found, limit) =>
    siblings(tree, nodeOfRef(from) + 1, firstFollowing(tree, from), filter, found, limit),
  descendant,
  'descendant-or-self': descendant,
  following: (tree, from, filter, found, limit) =>
    scan(tree, firstFollowing(tree, from), tree.end(rootOf(tree, nodeOfRef(from))), filter, found, limit),
  'following-sibling'(tree, from, filter, found, limit) {
    const parent = parentOf(tree, from);
    if (parent === NONE || isAttributeRef(from)) return 0;
    return siblings(tree, firstFollowing(tree, from), tree.end(parent), filter, found, limit);
  },
  namespace,
  parent(tree, from, filter, found) {
    const parent = parentOf(tree, from);
    if (parent !== NONE && passes(tree, filter, parent)) found.push(parent);
    return 0;
  },
  preceding,
  'preceding-sibling': precedingSibling,
  self(tree, from, filter, found) {
    if (passes(tree, filter, from)) found.push(from);
    return 0;
  },
};
