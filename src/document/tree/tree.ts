import { adjustAttributeName, adjustElementName, isNamespacedAttribute } from './foreign-names.js';
import type { Name } from './known-names.js';
import { AttributeField, Namespace, NodeField, NodeKind, NONE } from './layout.js';
import type { NameTable } from './name-table.js';
import type { NodePattern } from './node-pattern.js';
import { type AttributeId, type NodeId, Records, type TextPiece } from './records.js';
import type { Source } from './source.js';
import type { ValueTest } from './value-test.js';

const QUESTION_MARK = 0x3f;

/** An element's attributes past this many are found through a map. */
const SCANNED_ATTRIBUTES = 64;

export interface Doctype {
  readonly name: string | null;
  readonly publicId: string | null;
  readonly systemId: string | null;
}

/** What the parser learnt about the document as a whole. */
export interface DocumentFacts {
  readonly doctype: Doctype | null;
  readonly quirks: boolean;
  readonly scripting: boolean;
  readonly xml?: boolean;
}

/** Links between nodes that are too rare to deserve a field in every node. */
export interface SideLinks {
  /** From a template to the fragment that holds its content. */
  readonly templateContents: ReadonlyMap<NodeId, NodeId> | undefined;
  /** From a control to the form that was open when the parser met it. */
  readonly parsedForms: ReadonlyMap<NodeId, NodeId> | undefined;
}

export interface TreeParts {
  readonly source: Source;
  readonly names: NameTable;
  readonly nodes: Int32Array;
  readonly attributes: Int32Array;
  readonly joinedTexts: TextPiece[][];
  readonly sideLinks: SideLinks;
  readonly facts: DocumentFacts;
}

/**
 * A finished, read-only tree. Ids are in document order, so the descendants of a node are the ids from `node + 1` up
 * to `end(node)`. Template contents lie after the document, outside every such range.
 */
export class Tree extends Records {
  readonly facts: DocumentFacts;
  readonly isXml: boolean;
  /** What `perTree` has built for this tree. */
  indexes: Map<object, unknown> | undefined = undefined;
  /** How many queries have been bound to this tree. */
  bindings: number = 0;
  /** The page that the tree was parsed for, which a selection needs for its URL and its time. */
  owner: object | undefined = undefined;
  private readonly sideLinks: SideLinks;
  private longRuns: Map<AttributeId, Map<Name, AttributeId>> | undefined = undefined;

  constructor(parts: TreeParts) {
    super(parts.source, parts.names, parts.nodes, parts.attributes, parts.joinedTexts);
    this.facts = parts.facts;
    this.isXml = parts.facts.xml === true;
    this.sideLinks = parts.sideLinks;
  }

  /** The arrays themselves, for the files of this folder that copy a tree. */
  get parts(): TreeParts {
    const { source, names, nodes, attributes, joinedTexts, sideLinks, facts } = this;
    return { source, names, nodes, attributes, joinedTexts, sideLinks, facts };
  }

  /** The number of nodes, template contents included. */
  get size(): number {
    return this.nodes.length / NodeField.Stride;
  }

  /** The bytes that the tree's arrays take, beside the source. */
  get byteLength(): number {
    return this.nodes.byteLength + this.attributes.byteLength;
  }

  /** The first id after `node` and its descendants. */
  end(node: NodeId): NodeId {
    return this.kind(node) <= NodeKind.Fragment ? this.nodes[node * NodeField.Stride + NodeField.End] : node + 1;
  }

  fits(node: NodeId, pattern: NodePattern): boolean {
    return (this.nodes[node * NodeField.Stride + NodeField.Head] & pattern.mask) === pattern.head;
  }

  /** The first node from `from` up to `end` that fits, or `end`. */
  nextFit(from: NodeId, end: NodeId, { mask, head }: NodePattern): NodeId {
    const { nodes } = this;
    let node = from;
    // Four at a time takes half as long, because V8 checks the array and its stack once for each turn of a loop.
    for (; node + 3 < end; node += 4) {
      const at = node << NodeField.StrideBits;
      if ((nodes[at] & mask) === head) return node;
      if ((nodes[at + NodeField.Stride] & mask) === head) return node + 1;
      if ((nodes[at + 2 * NodeField.Stride] & mask) === head) return node + 2;
      if ((nodes[at + 3 * NodeField.Stride] & mask) === head) return node + 3;
    }
    while (node < end && (nodes[node * NodeField.Stride + NodeField.Head] & mask) !== head) node++;
    return node;
  }

  firstChild(node: NodeId): NodeId {
    return this.end(node) > node + 1 ? node + 1 : NONE;
  }

  nextSibling(node: NodeId): NodeId {
    const parent = this.parent(node);
    const next = this.end(node);
    return parent !== NONE && next < this.end(parent) ? next : NONE;
  }

  /** Climbs from the sibling's last descendant. No two nodes share a climb, so asking it of all of them is linear. */
  previousSibling(node: NodeId): NodeId {
    const parent = this.parent(node);
    let previous = node - 1;
    if (parent === NONE || previous === parent) return NONE;
    while (this.parent(previous) !== parent) previous = this.parent(previous);
    return previous;
  }

  parentElement(node: NodeId): NodeId {
    const parent = this.parent(node);
    return parent !== NONE && this.isElement(parent) ? parent : NONE;
  }

  firstElementChild(node: NodeId): NodeId {
    const child = this.firstChild(node);
    return child === NONE || this.isElement(child) ? child : this.nextElementSibling(child);
  }

  nextElementSibling(node: NodeId): NodeId {
    let sibling = this.nextSibling(node);
    while (sibling !== NONE && !this.isElement(sibling)) sibling = this.nextSibling(sibling);
    return sibling;
  }

  previousElementSibling(node: NodeId): NodeId {
    let sibling = this.previousSibling(node);
    while (sibling !== NONE && !this.isElement(sibling)) sibling = this.previousSibling(sibling);
    return sibling;
  }

  /** The fragment that holds a template's content, or `NONE` for any other node. */
  templateContent(node: NodeId): NodeId {
    return this.sideLinks.templateContents?.get(node) ?? NONE;
  }

  /** The node whose descendants a query on `node` searches: a template's content, or else the node itself. */
  interior(node: NodeId): NodeId {
    return this.sideLinks.templateContents?.get(node) ?? node;
  }

  /** The form that the parser tied `control` to, which need not be its ancestor, or `NONE`. */
  parsedForm(control: NodeId): NodeId {
    return this.sideLinks.parsedForms?.get(control) ?? NONE;
  }

  override findAttributeFrom(first: AttributeId, name: Name): AttributeId {
    let attribute = first;
    while (attribute !== NONE && this.attributeNameId(attribute) !== name) {
      if (attribute === first + SCANNED_ATTRIBUTES) return this.longRun(attribute).get(name) ?? NONE;
      attribute = this.nextAttribute(attribute);
    }
    return attribute;
  }

  /** Like `getAttribute`, for a name that has no fixed id. */
  attributeNamed(element: NodeId, name: string): string | null {
    return this.getAttribute(element, this.names.find(name));
  }

  /** Whether there is such an attribute, and its value passes. */
  attributePasses(attribute: AttributeId, test: ValueTest): boolean {
    if (attribute === NONE) return false;
    const { attributes } = this;
    const at = attribute * AttributeField.Stride;
    return test.passes(
      this.source,
      attributes[at + AttributeField.ValueStart],
      attributes[at + AttributeField.ValueEnd],
    );
  }

  /** The element's name in the case that the DOM has it: `div`, `clipPath`. */
  tagName(element: NodeId): string {
    return adjustElementName(this.names.spelling(this.nameId(element)), this.namespace(element));
  }

  /** The attribute's name as it is serialized: `href`, `viewBox`, `xlink:href`. */
  attributeName(element: NodeId, attribute: AttributeId): string {
    return adjustAttributeName(this.names.spelling(this.attributeNameId(attribute)), this.namespace(element));
  }

  /** Whether the attribute is in a namespace, as `xlink:href` is on an SVG element and isn't on an HTML one. */
  isNamespaced(element: NodeId, attribute: AttributeId): boolean {
    if (this.isXml || this.namespace(element) === Namespace.Html) return false;
    return isNamespacedAttribute(this.names.spelling(this.attributeNameId(attribute)));
  }

  /** The attribute's name in lower case and without a namespace's prefix: `viewbox`, `href`. */
  attributeKey(element: NodeId, attribute: AttributeId): string {
    const name = this.names.spelling(this.attributeNameId(attribute));
    return this.isNamespaced(element, attribute) ? name.slice(name.indexOf(':') + 1) : name;
  }

  /** Whether a comment node stands for one of XML's processing instructions. Its data is then `target text`. */
  isInstruction(node: NodeId): boolean {
    if (!this.isXml || this.kind(node) !== NodeKind.Comment) return false;
    return this.source.bytes[this.nodes[node * NodeField.Stride + NodeField.Start] - 1] === QUESTION_MARK;
  }

  /** The DOM's `textContent`, which is XPath's string-value. */
  textContent(node: NodeId): string {
    if (this.kind(node) === NodeKind.Text) return this.data(node);
    if (this.isInstruction(node)) return this.data(node).replace(/^[^ \t\n]*[ \t\n]*/, '');
    if (this.kind(node) === NodeKind.Comment) return this.data(node);
    let text = '';
    for (let inner = node, end = this.end(node); inner < end; inner++) {
      if (this.kind(inner) === NodeKind.Text) text += this.data(inner);
    }
    return text;
  }

  private longRun(first: AttributeId): ReadonlyMap<Name, AttributeId> {
    let run = this.longRuns?.get(first);
    if (run === undefined) {
      (this.longRuns ??= new Map()).set(first, (run = new Map()));
      for (let at = first; at !== NONE; at = this.nextAttribute(at)) run.set(this.attributeNameId(at), at);
    }
    return run;
  }
}
