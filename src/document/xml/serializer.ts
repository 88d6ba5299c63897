/** Writes XML that parses back to the same tree. CDATA is written as escaped text. */
import { Escaping, VERBATIM } from '../tree/escaping.js';
import { NodeKind, NONE } from '../tree/layout.js';
import { MarkupWriter } from '../tree/markup-writer.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';

const ESCAPES = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '\r': '&#13;' };
const IN_TEXT = new Escaping(ESCAPES);
const IN_ATTRIBUTES = new Escaping({ ...ESCAPES, '"': '&quot;', '\t': '&#9;', '\n': '&#10;' });

function writeLeaf(writer: MarkupWriter, tree: Tree, node: NodeId): void {
  if (tree.kind(node) === NodeKind.Text) writer.data(node, IN_TEXT);
  if (tree.kind(node) !== NodeKind.Comment) return;
  writer.literal(tree.isInstruction(node) ? '<?' : '<!--');
  writer.data(node, VERBATIM);
  writer.literal(tree.isInstruction(node) ? '?>' : '-->');
}

function serializeRange(tree: Tree, first: NodeId, end: NodeId): string {
  const writer = new MarkupWriter(tree);
  for (let node = first; node < end; node++) {
    if (tree.isElement(node)) writer.startTag(node, IN_ATTRIBUTES, tree.firstChild(node) === NONE);
    else writeLeaf(writer, tree, node);
    for (let open = tree.parent(node); open >= first && tree.end(open) === node + 1; open = tree.parent(open)) {
      if (tree.isElement(open)) writer.endTag(open);
    }
  }
  return writer.finish();
}

export function outerXml(tree: Tree, node: NodeId): string {
  return serializeRange(tree, node, tree.end(node));
}

export function innerXml(tree: Tree, node: NodeId): string {
  return serializeRange(tree, node + 1, tree.end(node));
}
