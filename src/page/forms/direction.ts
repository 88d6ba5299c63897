/** HTML: "directionality", which a control with `dirname` submits. */
import { nearestWhere } from '../../tree/ancestors.js';
import { NodeKind, NONE } from '../../tree/layout.js';
import { perTree } from '../../tree/per-tree.js';
import type { NodeId } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';
import { attributeOf } from '../elements.js';

const LETTER = /\p{L}/u;
/** The blocks that Unicode keeps for scripts written from right to left. */
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

function declaredDirection(tree: Tree, node: NodeId): string | undefined {
  const direction = tree.isElement(node) ? attributeOf(tree, node, 'dir')?.toLowerCase() : undefined;
  return direction === 'ltr' || direction === 'rtl' || direction === 'auto' ? direction : undefined;
}

const nearestDeclaring = nearestWhere((tree, node) => declaredDirection(tree, node) !== undefined);

/** For each node, the first text from there on that has a letter. */
const nextLetteredOf = perTree((tree) => {
  const next = new Int32Array(tree.size + 1).fill(tree.size);
  for (let node = tree.size - 1; node >= 0; node--) {
    next[node] = tree.kind(node) === NodeKind.Text && LETTER.test(tree.data(node)) ? node : next[node + 1];
  }
  return next;
});

function firstWordsOf(tree: Tree, element: NodeId): string {
  const text = nextLetteredOf(tree)[element];
  return text < tree.end(element) ? tree.data(text) : '';
}

export function directionOf(tree: Tree, control: NodeId, value: string): string {
  const declaring = nearestDeclaring(tree, control);
  const direction = declaring === NONE ? undefined : declaredDirection(tree, declaring);
  if (direction !== 'auto') return direction ?? 'ltr';
  const firstLetter = LETTER.exec(declaring === control ? value : firstWordsOf(tree, declaring))?.[0] ?? '';
  return RIGHT_TO_LEFT.test(firstLetter) ? 'rtl' : 'ltr';
}
