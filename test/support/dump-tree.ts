import { NodeKind, NONE } from '../../src/document/tree/layout.js';
import type { Tree } from '../../src/document/tree/tree.js';

const PREFIXES = ['', 'svg ', 'math '];

function attributeLines(tree: Tree, element: number) {
  const pairs = [];
  for (let attribute = tree.firstAttribute(element); attribute !== NONE; attribute = tree.nextAttribute(attribute)) {
    const name = tree.attributeName(element, attribute);
    pairs.push([tree.isNamespaced(element, attribute) ? name.replace(':', ' ') : name, tree.attributeValue(attribute)]);
  }
  return pairs.toSorted(([a], [b]) => (a < b ? -1 : 1)).map(([name, value]) => `${name}="${value}"`);
}

function label(tree: Tree, node: number) {
  const { name, publicId, systemId } = tree.facts.doctype ?? {};
  switch (tree.kind(node)) {
    case NodeKind.Element:
      return `<${PREFIXES[tree.namespace(node)]}${tree.tagName(node)}>`;
    case NodeKind.Text:
      return `"${tree.data(node)}"`;
    case NodeKind.Comment:
      return `<!-- ${tree.data(node)} -->`;
    case NodeKind.Doctype:
      return `<!DOCTYPE ${name ?? ''}${publicId || systemId ? ` "${publicId ?? ''}" "${systemId ?? ''}"` : ''}>`;
    default:
      return 'content';
  }
}

/** The tree in the format of html5lib's tests. It checks the links between nodes as it goes. */
export function dumpTree(tree: Tree) {
  const lines: string[] = [];
  const request = (parent: number, indent: string) => {
    let previous = NONE;
    for (let node = tree.firstChild(parent); node !== NONE; node = tree.nextSibling(node)) {
      if (tree.parent(node) !== parent || tree.previousSibling(node) !== previous)
        throw new Error(`Bad links at ${node}`);
      previous = node;
      lines.push(indent + label(tree, node));
      if (!tree.isElement(node)) continue;
      for (const line of attributeLines(tree, node)) lines.push(`${indent}  ${line}`);
      if (tree.templateContent(node) !== NONE) {
        lines.push(`${indent}  content`);
        request(tree.templateContent(node), `${indent}    `);
      }
      request(node, `${indent}  `);
    }
  };
  request(0, '| ');
  return lines.join('\n');
}
