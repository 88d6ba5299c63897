import { AttributeKey } from '../tree/attribute-key.js';
import { NodeKind } from '../tree/layout.js';
import type { NodeRef } from '../tree/node-ref.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import type { Target } from './syntax.js';

/** What a query's target takes from each match. */
export interface Harvest {
  readonly take: (match: NodeId, found: NodeRef[]) => void;
  /** It takes from the match's descendants too, so they need no visit of their own. */
  readonly takesSubtree: boolean;
}

export const ELEMENTS: Harvest = { take: (match, found) => void found.push(match), takesSubtree: false };

export function bindHarvest(tree: Tree, target: Target, takesSubtree: boolean): Harvest {
  if (target.kind === 'element') return ELEMENTS;
  if (target.kind === 'attribute') {
    const key = new AttributeKey(tree, target.name);
    const take = (match: NodeId, found: NodeRef[]): void => {
      const end = takesSubtree ? tree.end(match) : match + 1;
      for (let node = match; node < end; node++) if (tree.isElement(node)) key.collect(node, found);
    };
    return { take, takesSubtree };
  }
  const take = (match: NodeId, found: NodeRef[]): void => {
    const end = tree.end(match);
    for (let node = takesSubtree ? match : match + 1; node < end; node = takesSubtree ? node + 1 : tree.end(node)) {
      if (tree.kind(node) === NodeKind.Text) found.push(node);
    }
  };
  return { take, takesSubtree };
}
