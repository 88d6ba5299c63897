import { AttributeKey } from '../tree/attribute-key.js';
import { NodeKind } from '../tree/layout.js';
import { ANY_ELEMENT, ANY_TEXT } from '../tree/node-pattern.js';
import type { NodeRef } from '../tree/node-ref.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import type { Target } from './syntax.js';

/** Appends what a query's target takes from one match. */
export type Harvest = (match: NodeId, found: NodeRef[]) => void;

export const takeElement: Harvest = (match, found) => {
  found.push(match);
};

/** Takes from the match itself, or with `takesSubtree` from all that it holds as well. */
export function bindHarvest(tree: Tree, target: Target, takesSubtree: boolean): Harvest {
  if (target.kind === 'attribute') {
    const key = new AttributeKey(tree, target.name);
    return (match, found) => {
      const end = takesSubtree ? tree.end(match) : match + 1;
      for (let node = match; node < end; node++) if (tree.fits(node, ANY_ELEMENT)) key.collect(node, found);
    };
  }
  if (target.kind === 'element') return takeElement;
  if (takesSubtree) {
    return (match, found) => {
      for (let node = match, end = tree.end(match); node < end; node++) if (tree.fits(node, ANY_TEXT)) found.push(node);
    };
  }
  return (match, found) => {
    for (let child = match + 1, end = tree.end(match); child < end; child = tree.end(child)) {
      if (tree.kind(child) === NodeKind.Text) found.push(child);
    }
  };
}
