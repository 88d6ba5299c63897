import { rootOf } from './ancestors.js';
import { Name } from './known-names.js';
import { NONE } from './layout.js';
import { perTree } from './per-tree.js';
import { type NodeId, ROOT } from './records.js';
import type { Tree } from './tree.js';

const idsOf = perTree((tree) => {
  const elements = new Map<string, NodeId>();
  // Backwards, so that the first of several elements with one id is the one that stays.
  for (let node = tree.size - 1; node > ROOT; node--) {
    const id = tree.isElement(node) ? tree.getAttribute(node, Name.Id) : null;
    if (id !== null && id !== '') elements.set(`${rootOf(tree, node)} ${id}`, node);
  }
  return elements;
});

/** The DOM's `getElementById`, in the document or the template that holds `near`. */
export function elementById(tree: Tree, id: string, near: NodeId = ROOT): NodeId {
  return idsOf(tree).get(`${rootOf(tree, near)} ${id}`) ?? NONE;
}
