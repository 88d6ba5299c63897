/** The label of a value: the short text just before it, as in a table's row, a description list or "Price: 5". */
import { readableText } from '../../../document/page/readable-text.js';
import { NodeKind, NONE } from '../../../document/tree/layout.js';
import type { NodeId } from '../../../document/tree/records.js';
import type { Tree } from '../../../document/tree/tree.js';
import { readPageText } from './page-text.js';

const LONGEST_LABEL = 40;
const MOST_LEVELS = 4;
/** "Was $50" is a value of its own, and no label for the price after it. */
const AMOUNT = /\p{Sc} ?\d|\d ?\p{Sc}|\d[.,]\d\d\b/u;

export interface ValueLabel {
  /** Without its colon. */
  readonly text: string;
  readonly colon: string;
  /** The element or the text that has it. */
  readonly node: NodeId;
  /** Its sibling, which is the value or holds it. */
  readonly beside: NodeId;
  /** Any text may come before a value. This one has a colon, is a term, or has its row to itself and the value. */
  readonly isFirm: boolean;
}

export function findLabel(tree: Tree, value: NodeId): ValueLabel | undefined {
  const pageText = readPageText(tree);
  for (
    let beside = value, level = 0;
    beside !== NONE && level < MOST_LEVELS;
    beside = tree.parentElement(beside), level++
  ) {
    let node = tree.previousSibling(beside);
    while (node !== NONE && /^[:：|–-]?$/.test(pageText.slice(node))) node = tree.previousSibling(node);
    if (node === NONE) continue;
    if (pageText.slice(node).length > LONGEST_LABEL) return undefined;
    const whole =
      tree.kind(node) === NodeKind.Text ? tree.data(node).replaceAll(/\s+/g, ' ').trim() : readableText(tree, node);
    const text = whole.replace(/\s*[:：]$/, '');
    const colon = whole.slice(text.length);
    const rest = pageText.slice(tree.parent(node)).length - pageText.slice(node).length - pageText.slice(beside).length;
    const isTerm = tree.isElement(node) && /^(?:dt|th|label)$/.test(tree.tagName(node));
    if (colon === '' && !isTerm && AMOUNT.test(text)) return undefined;
    return /\p{L}/u.test(text) ? { text, colon, node, beside, isFirm: colon !== '' || isTerm || rest <= 1 } : undefined;
  }
  return undefined;
}
