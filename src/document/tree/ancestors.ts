/** Searches up the tree that stay linear when they are asked of every node of a very deep page. */
import type { Name } from './known-names.js';
import { NONE } from './layout.js';
import { perTree } from './per-tree.js';
import { type NodeId, ROOT } from './records.js';
import type { Tree } from './tree.js';

/** For each node, the nearest of itself and its ancestors that `isWanted`, or `NONE`. */
export function nearestTable(tree: Tree, isWanted: (node: NodeId) => boolean): Int32Array {
  const table = new Int32Array(tree.size);
  for (let node = 0; node < table.length; node++) {
    const parent = tree.parent(node);
    table[node] = isWanted(node) ? node : parent === NONE ? NONE : table[parent];
  }
  return table;
}

/** Makes a search for the nearest of a node and its ancestors that `isWanted`. From `NONE` it finds `NONE`. */
export function nearestWhere(isWanted: (tree: Tree, node: NodeId) => boolean): (tree: Tree, node: NodeId) => NodeId {
  const tableOf = perTree((tree) => nearestTable(tree, (node) => isWanted(tree, node)));
  return (tree, node) => (node === NONE ? NONE : tableOf(tree)[node]);
}

const searchesByName = new Map<Name, (tree: Tree, node: NodeId) => NodeId>();

export function nearestHtmlAncestor(tree: Tree, node: NodeId, name: Name): NodeId {
  let search = searchesByName.get(name);
  if (search === undefined) searchesByName.set(name, (search = nearestWhere(isHtmlNamed(name))));
  return search(tree, tree.parent(node));
}

function isHtmlNamed(name: Name): (tree: Tree, node: NodeId) => boolean {
  return (tree, node) => tree.isHtml(node, name);
}

const nearestRoot = nearestWhere((tree, node) => tree.parent(node) === NONE);

/** The document, or the content of the template that `node` lies in. */
export function rootOf(tree: Tree, node: NodeId): NodeId {
  return node < tree.end(ROOT) ? ROOT : nearestRoot(tree, node);
}
