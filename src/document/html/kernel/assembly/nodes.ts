/** Adds nodes as `tree/layout.ts` lays them out. Ranges are given as offsets in the kernel's memory. */
import { Head, Namespace, NodeField, NodeKind, TextForm, TypeBits } from '../../../tree/layout';
import { Register } from '../layout';
import { inPage, read, write } from './registers';

function placeOf(node: i32): usize {
  return usize(read(Register.NodeBase) + (node << (NodeField.StrideBits + 2)));
}

function writeNode(node: i32, head: i32, parent: i32, start: i32, end: i32): void {
  const at = placeOf(node);
  store<i32>(at, head, NodeField.Head * 4);
  store<i32>(at, parent, NodeField.Parent * 4);
  store<i32>(at, start, NodeField.Start * 4);
  store<i32>(at, end, NodeField.End * 4);
}

/** The element has no children until `endElement` says otherwise. */
export function addElement(parent: i32, name: i32, namespace: Namespace, firstAttribute: i32): i32 {
  const node = read(Register.NodeCount);
  writeNode(node, ((name << TypeBits.NameShift) | namespace) << Head.KindBits, parent, firstAttribute, node + 1);
  write(Register.NodeCount, node + 1);
  return node;
}

export function endElement(element: i32): void {
  store<i32>(placeOf(element), read(Register.NodeCount), NodeField.End * 4);
}

/** Whether a text is empty is a coin toss, so its node is always written, and kept without a branch. */
export function addText(parent: i32, start: usize, end: usize, form: TextForm): void {
  const node = read(Register.NodeCount);
  writeNode(node, (form << Head.KindBits) | NodeKind.Text, parent, inPage(start), inPage(end));
  write(Register.NodeCount, node + i32(start !== end));
}

export function addComment(parent: i32, start: usize, end: usize): void {
  const node = read(Register.NodeCount);
  writeNode(node, (TextForm.Raw << Head.KindBits) | NodeKind.Comment, parent, inPage(start), inPage(end));
  write(Register.NodeCount, node + 1);
}

export function nameOf(element: i32): i32 {
  return load<i32>(placeOf(element), NodeField.Head * 4) >> (Head.KindBits + TypeBits.NameShift);
}
