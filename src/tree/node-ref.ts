import type { AttributeId, NodeId } from './records.js';
import type { Tree } from './tree.js';

/**
 * A node or an attribute, as queries give them. An attribute is its element's id plus a fraction, so that numeric
 * order is document order for both. A double has room for the largest id and the most attributes that a page can have.
 */
export type NodeRef = number;

const ATTRIBUTE_SLOTS = 2 ** 24;

export function attributeRef(tree: Tree, element: NodeId, attribute: AttributeId): NodeRef {
  return element + (attribute - tree.firstAttribute(element) + 1) / ATTRIBUTE_SLOTS;
}

export function isAttributeRef(ref: NodeRef): boolean {
  return !Number.isInteger(ref);
}

/** The node itself, or an attribute's element. */
export function nodeOfRef(ref: NodeRef): NodeId {
  return ref | 0;
}

export function attributeOfRef(tree: Tree, ref: NodeRef): AttributeId {
  const element = nodeOfRef(ref);
  return (tree.firstAttribute(element) + (ref - element) * ATTRIBUTE_SLOTS - 1) | 0;
}

/** XPath's string-value. */
export function stringValue(tree: Tree, ref: NodeRef): string {
  return isAttributeRef(ref) ? tree.attributeValue(attributeOfRef(tree, ref)) : tree.textContent(nodeOfRef(ref));
}

/** Puts `refs` in document order without repeats. It may give the same array. */
export function inDocumentOrder(refs: NodeRef[]): NodeRef[] {
  if (refs.every((ref, index) => index === 0 || refs[index - 1] < ref)) return refs;
  const unique: NodeRef[] = [];
  for (const ref of Float64Array.from(refs).toSorted()) if (ref !== unique.at(-1)) unique.push(ref);
  return unique;
}
