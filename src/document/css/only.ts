import { outermost } from '../tree/node-ref.js';
import { ROOT } from '../tree/records.js';
import { copySubtrees } from '../tree/subtrees.js';
import type { Tree } from '../tree/tree.js';
import { checkGivesElements, selectCss } from './select.js';

/** A new tree: a fragment whose children are the outermost elements that `query` matches. */
export function keepOnly(tree: Tree, query: string): Tree {
  checkGivesElements(tree, query);
  return copySubtrees(tree, outermost(tree, selectCss(tree, [ROOT], query)));
}
