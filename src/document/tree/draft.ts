import { PageLimitError } from '../../util/errors.js';
import { formatCount } from '../../util/printable.js';
import { markSpecimen } from '../../util/specimens.js';
import { ChildLists } from './child-lists.js';
import type { ElementType } from './element-type.js';
import type { Name } from './known-names.js';
import { AttributeField, NodeField, NodeKind, NONE, TextForm } from './layout.js';
import { NameTable } from './name-table.js';
import { writeComment, writeElement, writeEnd, writeNode, writeText } from './node-writes.js';
import { type AttributeId, type NodeId, Records, ROOT } from './records.js';
import { Renumbering, translated } from './renumbering.js';
import { copyOut, extended, isWorthKeeping, type Scratch } from './scratch.js';
import type { Source } from './source.js';
import { TextPieces } from './text-pieces.js';
import { type DocumentFacts, Tree } from './tree.js';

const OWN_SCRATCH: Scratch = {
  nodes: new Int32Array(NodeField.Stride << 17),
  attributes: new Int32Array(AttributeField.Stride << 17),
};

/** Markup that is merely dense stays under one node per byte. Only cloning can pass that. */
const SPARE_NODES = 1_000_000;
const MAX_NODES = 200_000_000;

/** A copied attribute or text counts as a node, and as one more for each 256 bytes. */
function weightOf(start: number, end: number): number {
  return 1 + ((end - start) >> 8);
}

/**
 * A tree under construction. Appending a node records only its parent, and leaves ids in document order. A repair
 * that breaks the order switches to linked lists, and `finish` then numbers the nodes anew.
 */
export class Draft extends Records {
  size: number = 0;
  attributeCount: number = 0;
  /** How far the tokenizer has read, from which the arrays' final size is foreseen. */
  bytesRead: number = 0;
  private capacity: number;
  private readonly scratch: Scratch;
  private copiedWeight: number = 0;
  private readonly pieces: TextPieces;
  private lists: ChildLists | undefined = undefined;
  private templateContents: Map<NodeId, NodeId> | undefined = undefined;
  private parsedForms: Map<NodeId, NodeId> | undefined = undefined;

  constructor(source: Source, rootKind: NodeKind.Document | NodeKind.Fragment, scratch: Scratch = OWN_SCRATCH) {
    const pieces = new TextPieces();
    super(source, new NameTable(source), scratch.nodes, scratch.attributes, pieces.lists);
    this.scratch = scratch;
    this.capacity = scratch.nodes.length >> NodeField.StrideBits;
    this.pieces = pieces;
    this.add(rootKind, NONE, NONE, NONE);
  }

  /** Appends an element that has no children until `close` says otherwise. */
  addElement(parent: NodeId, type: ElementType, firstAttribute: AttributeId): NodeId {
    writeElement(this.reserve(1), this.size, type, parent, firstAttribute);
    return this.size++;
  }

  /** Records that the nodes added since `element` are its descendants. */
  close(element: NodeId): void {
    writeEnd(this.nodes, element, this.size);
  }

  /** Appends text, as part of the newest node if that is a text of the same parent. */
  addText(parent: NodeId, start: number, end: number, form: TextForm): void {
    if (this.endsInText(parent)) this.pieces.append(this.nodes, this.size - 1, { start, end, form });
    else writeText(this.reserve(1), this.size++, form, parent, start, end);
  }

  /** Whether more text would join the newest node. In a repaired tree texts are joined at the end instead. */
  endsInText(parent: NodeId): boolean {
    const newest = this.size - 1;
    return this.kind(newest) === NodeKind.Text && this.parent(newest) === parent && this.lists === undefined;
  }

  /** Adds text that has no parent until it is moved. */
  addLooseText(start: number, end: number, form: TextForm): NodeId {
    writeText(this.reserve(1), this.size, form, NONE, start, end);
    return this.size++;
  }

  addComment(parent: NodeId, start: number, end: number): NodeId {
    writeComment(this.reserve(1), this.size, parent, start, end);
    return this.size++;
  }

  addDoctype(): void {
    this.add(NodeKind.Doctype, ROOT, NONE, NONE);
  }

  /** Makes the fragment that a template's children go into. */
  addTemplateContent(template: NodeId): NodeId {
    const content = this.add(NodeKind.Fragment, NONE, NONE, NONE);
    (this.templateContents ??= new Map()).set(template, content);
    this.abandonOrder();
    return content;
  }

  /** Appends a childless copy of a node. */
  addCopy(parent: NodeId, original: NodeId): NodeId {
    this.weighCopy(original);
    const { nodes } = this;
    const at = original * NodeField.Stride;
    const end = this.isElement(original) ? this.size + 1 : nodes[at + NodeField.End];
    const copy = this.add(nodes[at + NodeField.Head], parent, nodes[at + NodeField.Start], end);
    this.pieces.unshare(this.nodes, copy);
    return copy;
  }

  templateContent(node: NodeId): NodeId {
    return this.templateContents?.get(node) ?? NONE;
  }

  setParsedForm(control: NodeId, form: NodeId): void {
    (this.parsedForms ??= new Map()).set(control, form);
  }

  /** Adds to the run of attributes that `endAttributes` will end. */
  addAttribute(name: Name, valueStart: number, valueEnd: number): void {
    this.reserveAttributes(1);
    const at = this.attributeCount++ * AttributeField.Stride;
    this.attributes[at + AttributeField.Name] = name << 1;
    this.attributes[at + AttributeField.ValueStart] = valueStart;
    this.attributes[at + AttributeField.ValueEnd] = valueEnd;
  }

  /** Ends the run that began when `attributeCount` was `first`. Gives its first attribute, or `NONE` if it is empty. */
  endAttributes(first: AttributeId): AttributeId {
    if (this.attributeCount === first) return NONE;
    this.attributes[(this.attributeCount - 1) * AttributeField.Stride + AttributeField.Name] |= 1;
    return first;
  }

  /**
   * For a writer that can reach only `scratch`, and will add at most `most` nodes: the id of the node that lies first
   * there. They go in place while the draft is in that array, and else at its start, from where `takeNodes` copies them.
   */
  originOfNodesIn({ nodes }: Scratch, most: number): NodeId {
    return this.nodes === nodes && this.reserve(most) === nodes ? 0 : this.size;
  }

  takeNodes({ nodes }: Scratch, size: number): void {
    const count = size - this.size;
    if (this.nodes !== nodes && count > 0)
      this.reserve(count).set(nodes.subarray(0, count * NodeField.Stride), this.size * NodeField.Stride);
    this.size = size;
  }

  originOfAttributesIn({ attributes }: Scratch, most: number): AttributeId {
    return this.attributes === attributes && this.reserveAttributes(most) === attributes ? 0 : this.attributeCount;
  }

  takeAttributes({ attributes }: Scratch, total: number): void {
    const count = total - this.attributeCount;
    if (this.attributes !== attributes && count > 0) {
      const added = attributes.subarray(0, count * AttributeField.Stride);
      this.reserveAttributes(count).set(added, this.attributeCount * AttributeField.Stride);
    }
    this.attributeCount = total;
  }

  /** Gives `element` copies of these attributes in place of its own. */
  replaceAttributes(element: NodeId, originals: Iterable<AttributeId>): void {
    const first = this.attributeCount;
    for (const original of originals) {
      const at = original * AttributeField.Stride;
      const { attributes } = this;
      const name = this.attributeNameId(original);
      this.addAttribute(name, attributes[at + AttributeField.ValueStart], attributes[at + AttributeField.ValueEnd]);
    }
    this.nodes[element * NodeField.Stride + NodeField.Start] = this.endAttributes(first);
  }

  /** Call this before appending to an element that a later node already follows. */
  abandonOrder(): ChildLists {
    const lists = (this.lists ??= new ChildLists());
    while (lists.size < this.size) lists.add(this.parent(lists.size));
    return lists;
  }

  /** Moves `node` before `next`, a child of `parent`, or to the end if `next` is `NONE`. */
  move(node: NodeId, parent: NodeId, next: NodeId): void {
    this.detach(node);
    this.abandonOrder().insert(node, parent, next);
    this.nodes[node * NodeField.Stride + NodeField.Parent] = parent;
  }

  detach(node: NodeId): void {
    const lists = this.abandonOrder();
    if (this.parent(node) !== NONE) lists.remove(node, this.parent(node));
    this.nodes[node * NodeField.Stride + NodeField.Parent] = NONE;
  }

  firstChild(node: NodeId): NodeId {
    return this.abandonOrder().firstChild(node);
  }

  nextSibling(node: NodeId): NodeId {
    return this.abandonOrder().nextSibling(node);
  }

  finish(facts: DocumentFacts): Tree {
    let { nodes, size, templateContents, parsedForms } = this;
    this.close(ROOT);
    if (this.lists !== undefined) {
      const renumbering = markSpecimen(new Renumbering(nodes, this.abandonOrder(), this.pieces));
      renumbering.copy(ROOT);
      for (const content of templateContents?.values() ?? []) renumbering.copy(content);
      ({ ordered: nodes, size } = renumbering);
      templateContents = translated(templateContents, renumbering.newIds);
      parsedForms = translated(parsedForms, renumbering.newIds);
    }
    let attributes = this.attributes.subarray(0, this.attributeCount * AttributeField.Stride);
    nodes = nodes.subarray(0, size * NodeField.Stride);
    if (!isWorthKeeping(nodes, this.scratch.nodes)) [nodes, attributes] = copyOut(nodes, attributes);
    else if (!isWorthKeeping(attributes, this.scratch.attributes)) attributes = attributes.slice();
    return new Tree({
      source: this.source,
      names: this.names,
      nodes,
      attributes,
      joinedTexts: this.joinedTexts,
      sideLinks: { templateContents, parsedForms },
      facts,
    });
  }

  /** Makes room for `count` more nodes, and gives the array. */
  private reserve(count: number): Int32Array {
    if (this.size + count > this.capacity) this.growNodes(this.size + count);
    return this.nodes;
  }

  private add(head: number, parent: NodeId, start: number, end: number): NodeId {
    writeNode(this.reserve(1), this.size, head, parent, start, end);
    return this.size++;
  }

  private get nodeLimit(): number {
    return Math.min(this.source.bytes.length + SPARE_NODES, MAX_NODES);
  }

  private refuse(): never {
    throw new PageLimitError(
      `The page's tree passes the limit of ${formatCount(this.nodeLimit)} nodes (a million, plus one per ` +
        `byte of the page, up to 200 million). The usual cause is thousands of unclosed formatting tags, such as ` +
        `<b> or <font>, which the HTML standard reopens in every paragraph.`,
    );
  }

  /** A copy shares its bytes here, but whoever reads the tree meets them again, so they count toward the limit. */
  private weighCopy(original: NodeId): void {
    const { attributes } = this;
    const first = this.isElement(original) ? this.firstAttribute(original) : NONE;
    for (let attribute = first; attribute !== NONE; attribute = this.nextAttribute(attribute)) {
      const at = attribute * AttributeField.Stride;
      this.copiedWeight += weightOf(
        attributes[at + AttributeField.ValueStart],
        attributes[at + AttributeField.ValueEnd],
      );
    }
    if (!this.isElement(original))
      for (const { start, end } of this.pieces.of(this.nodes, original)) this.copiedWeight += weightOf(start, end);
    if (this.size + this.copiedWeight > this.nodeLimit) this.refuse();
  }

  private growNodes(needed: number): void {
    if (needed > this.nodeLimit) this.refuse();
    // Kept a small integer: a floating-point number in the field would change the shape of every draft.
    this.capacity = Math.min(this.foresee(this.size, needed), this.nodeLimit) | 0;
    this.nodes = extended(this.nodes, this.size * NodeField.Stride, this.capacity * NodeField.Stride);
  }

  private reserveAttributes(count: number): Int32Array {
    const needed = this.attributeCount + count;
    if (needed * AttributeField.Stride <= this.attributes.length) return this.attributes;
    const used = this.attributeCount * AttributeField.Stride;
    const capacity = this.foresee(this.attributeCount, needed);
    return (this.attributes = extended(this.attributes, used, capacity * AttributeField.Stride));
  }

  /** A capacity that will do if the rest of the page is like what has been read, so that most pages grow once. */
  private foresee(count: number, needed: number): number {
    const { length } = this.source.bytes;
    const projected = Math.min((count * length * 1.15) / Math.max(this.bytesRead, 1), length / 2);
    return Math.ceil(Math.max(projected, needed * 1.5));
  }
}
