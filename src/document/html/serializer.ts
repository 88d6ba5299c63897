/** HTML: "serializing HTML fragments". */
import { Escaping, VERBATIM } from '../tree/escaping.js';
import { Name } from '../tree/known-names.js';
import { NodeKind } from '../tree/layout.js';
import { MarkupWriter } from '../tree/markup-writer.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { RAW_TEXT, VOID } from './element-sets.js';

const ESCAPES = { '&': '&amp;', '\u00a0': '&nbsp;', '<': '&lt;', '>': '&gt;' };
const IN_TEXT = new Escaping(ESCAPES);
const IN_ATTRIBUTES = new Escaping({ ...ESCAPES, '"': '&quot;' });

function holdsRawText(tree: Tree, parent: NodeId): boolean {
  if (!tree.isElement(parent)) return false;
  return RAW_TEXT.has(tree.type(parent)) || (tree.facts.scripting && tree.isHtml(parent, Name.Noscript));
}

function writeLeaf(writer: MarkupWriter, tree: Tree, node: NodeId): void {
  const kind = tree.kind(node);
  if (kind === NodeKind.Text) {
    writer.data(node, holdsRawText(tree, tree.parent(node)) ? VERBATIM : IN_TEXT);
  } else if (kind === NodeKind.Comment) {
    writer.literal('<!--');
    writer.data(node, VERBATIM);
    writer.literal('-->');
  } else if (kind === NodeKind.Doctype) {
    writer.literal(`<!DOCTYPE ${tree.facts.doctype?.name ?? ''}>`);
  }
}

/** The node whose children are written inside `node`. */
function contentOf(tree: Tree, node: NodeId): NodeId {
  return tree.isHtml(node, Name.Template) ? tree.templateContent(node) : node;
}

/** Writes the siblings whose ids run from `first` up to `end`. */
function serializeRange(tree: Tree, first: NodeId, end: NodeId): string {
  const writer = new MarkupWriter(tree);
  // For each open element: the element, and the end of the range that it lies in.
  const open: NodeId[] = [];
  const outerEnds: NodeId[] = [];
  for (let node = first, rangeEnd = end; ;) {
    if (node === rangeEnd) {
      const element = open.pop();
      if (element === undefined) return writer.finish();
      writer.endTag(element);
      node = tree.end(element);
      rangeEnd = outerEnds[open.length];
    } else if (!tree.isElement(node)) {
      writeLeaf(writer, tree, node++);
    } else if (VOID.has(tree.type(node))) {
      writer.startTag(node++, IN_ATTRIBUTES);
    } else {
      writer.startTag(node, IN_ATTRIBUTES);
      outerEnds[open.length] = rangeEnd;
      open.push(node);
      const content = contentOf(tree, node);
      node = content + 1;
      rangeEnd = tree.end(content);
    }
  }
}

export function outerHtml(tree: Tree, node: NodeId): string {
  return serializeRange(tree, node, tree.end(node));
}

export function innerHtml(tree: Tree, node: NodeId): string {
  const content = contentOf(tree, node);
  return serializeRange(tree, content + 1, tree.end(content));
}
