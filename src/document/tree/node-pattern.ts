import { elementType } from './element-type.js';
import type { Name } from './known-names.js';
import { Head, Namespace, NodeKind, TypeBits } from './layout.js';

/** A test of a node's kind, or of an element's name, that takes one comparison. */
export interface NodePattern {
  readonly mask: number;
  readonly head: number;
}

export function kindPattern(kind: NodeKind): NodePattern {
  return { mask: Head.KindMask, head: kind };
}

/** Elements of this name, in any namespace. */
export function namePattern(name: Name): NodePattern {
  return { mask: ~(TypeBits.NamespaceMask << Head.KindBits), head: elementType(name, Namespace.Html) << Head.KindBits };
}

/** What fits either pattern fits this one, and so may a few other nodes. */
export function coveringPattern(one: NodePattern, other: NodePattern): NodePattern {
  const mask = one.mask & other.mask & ~(one.head ^ other.head);
  return { mask, head: one.head & mask };
}

export const ANY_NODE: NodePattern = { mask: 0, head: 0 };
export const NO_NODE: NodePattern = { mask: 0, head: 1 };
export const ANY_ELEMENT: NodePattern = kindPattern(NodeKind.Element);
export const ANY_TEXT: NodePattern = kindPattern(NodeKind.Text);
