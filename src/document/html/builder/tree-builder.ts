import type { Draft } from '../../tree/draft.js';
import { type ElementType, elementType, htmlType, TypeSet } from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { type Namespace, NONE, type TextForm } from '../../tree/layout.js';
import { type AttributeId, type NodeId, ROOT, type TextPiece } from '../../tree/records.js';
import type { Doctype, Tree } from '../../tree/tree.js';
import { BUTTON_SCOPE, IMPLIED_END, LISTED, TABLE_FRAME, TABLE_PARTS } from '../element-sets.js';
import { ContentState, type Token } from '../token.js';
import { FormattingList } from './formatting-list.js';
import { Mode, Then } from './mode.js';
import { OpenElements } from './open-elements.js';
import { fillSelectedContent } from './selected-content.js';
import { whitespaceEnd } from './whitespace.js';

const MODE_SETTERS = TABLE_PARTS.with(
  TypeSet.of([Name.Table, Name.Template, Name.Head, Name.Body, Name.Frameset, Name.Html]),
);

export const MODE_INSIDE: ReadonlyMap<ElementType, Mode> = new Map([
  [htmlType(Name.Td), Mode.InCell],
  [htmlType(Name.Th), Mode.InCell],
  [htmlType(Name.Tr), Mode.InRow],
  [htmlType(Name.Tbody), Mode.InTableBody],
  [htmlType(Name.Thead), Mode.InTableBody],
  [htmlType(Name.Tfoot), Mode.InTableBody],
  [htmlType(Name.Caption), Mode.InCaption],
  [htmlType(Name.Colgroup), Mode.InColumnGroup],
  [htmlType(Name.Table), Mode.InTable],
  [htmlType(Name.Head), Mode.InHead],
  [htmlType(Name.Frameset), Mode.InFrameset],
]);

interface LateComment {
  readonly parent: NodeId;
  readonly start: number;
  readonly end: number;
}

/** The state of tree construction, and the steps that the insertion modes share. */
export class TreeBuilder {
  readonly open: OpenElements;
  readonly formatting: FormattingList;
  mode: Mode = Mode.Initial;
  originalMode: Mode = Mode.Initial;
  readonly templateModes: Mode[] = [];
  contentState: ContentState = ContentState.Data;
  appropriateEndTag: Name = Name.None;
  head: NodeId = NONE;
  form: NodeId = NONE;
  /** The type of a fragment's context element. */
  context: ElementType = NONE;
  doctype: Doctype | null = null;
  quirks: boolean = false;
  framesetOk: boolean = true;
  fosterParenting: boolean = false;
  skipsNewline: boolean = false;
  hasSelectedContent: boolean = false;
  pendingTableText: TextPiece[] = [];
  /** `<annotation-xml>` elements that hold HTML. */
  htmlAnnotations: Set<NodeId> | undefined = undefined;
  private lateComments: LateComment[] = [];
  private mergedAttributes: Map<NodeId, Map<Name, AttributeId>> | undefined = undefined;

  constructor(
    readonly draft: Draft,
    readonly scripting: boolean,
  ) {
    this.open = new OpenElements(draft);
    this.formatting = new FormattingList(draft, this.open);
  }

  isFragment(): boolean {
    return this.context !== NONE;
  }

  isInTemplate(): boolean {
    return this.open.find(Name.Template) !== 0;
  }

  /** HTML: "parsing template contents", where the form pointer is ignored. */
  isParsingTemplateContents(): boolean {
    return this.isInTemplate() || this.context === htmlType(Name.Template);
  }

  /** Whether a control here belongs to a form that is closed. An open one is found again, as its ancestor. */
  isAfterForm(): boolean {
    if (this.form === NONE || this.isInTemplate() || this.isFragment()) return false;
    return this.open.nodeAt(this.open.find(Name.Form)) !== this.form;
  }

  /** The type of HTML's "adjusted current node". */
  adjustedType(): ElementType {
    return this.open.top === 1 && this.isFragment() ? this.context : this.open.currentType();
  }

  switchTo(mode: Mode): Then {
    this.mode = mode;
    return Then.Done;
  }

  reprocessIn(mode: Mode): Then {
    this.mode = mode;
    return Then.Reprocess;
  }

  /** HTML: "insert an HTML element". */
  insert(name: Name, firstAttribute: AttributeId = NONE): NodeId {
    const element = this.insertVoid(name, firstAttribute);
    this.open.push(element, htmlType(name));
    return element;
  }

  /** Inserts an HTML element that would be popped at once. */
  insertVoid(name: Name, firstAttribute: AttributeId): NodeId {
    const type = htmlType(name);
    const element = this.place(this.draft.addElement(this.parentForNew(), type, firstAttribute));
    if (LISTED.has(type) && this.isAfterForm()) this.draft.setParsedForm(element, this.form);
    return element;
  }

  /** HTML: "insert a foreign element". A self-closing one isn't left open. */
  insertForeign({ name, firstAttribute, selfClosing }: Token, namespace: Namespace): NodeId {
    const type = elementType(name, namespace);
    const element = this.place(this.draft.addElement(this.parentForNew(), type, firstAttribute));
    if (!selfClosing) this.open.pushForeign(element, type);
    return element;
  }

  insertText(start: number, end: number, form: TextForm): void {
    if (start === end) return;
    if (this.mustFoster(this.open.currentType())) this.fosterParent(this.draft.addLooseText(start, end, form));
    else this.draft.addText(this.open.currentNode(), start, end, form);
  }

  /** Inserts the white space that a text token starts with, and drops it from the token. Says whether that was all. */
  insertLeadingWhitespace(token: Token): boolean {
    const { start } = token;
    const wasAll = this.skipLeadingWhitespace(token);
    this.insertText(start, token.start, token.form);
    return wasAll;
  }

  skipLeadingWhitespace(token: Token): boolean {
    token.start = whitespaceEnd(this.draft.source.bytes, token.start, token.end, token.form);
    return token.start === token.end;
  }

  isAllWhitespace({ start, end, form }: TextPiece): boolean {
    return whitespaceEnd(this.draft.source.bytes, start, end, form) === end;
  }

  insertComment(token: Token): Then {
    this.draft.addComment(this.open.currentNode(), token.start, token.end);
    return Then.Done;
  }

  /** Holds back a comment that comes after the body, which may yet grow, so that ids stay in document order. */
  insertLateComment(parent: NodeId, { start, end }: Token): Then {
    this.lateComments.push({ parent, start, end });
    return Then.Done;
  }

  /** Inserts the comments that were held back for the current node. */
  releaseLateComments(): void {
    const current = this.open.currentNode();
    for (const { parent, start, end } of this.lateComments)
      if (parent === current) this.draft.addComment(parent, start, end);
    this.lateComments = this.lateComments.filter(({ parent }) => parent !== current);
  }

  /** HTML: the "generic raw text" and "generic RCDATA element parsing algorithm". */
  parseText(token: Token, state: ContentState): Then {
    this.insert(token.name, token.firstAttribute);
    this.contentState = state;
    this.appropriateEndTag = token.name;
    this.originalMode = this.mode;
    return this.switchTo(Mode.Text);
  }

  /** Adds the attributes of a second `<html>` or `<body>` tag that `element` lacks. */
  mergeAttributes(element: NodeId, token: Token): void {
    if (token.firstAttribute === NONE) return;
    const { draft } = this;
    const known = (this.mergedAttributes ??= new Map<NodeId, Map<Name, AttributeId>>()).get(element);
    const merged = known ?? new Map<Name, AttributeId>();
    this.mergedAttributes.set(element, merged);
    for (const first of [known === undefined ? draft.firstAttribute(element) : NONE, token.firstAttribute]) {
      for (let attribute = first; attribute !== NONE; attribute = draft.nextAttribute(attribute)) {
        const name = draft.attributeNameId(attribute);
        if (!merged.has(name)) merged.set(name, attribute);
      }
    }
  }

  mustFoster(target: ElementType): boolean {
    return this.fosterParenting && TABLE_FRAME.has(target);
  }

  /** HTML: "the appropriate place for inserting a node", when that is outside the table. */
  fosterParent(node: NodeId): void {
    const { draft, open } = this;
    const table = open.find(Name.Table);
    const template = open.find(Name.Template);
    if (table > template) draft.move(node, draft.parent(open.nodeAt(table)), open.nodeAt(table));
    else draft.move(node, open.nodeAt(Math.max(template, 1)), NONE);
  }

  /** HTML: "reconstruct the active formatting elements". */
  reconstructFormatting(): void {
    for (let entry = this.formatting.firstToReopen(); entry !== undefined; entry = entry.next) {
      this.open.push(this.place(this.draft.addCopy(this.parentForNew(), entry.node)), htmlType(entry.name));
      this.formatting.attach(entry, this.open.top);
    }
  }

  /** HTML: "generate implied end tags". A rule that goes on to pop through an element has no need of it. */
  generateImpliedEndTags(except: Name = Name.None): void {
    while (IMPLIED_END.has(this.open.currentType()) && !this.open.currentIs(except)) this.open.pop();
  }

  /** Closes the topmost element called `name` if it is in scope, and says whether it was. */
  closeInScope(name: Name, scope: TypeSet): boolean {
    const slot = this.open.findInScope(name, scope);
    if (slot !== 0) this.open.popThrough(slot);
    return slot !== 0;
  }

  /** HTML: "close a p element", if one is in button scope. */
  closeParagraph(): boolean {
    return this.closeInScope(Name.P, BUTTON_SCOPE);
  }

  /** HTML: "reset the insertion mode appropriately". */
  resetMode(): void {
    const slot = this.open.findAny(MODE_SETTERS);
    const isContext = slot === 1 && this.isFragment();
    const type = isContext ? this.context : this.open.typeAt(slot);
    const mode = MODE_INSIDE.get(type) ?? Mode.InBody;
    if (type === htmlType(Name.Template)) this.mode = this.templateModes.at(-1) ?? Mode.InBody;
    else if (type === htmlType(Name.Html)) this.mode = this.head === NONE ? Mode.BeforeHead : Mode.AfterHead;
    else this.mode = isContext && (mode === Mode.InCell || mode === Mode.InHead) ? Mode.InBody : mode;
  }

  /** HTML: "parsing HTML fragments". The fragment itself stands in for the `<html>` element. */
  beginFragment(context: ElementType, contentState: ContentState): void {
    this.context = context;
    this.contentState = contentState;
    this.open.push(ROOT, htmlType(Name.Html));
    if (context === htmlType(Name.Template)) this.templateModes.push(Mode.InTemplate);
    // The context is outside the tree, so the pointer only has to be set.
    if (context === htmlType(Name.Form)) this.form = ROOT;
    this.resetMode();
  }

  /** HTML: "stop parsing". */
  finish(): Tree {
    const { draft, open } = this;
    open.popThrough(2);
    this.releaseLateComments();
    open.pop();
    this.releaseLateComments();
    for (const [element, merged] of this.mergedAttributes ?? []) draft.replaceAttributes(element, merged.values());
    if (this.hasSelectedContent) fillSelectedContent(draft);
    return draft.finish({ doctype: this.doctype, quirks: this.quirks, scripting: this.scripting });
  }

  private parentForNew(): NodeId {
    return this.mustFoster(this.open.currentType()) ? NONE : this.open.currentNode();
  }

  private place(node: NodeId): NodeId {
    if (this.draft.parent(node) === NONE) this.fosterParent(node);
    return node;
  }
}
