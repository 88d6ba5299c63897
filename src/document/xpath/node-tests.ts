import { asciiLowerCase } from '../../util/ascii.js';
import { AttributeKey } from '../tree/attribute-key.js';
import { NodeKind, Namespace, NONE } from '../tree/layout.js';
import {
  ANY_ELEMENT,
  ANY_NODE,
  ANY_TEXT,
  kindPattern,
  namePattern,
  NO_NODE,
  type NodePattern,
} from '../tree/node-pattern.js';
import { attributeOfRef, isAttributeRef, nodeOfRef, type NodeRef } from '../tree/node-ref.js';
import type { Tree } from '../tree/tree.js';
import {
  declaredPrefix,
  prefixOf,
  attributeNamespace,
  elementNamespace,
  localNameOf,
  XML_NAMESPACE,
} from '../xml/names.js';
import type { ExpressionBinder } from './bind.js';
import type { NodeTest, Step } from './syntax.js';
import { ALWAYS, type NodeCheck } from './values.js';

const HTML_NAMESPACES: Readonly<Record<number, string>> = {
  [Namespace.Html]: 'http://www.w3.org/1999/xhtml',
  [Namespace.Svg]: 'http://www.w3.org/2000/svg',
  [Namespace.MathMl]: 'http://www.w3.org/1998/Math/MathML',
};
const XLINK_NAMESPACE = 'http://www.w3.org/1999/xlink';

/** What `name()` says of a node. Like `local-name()` and `namespace-uri()`, it is empty for `NONE`. */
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

/** A node test and some predicates, in two parts, so that a scan can pass over most nodes without a call. */
export interface NodeFilter {
  /** An attribute fits `ANY_NODE` alone. */
  readonly pattern: NodePattern;
  /** Asked only of what fits the pattern. */
  readonly accepts: NodeCheck;
  /** On the attribute axis: the one name that is wanted. */
  readonly key: AttributeKey | null;
}

export function passes(tree: Tree, { pattern, accepts }: NodeFilter, ref: NodeRef): boolean {
  return (isAttributeRef(ref) ? pattern === ANY_NODE : tree.fits(nodeOfRef(ref), pattern)) && accepts(ref);
}

function filterOf(pattern: NodePattern, accepts: NodeCheck = ALWAYS): NodeFilter {
  return { pattern, accepts, key: null };
}

/** The prefix of a test such as `media:*`, or `null`. */
function wildcardPrefix(name: string): string | null {
  return name.endsWith(':*') ? name.slice(0, -2) : null;
}

function bindAttributeTest(tree: Tree, test: NodeTest): NodeFilter {
  const spelling = (ref: NodeRef): string => tree.attributeName(nodeOfRef(ref), attributeOfRef(tree, ref));
  // To XPath, what declares a namespace is no attribute.
  const isAttribute: NodeCheck = (ref) =>
    declaredPrefix(spelling(ref)) === null ||
    !(tree.isXml || tree.isNamespaced(nodeOfRef(ref), attributeOfRef(tree, ref)));
  if (test.kind !== 'name')
    return filterOf(test.kind === 'node' || test.kind === '*' ? ANY_NODE : NO_NODE, isAttribute);
  const prefix = wildcardPrefix(test.name);
  if (prefix !== null) return filterOf(ANY_NODE, (ref) => prefixOf(spelling(ref)) === prefix && isAttribute(ref));
  const accepts = declaredPrefix(asciiLowerCase(test.name)) === null ? ALWAYS : isAttribute;
  return { pattern: ANY_NODE, accepts, key: new AttributeKey(tree, test.name) };
}

function bindElementName(tree: Tree, name: string): NodeFilter {
  const prefix = wildcardPrefix(name);
  if (prefix !== null) return filterOf(ANY_ELEMENT, (element) => prefixOf(tree.tagName(element)) === prefix);
  return filterOf(namePattern(tree.names.find(tree.isXml ? name : asciiLowerCase(name))));
}

/** XML's prefixes are taken as the document writes them. HTML has only those of a few attributes. */
function checkPrefix(binder: ExpressionBinder, { axis, test }: Step): void {
  if (test.kind !== 'name' || binder.tree.isXml) return;
  const prefix = prefixOf(test.name);
  if (prefix === '' || (axis === 'attribute' && ['xlink', 'xml', 'xmlns'].includes(prefix))) return;
  const advice = 'SVG and MathML need none, and *[name()="a:b"] finds a name with a colon';
  binder.fail(`HTML has no namespace prefix "${prefix}" (${advice})`, test.at);
}

export function bindNodeTest(binder: ExpressionBinder, step: Step): NodeFilter {
  const { tree } = binder;
  const { axis, test } = step;
  checkPrefix(binder, step);
  if (axis === 'attribute') return bindAttributeTest(tree, test);
  if (axis === 'namespace') {
    if (test.kind === 'name') return filterOf(ANY_NODE, (ref) => nameOfNode(tree, ref) === test.name);
    return filterOf(test.kind === 'node' || test.kind === '*' ? ANY_NODE : NO_NODE);
  }
  switch (test.kind) {
    case 'node':
      return filterOf(ANY_NODE);
    case '*':
      return filterOf(ANY_ELEMENT);
    case 'text':
      return filterOf(ANY_TEXT);
    case 'comment':
      return filterOf(kindPattern(NodeKind.Comment), (node) => !tree.isInstruction(node));
    case 'processing-instruction': {
      const hasTarget: NodeCheck = (node) => test.target === null || nameOfNode(tree, node) === test.target;
      return filterOf(kindPattern(NodeKind.Comment), (node) => tree.isInstruction(node) && hasTarget(node));
    }
    case 'name':
      return bindElementName(tree, test.name);
  }
}
