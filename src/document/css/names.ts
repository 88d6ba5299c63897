/** The selectors that name an element or an attribute. Names become the tree's integers once, when they are bound. */
import { asciiLowerCase } from '../../util/ascii.js';
import { adjustAttributeName, adjustElementName, isNamespacedAttribute } from '../tree/foreign-names.js';
import { Name } from '../tree/known-names.js';
import { Namespace, NONE } from '../tree/layout.js';
import { ANY_ELEMENT, namePattern, NO_NODE, type NodePattern } from '../tree/node-pattern.js';
import type { AttributeId, NodeId } from '../tree/records.js';
import type { Ranges } from '../tree/scanner.js';
import type { Tree } from '../tree/tree.js';
import { elementNamespace, localNameOf, prefixOf } from '../xml/names.js';
import { ALWAYS, type Matcher } from './matcher.js';
import type { AttributeSelector, QualifiedName, ValueTests } from './syntax.js';

/** A matcher in two parts, so that a scan can pass over most nodes without a call. */
export interface ElementFilter {
  readonly pattern: NodePattern;
  /** Asked only of elements that fit the pattern. */
  readonly matches: Matcher;
  readonly narrow?: () => Ranges | undefined;
}

export function wholeMatcher(tree: Tree, { pattern, matches }: ElementFilter): Matcher {
  if (pattern === ANY_ELEMENT) return matches;
  if (matches === ALWAYS) return (element) => tree.fits(element, pattern);
  return (element) => tree.fits(element, pattern) && matches(element);
}

function spell(prefix: string | null, name: string): string {
  return prefix === null || prefix === '' ? name : `${prefix}:${name}`;
}

function bindXmlType(tree: Tree, { prefix, name }: QualifiedName): ElementFilter {
  const pattern = name === null || prefix === '*' ? ANY_ELEMENT : namePattern(tree.names.find(spell(prefix, name)));
  if (prefix === '') return { pattern, matches: (element) => elementNamespace(tree, element) === '' };
  if (prefix === '*' && name !== null) {
    return { pattern, matches: (element) => localNameOf(tree.tagName(element)) === name };
  }
  if (name !== null || prefix === null || prefix === '*') return { pattern, matches: ALWAYS };
  return { pattern, matches: (element) => prefixOf(tree.tagName(element)) === prefix };
}

export function bindType(tree: Tree, type: QualifiedName): ElementFilter {
  if (tree.isXml) return bindXmlType(tree, type);
  const { prefix, name } = type;
  // Every element of an HTML page is in a namespace.
  if (prefix === '') return { pattern: NO_NODE, matches: ALWAYS };
  if (name === null) return { pattern: ANY_ELEMENT, matches: ALWAYS };
  const lowerName = asciiLowerCase(name);
  const pattern = namePattern(tree.names.find(lowerName));
  if (name === lowerName && name === adjustElementName(lowerName, Namespace.Svg)) return { pattern, matches: ALWAYS };
  return {
    pattern,
    matches: (element) => tree.namespace(element) === Namespace.Html || tree.tagName(element) === name,
  };
}

export function bindIdOrClass(tree: Tree, kind: 'id' | 'class', tests: ValueTests): Matcher {
  const name = kind === 'id' ? Name.Id : Name.Class;
  const test = tree.facts.quirks ? tests.special : tests.usual;
  return (element) => tree.attributePasses(tree.findAttribute(element, name), test);
}

/** Whether a name means the same attribute on HTML, SVG and MathML elements. */
function isSameEverywhere(name: string): boolean {
  const lowerName = asciiLowerCase(name);
  const spellings = [Namespace.Html, Namespace.Svg, Namespace.MathMl].map((at) => adjustAttributeName(lowerName, at));
  return spellings.every((spelling) => spelling === name) && !isNamespacedAttribute(name);
}

/** The id of the attribute that a selector names, if that is the same on every element. */
export function attributeNameId(tree: Tree, { prefix, name }: AttributeSelector): Name | undefined {
  return prefix !== '*' && (tree.isXml || isSameEverywhere(name)) ? tree.names.find(spell(prefix, name)) : undefined;
}

export function bindAttribute(tree: Tree, selector: AttributeSelector): Matcher {
  const { prefix, name, tests } = selector;
  const passes = (element: NodeId, attribute: AttributeId): boolean => {
    if (tests === null) return attribute !== NONE;
    return tree.attributePasses(attribute, tree.namespace(element) === Namespace.Html ? tests.special : tests.usual);
  };
  const id = attributeNameId(tree, selector);
  if (id !== undefined) return (element) => passes(element, tree.findAttribute(element, id));
  const lowerName = asciiLowerCase(name);
  const isNamed = (element: NodeId, attribute: AttributeId): boolean => {
    const spelling = tree.attributeName(element, attribute);
    if (tree.isXml || tree.isNamespaced(element, attribute)) return prefix === '*' && localNameOf(spelling) === name;
    return spelling === (tree.namespace(element) === Namespace.Html ? lowerName : name);
  };
  return (element) => {
    for (let at = tree.firstAttribute(element); at !== NONE; at = tree.nextAttribute(at)) {
      if (isNamed(element, at) && passes(element, at)) return true;
    }
    return false;
  };
}
