import { ROOT } from '../tree/records.js';
import { copySubtrees } from '../tree/subtrees.js';
import type { Tree } from '../tree/tree.js';
import { selectCss } from './select.js';

/** A new tree: a fragment whose children are the outermost elements that `query` matches. */
export function keepOnly(tree: Tree, query: string): Tree {
  let end = 0;
  return copySubtrees(
    tree,
    selectCss(tree, [ROOT], query).filter((node) => node >= end && (end = tree.end(node)) > 0),
  );
}
