/** What `name()`, `local-name()` and `namespace-uri()` say of a node. Each is empty for `NONE`. */
import { Namespace, NONE } from '../tree/layout.js';
import { attributeOfRef, isAttributeRef, nodeOfRef, type NodeRef } from '../tree/node-ref.js';
import type { Tree } from '../tree/tree.js';
import { attributeNamespace, declaredPrefix, elementNamespace, localNameOf, XML_NAMESPACE } from '../xml/names.js';

const HTML_NAMESPACES: Readonly<Record<number, string>> = {
  [Namespace.Html]: 'http://www.w3.org/1999/xhtml',
  [Namespace.Svg]: 'http://www.w3.org/2000/svg',
  [Namespace.MathMl]: 'http://www.w3.org/1998/Math/MathML',
};
const XLINK_NAMESPACE = 'http://www.w3.org/1999/xlink';

export function nameOfNode(tree: Tree, ref: NodeRef): string {
  if (ref === NONE) return '';
  if (isAttributeRef(ref)) {
    const name = tree.attributeKey(nodeOfRef(ref), attributeOfRef(tree, ref));
    // A declaration stands for a namespace node, which its prefix names.
    return (tree.isXml ? declaredPrefix(name) : null) ?? name;
  }
  if (tree.isInstruction(ref)) return tree.data(ref).split(/[ \t\n]/, 1)[0];
  return tree.isElement(ref) ? tree.tagName(ref) : '';
}

export function localNameOfNode(tree: Tree, ref: NodeRef): string {
  return tree.isXml ? localNameOf(nameOfNode(tree, ref)) : nameOfNode(tree, ref);
}

export function namespaceOfNode(tree: Tree, ref: NodeRef): string {
  const node = nodeOfRef(ref);
  if (ref === NONE || !tree.isElement(node)) return '';
  if (!isAttributeRef(ref)) return tree.isXml ? elementNamespace(tree, node) : HTML_NAMESPACES[tree.namespace(node)];
  const attribute = attributeOfRef(tree, ref);
  if (tree.isXml) return attributeNamespace(tree, attribute);
  if (!tree.isNamespaced(node, attribute)) return '';
  return tree.attributeName(node, attribute).startsWith('xlink:') ? XLINK_NAMESPACE : XML_NAMESPACE;
}
