/** Namespaces in XML. The tree keeps names as they are written, and these work out the rest when asked. */
import { NONE } from '../tree/layout.js';
import { perTree } from '../tree/per-tree.js';
import type { AttributeId, NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';

export const XML_NAMESPACE = 'http://www.w3.org/XML/1998/namespace';

export function localNameOf(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

export function prefixOf(name: string): string {
  return name.slice(0, Math.max(name.indexOf(':'), 0));
}

/** The prefix that an attribute of this name declares, which is empty for the default namespace, or `null`. */
export function declaredPrefix(name: string): string | null {
  return name === 'xmlns' || name.startsWith('xmlns:') ? name.slice('xmlns:'.length) : null;
}

interface Declaration {
  readonly uri: string;
  /** The first node that it doesn't reach. */
  readonly end: NodeId;
}

const urisOf = perTree((tree) => {
  const declarations = new Map<string, Declaration[]>([['xml', [{ uri: XML_NAMESPACE, end: tree.size }]]]);
  const resolve = (prefix: string, node: NodeId): string => {
    const stack = declarations.get(prefix) ?? [];
    while (stack.length > 0 && stack[stack.length - 1].end <= node) stack.pop();
    return stack.at(-1)?.uri ?? '';
  };
  const elements: string[] = [];
  const attributes = new Map<AttributeId, string>();
  for (let node = 0; node < tree.size; node++) {
    const first = tree.isElement(node) ? tree.firstAttribute(node) : NONE;
    for (let at = first; at !== NONE; at = tree.nextAttribute(at)) {
      const prefix = declaredPrefix(tree.attributeName(node, at));
      if (prefix === null) continue;
      const stack = declarations.get(prefix) ?? [];
      stack.push({ uri: tree.attributeValue(at), end: tree.end(node) });
      declarations.set(prefix, stack);
    }
    for (let at = first; at !== NONE; at = tree.nextAttribute(at)) {
      const prefix = prefixOf(tree.attributeName(node, at));
      if (prefix !== '') attributes.set(at, resolve(prefix, node));
    }
    elements.push(tree.isElement(node) ? resolve(prefixOf(tree.tagName(node)), node) : '');
  }
  return { elements, attributes };
});

/** Empty for no namespace, and for a prefix that was never declared. */
export function elementNamespace(tree: Tree, element: NodeId): string {
  return urisOf(tree).elements[element];
}

export function attributeNamespace(tree: Tree, attribute: AttributeId): string {
  return urisOf(tree).attributes.get(attribute) ?? '';
}
