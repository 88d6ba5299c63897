/** Writes a draft's array of nodes. The kernel has its own copy of these, in `html/kernel/assembly/nodes.ts`. */
import type { ElementType } from './element-type.js';
import { Head, NodeField, NodeKind, TextForm } from './layout.js';
import type { AttributeId, NodeId } from './records.js';

export function writeNode(
  nodes: Int32Array,
  node: NodeId,
  head: number,
  parent: NodeId,
  start: number,
  end: number,
): void {
  const at = node << NodeField.StrideBits;
  nodes[at | NodeField.End] = end;
  nodes[at | NodeField.Start] = start;
  nodes[at | NodeField.Parent] = parent;
  nodes[at] = head;
}

/** The element has no children until `writeEnd` says otherwise. */
export function writeElement(
  nodes: Int32Array,
  node: NodeId,
  type: ElementType,
  parent: NodeId,
  first: AttributeId,
): void {
  writeNode(nodes, node, type << Head.KindBits, parent, first, node + 1);
}

export function writeText(
  nodes: Int32Array,
  node: NodeId,
  form: TextForm,
  parent: NodeId,
  start: number,
  end: number,
): void {
  writeNode(nodes, node, (form << Head.KindBits) | NodeKind.Text, parent, start, end);
}

export function writeComment(nodes: Int32Array, node: NodeId, parent: NodeId, start: number, end: number): void {
  writeNode(nodes, node, (TextForm.Raw << Head.KindBits) | NodeKind.Comment, parent, start, end);
}

export function writeEnd(nodes: Int32Array, element: NodeId, end: NodeId): void {
  nodes[(element << NodeField.StrideBits) | NodeField.End] = end;
}
