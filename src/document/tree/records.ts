import { type ElementType, htmlType, nameOfType, namespaceOfType } from './element-type.js';
import type { Name } from './known-names.js';
import { AttributeField, Head, type Namespace, NodeField, NodeKind, NONE, TextForm } from './layout.js';
import type { NameTable } from './name-table.js';
import type { Source } from './source.js';

/** A node's position in its tree's arrays. */
export type NodeId = number;

/** An attribute's position. Elements that the parser cloned share their attributes, so it doesn't name an owner. */
export type AttributeId = number;

/** The node that holds all others: a document or a fragment. */
export const ROOT: NodeId = 0;

/** A range of the source that is part of a joined text. */
export interface TextPiece {
  readonly start: number;
  readonly end: number;
  readonly form: TextForm;
}

/** Takes UTF-8 as the page has it, with character references as written, for work that needs no string. */
export interface ByteReader {
  read(bytes: Buffer, start: number, end: number): void;
}

/** Reads single nodes and attributes. It works on a finished tree and on one that is being built. */
export abstract class Records {
  protected constructor(
    readonly source: Source,
    readonly names: NameTable,
    protected nodes: Int32Array,
    protected attributes: Int32Array,
    protected readonly joinedTexts: TextPiece[][],
  ) {}

  kind(node: NodeId): NodeKind {
    return this.nodes[node * NodeField.Stride + NodeField.Head] & Head.KindMask;
  }

  isElement(node: NodeId): boolean {
    return this.kind(node) === NodeKind.Element;
  }

  /** Whether `node`, which may be of any kind, is the HTML element called `name`. */
  isHtml(node: NodeId, name: Name): boolean {
    return this.nodes[node * NodeField.Stride + NodeField.Head] === htmlType(name) << Head.KindBits;
  }

  /** `NONE` for the root and for a template's content. */
  parent(node: NodeId): NodeId {
    return this.nodes[node * NodeField.Stride + NodeField.Parent];
  }

  type(element: NodeId): ElementType {
    return this.nodes[element * NodeField.Stride + NodeField.Head] >> Head.KindBits;
  }

  nameId(element: NodeId): Name {
    return nameOfType(this.type(element));
  }

  namespace(element: NodeId): Namespace {
    return namespaceOfType(this.type(element));
  }

  /** The characters of a text or a comment. */
  data(node: NodeId): string {
    const at = node * NodeField.Stride;
    const form: TextForm = this.nodes[at + NodeField.Head] >> Head.KindBits;
    const start = this.nodes[at + NodeField.Start];
    if (form !== TextForm.Joined) return this.source.text(start, this.nodes[at + NodeField.End], form);
    return this.joinedTexts[start].map((piece) => this.source.text(piece.start, piece.end, piece.form)).join('');
  }

  textForm(node: NodeId): TextForm {
    return this.nodes[node * NodeField.Stride + NodeField.Head] >> Head.KindBits;
  }

  /** Where the bytes of a comment, or of a text that isn't joined, start in the source. */
  dataStart(node: NodeId): number {
    return this.nodes[node * NodeField.Stride + NodeField.Start];
  }

  dataEnd(node: NodeId): number {
    return this.nodes[node * NodeField.Stride + NodeField.End];
  }

  /** Hands a text's bytes to `reader`, in one piece or several. */
  readData(text: NodeId, reader: ByteReader): void {
    const at = text * NodeField.Stride;
    const form: TextForm = this.nodes[at + NodeField.Head] >> Head.KindBits;
    const start = this.nodes[at + NodeField.Start];
    if (form !== TextForm.Joined) reader.read(this.source.bytes, start, this.nodes[at + NodeField.End]);
    else for (const piece of this.joinedTexts[start]) reader.read(this.source.bytes, piece.start, piece.end);
  }

  /** Where the value's bytes start in the source, with character references as written. */
  valueStart(attribute: AttributeId): number {
    return this.attributes[attribute * AttributeField.Stride + AttributeField.ValueStart];
  }

  valueEnd(attribute: AttributeId): number {
    return this.attributes[attribute * AttributeField.Stride + AttributeField.ValueEnd];
  }

  readAttributeValue(attribute: AttributeId, reader: ByteReader): void {
    const at = attribute * AttributeField.Stride;
    const { attributes } = this;
    reader.read(
      this.source.bytes,
      attributes[at + AttributeField.ValueStart],
      attributes[at + AttributeField.ValueEnd],
    );
  }

  firstAttribute(element: NodeId): AttributeId {
    return this.nodes[element * NodeField.Stride + NodeField.Start];
  }

  nextAttribute(attribute: AttributeId): AttributeId {
    return (this.attributes[attribute * AttributeField.Stride + AttributeField.Name] & 1) === 1 ? NONE : attribute + 1;
  }

  attributeNameId(attribute: AttributeId): Name {
    return this.attributes[attribute * AttributeField.Stride + AttributeField.Name] >> 1;
  }

  attributeValue(attribute: AttributeId): string {
    const at = attribute * AttributeField.Stride;
    const { attributes } = this;
    return this.source.attributeValue(
      attributes[at + AttributeField.ValueStart],
      attributes[at + AttributeField.ValueEnd],
    );
  }

  /** Looks for `name` in the run of attributes that begins at `first`, which may be `NONE`. */
  findAttributeFrom(first: AttributeId, name: Name): AttributeId {
    let attribute = first;
    while (attribute !== NONE && this.attributeNameId(attribute) !== name) attribute = this.nextAttribute(attribute);
    return attribute;
  }

  findAttribute(element: NodeId, name: Name): AttributeId {
    return this.findAttributeFrom(this.firstAttribute(element), name);
  }

  hasAttribute(element: NodeId, name: Name): boolean {
    return this.findAttribute(element, name) !== NONE;
  }

  getAttribute(element: NodeId, name: Name): string | null {
    const attribute = this.findAttribute(element, name);
    return attribute === NONE ? null : this.attributeValue(attribute);
  }
}
