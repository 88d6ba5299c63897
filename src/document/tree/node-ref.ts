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
  return (ref | 0) !== ref;
}

export function isElementRef(tree: Tree, ref: NodeRef): boolean {
  return !isAttributeRef(ref) && tree.isElement(nodeOfRef(ref));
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

function isAscending(refs: readonly NodeRef[]): boolean {
  for (let i = 1; i < refs.length; i++) if (refs[i - 1] >= refs[i]) return false;
  return true;
}

/** Puts `refs` in document order without repeats. It may give the same array. */
export function inDocumentOrder(refs: NodeRef[]): NodeRef[] {
  if (isAscending(refs)) return refs;
  const sorted = (refs.some(isAttributeRef) ? new Float64Array(refs) : new Int32Array(refs)).sort();
  const unique: NodeRef[] = [];
  for (let i = 0; i < sorted.length; i++) if (i === 0 || sorted[i] !== sorted[i - 1]) unique.push(sorted[i]);
  return unique;
}

/** Those of `nodes`, which are in document order, that lie inside none of the others. */
export function outermost(tree: Tree, nodes: readonly NodeId[]): NodeId[] {
  let covered = 0;
  return nodes.filter((node) => {
    if (node < covered) return false;
    covered = tree.end(node);
    return true;
  });
}
