/** HTML: "serializing HTML fragments". */
import { Name } from '../tree/known-names.js';
import { NodeKind, NONE } from '../tree/layout.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { RAW_TEXT, VOID } from './element-sets.js';

const ESCAPES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '\u00a0': '&nbsp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
};
const ESCAPED_IN_TEXT = /[&\u00a0<>]/g;
const ESCAPED_IN_ATTRIBUTES = /[&\u00a0<>"]/g;

function escapeChar(char: string): string {
  return ESCAPES[char];
}

function startTag(tree: Tree, element: NodeId): string {
  let tag = `<${tree.tagName(element)}`;
  for (let attribute = tree.firstAttribute(element); attribute !== NONE; attribute = tree.nextAttribute(attribute)) {
    const value = tree.attributeValue(attribute).replace(ESCAPED_IN_ATTRIBUTES, escapeChar);
    tag += ` ${tree.attributeName(element, attribute)}="${value}"`;
  }
  return `${tag}>`;
}

function holdsRawText(tree: Tree, parent: NodeId): boolean {
  if (!tree.isElement(parent)) return false;
  return RAW_TEXT.has(tree.type(parent)) || (tree.facts.scripting && tree.isHtml(parent, Name.Noscript));
}

function leaf(tree: Tree, node: NodeId): string {
  switch (tree.kind(node)) {
    case NodeKind.Text:
      return holdsRawText(tree, tree.parent(node))
        ? tree.data(node)
        : tree.data(node).replace(ESCAPED_IN_TEXT, escapeChar);
    case NodeKind.Comment:
      return `<!--${tree.data(node)}-->`;
    case NodeKind.Doctype:
      return `<!DOCTYPE ${tree.facts.doctype?.name ?? ''}>`;
    default:
      return '';
  }
}

/** The node whose children are written inside `node`. */
function contentOf(tree: Tree, node: NodeId): NodeId {
  return tree.isHtml(node, Name.Template) ? tree.templateContent(node) : node;
}

/** Writes the siblings whose ids run from `first` up to `end`. */
function serializeRange(tree: Tree, first: NodeId, end: NodeId): string {
  let html = '';
  // For each open element: the element, and the end of the range that it lies in.
  const open: NodeId[] = [];
  const outerEnds: NodeId[] = [];
  for (let node = first, rangeEnd = end; ;) {
    if (node === rangeEnd) {
      const element = open.pop();
      if (element === undefined) return html;
      html += `</${tree.tagName(element)}>`;
      node = tree.end(element);
      rangeEnd = outerEnds[open.length];
    } else if (!tree.isElement(node)) {
      html += leaf(tree, node++);
    } else if (VOID.has(tree.type(node))) {
      html += startTag(tree, node++);
    } else {
      html += startTag(tree, node);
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
