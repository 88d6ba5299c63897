import { AttributeField, Head, NodeField, NodeKind, NONE } from './layout.js';
import { type AttributeId, type NodeId, ROOT, type TextPiece } from './records.js';
import { translated } from './renumbering.js';
import { JOINED_HEAD } from './text-pieces.js';
import { Tree } from './tree.js';

/** The given elements, then the content of every template in them, however deeply templates nest. */
function withTemplateContents(tree: Tree, elements: readonly NodeId[]): NodeId[] {
  const tops = [...elements];
  if (tree.size === tree.end(ROOT)) return tops;
  for (const top of tops) {
    for (let node = top, end = tree.end(top); node < end; node++) {
      if (tree.templateContent(node) !== NONE) tops.push(tree.templateContent(node));
    }
  }
  return tops;
}

/** Copies the runs of attributes that `nodes` point to, and points them at the copies. Shared runs stay shared. */
function copyAttributes(tree: Tree, nodes: Int32Array): Int32Array {
  const { attributes } = tree.parts;
  const copies = new Int32Array(attributes.length);
  // By a run's first attribute: one more than where its copy starts.
  const moved = new Int32Array(attributes.length / AttributeField.Stride);
  let length = 0;
  for (let at = 0; at < nodes.length; at += NodeField.Stride) {
    const first: AttributeId = nodes[at + NodeField.Start];
    if ((nodes[at + NodeField.Head] & Head.KindMask) !== NodeKind.Element || first === NONE) continue;
    if (moved[first] === 0) {
      moved[first] = length / AttributeField.Stride + 1;
      for (let attribute = first; attribute !== NONE; attribute = tree.nextAttribute(attribute)) {
        for (let field = 0; field < AttributeField.Stride; field++) {
          copies[length++] = attributes[attribute * AttributeField.Stride + field];
        }
      }
    }
    nodes[at + NodeField.Start] = moved[first] - 1;
  }
  return copies.slice(0, length);
}

/** A fragment of copies of `elements`, which are in document order and don't nest. It shares no array with `tree`. */
export function copySubtrees(tree: Tree, elements: readonly NodeId[]): Tree {
  const { parts } = tree;
  const tops = withTemplateContents(tree, elements);
  const sizeOf = (roots: readonly NodeId[]): number => roots.reduce((size, top) => size + tree.end(top) - top, 1);
  const nodes = new Int32Array(sizeOf(tops) * NodeField.Stride);
  const newIds = new Int32Array(tree.size);
  const joinedTexts: TextPiece[][] = [];
  nodes[NodeField.Head] = NodeKind.Fragment;
  nodes[NodeField.Parent] = nodes[NodeField.Start] = NONE;
  nodes[NodeField.End] = sizeOf(elements);
  let size = 1;
  for (const top of tops) {
    const shift = size - top;
    const topParent = tree.isElement(top) ? ROOT : NONE;
    for (let node = top, end = tree.end(top); node < end; node++) {
      const from = node * NodeField.Stride;
      const to = size * NodeField.Stride;
      const head = parts.nodes[from + NodeField.Head];
      const start = parts.nodes[from + NodeField.Start];
      nodes[to + NodeField.Head] = head;
      nodes[to + NodeField.Parent] = node === top ? topParent : tree.parent(node) + shift;
      nodes[to + NodeField.Start] = head === JOINED_HEAD ? joinedTexts.push(parts.joinedTexts[start]) - 1 : start;
      nodes[to + NodeField.End] =
        parts.nodes[from + NodeField.End] + (tree.kind(node) <= NodeKind.Fragment ? shift : 0);
      newIds[node] = size++;
    }
  }
  const sideLinks = {
    templateContents: translated(parts.sideLinks.templateContents, newIds),
    parsedForms: translated(parts.sideLinks.parsedForms, newIds),
  };
  return new Tree({ ...parts, nodes, attributes: copyAttributes(tree, nodes), joinedTexts, sideLinks });
}
