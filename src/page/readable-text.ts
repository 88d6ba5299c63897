import { words } from '../model/ascii.js';
import { Name } from '../tree/known-names.js';
import { NodeKind } from '../tree/layout.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';

function isCode(tree: Tree, node: NodeId): boolean {
  return tree.isElement(node) && (tree.nameId(node) === Name.Script || tree.nameId(node) === Name.Style);
}

export function collapseWhitespace(text: string): string {
  return words(text).join(' ');
}

/** The text under `root` with white space collapsed, leaving out the scripts and styles below it. */
export function readableText(tree: Tree, root: NodeId): string {
  let text = '';
  for (
    let node = root, end = tree.end(root);
    node < end;
    node = node > root && isCode(tree, node) ? tree.end(node) : node + 1
  ) {
    if (tree.kind(node) === NodeKind.Text) text += tree.data(node);
  }
  return collapseWhitespace(text);
}
