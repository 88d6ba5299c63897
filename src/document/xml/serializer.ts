/** Writes XML that parses back to the same tree. CDATA is written as escaped text. */
import { NodeKind, NONE } from '../tree/layout.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';

const NAMED_ESCAPES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const ESCAPED_IN_TEXT = /[&<>\r]/g;
const ESCAPED_IN_ATTRIBUTES = /[&<>"\t\n\r]/g;

function escapeChar(char: string): string {
  return NAMED_ESCAPES[char] ?? `&#${char.charCodeAt(0)};`;
}

function startTag(tree: Tree, element: NodeId): string {
  let tag = `<${tree.tagName(element)}`;
  for (let at = tree.firstAttribute(element); at !== NONE; at = tree.nextAttribute(at)) {
    tag += ` ${tree.attributeName(element, at)}="${tree.attributeValue(at).replace(ESCAPED_IN_ATTRIBUTES, escapeChar)}"`;
  }
  return tag + (tree.firstChild(element) === NONE ? '/>' : '>');
}

function leaf(tree: Tree, node: NodeId): string {
  if (tree.kind(node) === NodeKind.Text) return tree.data(node).replace(ESCAPED_IN_TEXT, escapeChar);
  if (tree.kind(node) !== NodeKind.Comment) return '';
  return tree.isInstruction(node) ? `<?${tree.data(node)}?>` : `<!--${tree.data(node)}-->`;
}

function serializeRange(tree: Tree, first: NodeId, end: NodeId): string {
  let xml = '';
  for (let node = first; node < end; node++) {
    xml += tree.isElement(node) ? startTag(tree, node) : leaf(tree, node);
    for (let open = tree.parent(node); open >= first && tree.end(open) === node + 1; open = tree.parent(open)) {
      if (tree.isElement(open)) xml += `</${tree.tagName(open)}>`;
    }
  }
  return xml;
}

export function outerXml(tree: Tree, node: NodeId): string {
  return serializeRange(tree, node, tree.end(node));
}

export function innerXml(tree: Tree, node: NodeId): string {
  return serializeRange(tree, node + 1, tree.end(node));
}
