/** Small reads of the tree that the extractors share. */
import type { Name } from '../tree/known-names.js';
import { NONE } from '../tree/layout.js';
import { namePattern } from '../tree/node-pattern.js';
import { outermost } from '../tree/node-ref.js';
import { type NodeId, ROOT } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';

export function childElements(tree: Tree, parent: NodeId): NodeId[] {
  const children: NodeId[] = [];
  for (let child = tree.firstElementChild(parent); child !== NONE; child = tree.nextElementSibling(child))
    children.push(child);
  return children;
}

/** The document's HTML elements called `name`, in order. */
export function htmlElements(tree: Tree, name: Name): NodeId[] {
  const found: NodeId[] = [];
  const [pattern, end] = [namePattern(name), tree.end(ROOT)];
  for (let node = tree.nextFit(ROOT, end, pattern); node < end; node = tree.nextFit(node + 1, end, pattern))
    if (tree.isHtml(node, name)) found.push(node);
  return found;
}

/** The first HTML element called `name` that is one of `nodes` or lies inside one, or `NONE`. */
export function firstWithin(tree: Tree, nodes: readonly NodeId[], name: Name): NodeId {
  for (const outer of outermost(tree, nodes)) {
    const root = tree.interior(outer);
    for (let node = root, end = tree.end(root); node < end; node++) if (tree.isHtml(node, name)) return node;
  }
  return NONE;
}
