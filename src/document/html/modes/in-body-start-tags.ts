import { asciiLowerCase } from '../../../util/ascii.js';
import { byName, htmlType, type NameRow } from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { Namespace, NONE } from '../../tree/layout.js';
import { runAdoptionAgency } from '../builder/adoption-agency.js';
import { Mode, Then } from '../builder/mode.js';
import type { TreeBuilder } from '../builder/tree-builder.js';
import { BLOCKS, FORMATTING, HEAD_CONTENT, HEADINGS, LIST_ITEM_BARRIERS, SCOPE, TABLE_PARTS } from '../element-sets.js';
import { ContentState, type Token } from '../token.js';
import { insertHeadContent } from './head-content.js';

type Rule = (builder: TreeBuilder, token: Token) => void;

function ordinary(builder: TreeBuilder, token: Token): void {
  builder.reconstructFormatting();
  builder.insert(token.name, token.firstAttribute);
}

function ignored(): void {}

function block(builder: TreeBuilder, token: Token): void {
  builder.closeParagraph();
  builder.insert(token.name, token.firstAttribute);
}

function html(builder: TreeBuilder, token: Token): void {
  if (!builder.isInTemplate() && !builder.isFragment()) builder.mergeAttributes(builder.open.nodeAt(1), token);
}

function body(builder: TreeBuilder, token: Token): void {
  const slot = builder.open.find(Name.Body);
  if (slot === 0 || builder.isInTemplate()) return;
  builder.framesetOk = false;
  builder.mergeAttributes(builder.open.nodeAt(slot), token);
}

function frameset(builder: TreeBuilder, token: Token): void {
  const slot = builder.open.find(Name.Body);
  if (slot === 0 || !builder.framesetOk) return;
  builder.draft.detach(builder.open.nodeAt(slot));
  builder.open.popThrough(slot);
  builder.releaseLateComments();
  builder.insert(Name.Frameset, token.firstAttribute);
  builder.mode = Mode.InFrameset;
}

function heading(builder: TreeBuilder, token: Token): void {
  builder.closeParagraph();
  if (HEADINGS.has(builder.open.currentType())) builder.open.pop();
  builder.insert(token.name, token.firstAttribute);
}

function preformatted(builder: TreeBuilder, token: Token): void {
  block(builder, token);
  builder.skipsNewline = true;
  builder.framesetOk = false;
}

function form(builder: TreeBuilder, token: Token): void {
  const usesPointer = !builder.isParsingTemplateContents();
  if (usesPointer && builder.form !== NONE) return;
  block(builder, token);
  if (usesPointer) builder.form = builder.open.currentNode();
}

function listItem(builder: TreeBuilder, token: Token): void {
  const { open } = builder;
  const previous = token.name === Name.Li ? open.find(Name.Li) : Math.max(open.find(Name.Dd), open.find(Name.Dt));
  if (open.isInScope(previous, LIST_ITEM_BARRIERS)) open.popThrough(previous);
  builder.framesetOk = false;
  block(builder, token);
}

function plaintext(builder: TreeBuilder, token: Token): void {
  block(builder, token);
  builder.contentState = ContentState.PlainText;
}

function button(builder: TreeBuilder, token: Token): void {
  builder.closeInScope(Name.Button, SCOPE);
  ordinary(builder, token);
  builder.framesetOk = false;
}

function formattingElement(builder: TreeBuilder, token: Token): void {
  ordinary(builder, token);
  builder.formatting.pushCurrent(token.name);
}

function anchor(builder: TreeBuilder, token: Token): void {
  const { formatting, open } = builder;
  const entry = formatting.find(Name.A);
  if (entry !== undefined) {
    const unclosed = entry.node;
    runAdoptionAgency(builder, Name.A);
    if (entry.node === unclosed) {
      if (formatting.isOpen(entry)) open.remove(entry.slot);
      formatting.remove(entry);
    }
  }
  formattingElement(builder, token);
}

function nobr(builder: TreeBuilder, token: Token): void {
  builder.reconstructFormatting();
  if (builder.open.findInScope(Name.Nobr, SCOPE) !== 0) runAdoptionAgency(builder, Name.Nobr);
  formattingElement(builder, token);
}

function embeddedObject(builder: TreeBuilder, token: Token): void {
  ordinary(builder, token);
  builder.formatting.pushMarker();
  builder.framesetOk = false;
}

function table(builder: TreeBuilder, token: Token): void {
  if (!builder.quirks) builder.closeParagraph();
  builder.insert(Name.Table, token.firstAttribute);
  builder.framesetOk = false;
  builder.mode = Mode.InTable;
}

function inlineVoid(builder: TreeBuilder, token: Token): void {
  builder.reconstructFormatting();
  builder.insertVoid(token.name === Name.Image ? Name.Img : token.name, token.firstAttribute);
  builder.framesetOk = false;
}

export function isHiddenInput({ draft }: TreeBuilder, token: Token): boolean {
  const type = draft.findAttributeFrom(token.firstAttribute, Name.Type);
  return type !== NONE && asciiLowerCase(draft.attributeValue(type)) === 'hidden';
}

function input(builder: TreeBuilder, token: Token): void {
  if (builder.context === htmlType(Name.Select)) return;
  builder.closeInScope(Name.Select, SCOPE);
  builder.reconstructFormatting();
  builder.insertVoid(Name.Input, token.firstAttribute);
  builder.framesetOk &&= isHiddenInput(builder, token);
}

function mediaPart(builder: TreeBuilder, token: Token): void {
  builder.insertVoid(token.name, token.firstAttribute);
}

function isInSelect(builder: TreeBuilder): boolean {
  return builder.open.findInScope(Name.Select, SCOPE) !== 0;
}

function horizontalRule(builder: TreeBuilder, token: Token): void {
  builder.closeParagraph();
  if (isInSelect(builder)) builder.generateImpliedEndTags();
  builder.insertVoid(Name.Hr, token.firstAttribute);
  builder.framesetOk = false;
}

function textarea(builder: TreeBuilder, token: Token): void {
  builder.parseText(token, ContentState.RcData);
  builder.skipsNewline = true;
  builder.framesetOk = false;
}

function rawText(builder: TreeBuilder, token: Token): void {
  builder.parseText(token, ContentState.RawText);
}

function xmp(builder: TreeBuilder, token: Token): void {
  builder.closeParagraph();
  builder.reconstructFormatting();
  iframe(builder, token);
}

function iframe(builder: TreeBuilder, token: Token): void {
  builder.framesetOk = false;
  rawText(builder, token);
}

function noscript(builder: TreeBuilder, token: Token): void {
  (builder.scripting ? rawText : ordinary)(builder, token);
}

function select(builder: TreeBuilder, token: Token): void {
  if (builder.context === htmlType(Name.Select) || builder.closeInScope(Name.Select, SCOPE)) return;
  ordinary(builder, token);
  builder.framesetOk = false;
}

function optionOrGroup(builder: TreeBuilder, token: Token): void {
  if (isInSelect(builder)) builder.generateImpliedEndTags(token.name === Name.Option ? Name.Optgroup : Name.None);
  else if (builder.open.currentIs(Name.Option)) builder.open.pop();
  ordinary(builder, token);
}

function selectedContent(builder: TreeBuilder, token: Token): void {
  builder.hasSelectedContent = true;
  ordinary(builder, token);
}

function rubyPart(builder: TreeBuilder, token: Token): void {
  const isAnnotation = token.name === Name.Rp || token.name === Name.Rt;
  if (builder.open.findInScope(Name.Ruby, SCOPE) !== 0)
    builder.generateImpliedEndTags(isAnnotation ? Name.Rtc : Name.None);
  builder.insert(token.name, token.firstAttribute);
}

function foreignRoot(builder: TreeBuilder, token: Token): void {
  builder.reconstructFormatting();
  builder.insertForeign(token, token.name === Name.Svg ? Namespace.Svg : Namespace.MathMl);
}

const RULE_ROWS: readonly NameRow<Rule>[] = [
  [HEAD_CONTENT, insertHeadContent],
  [BLOCKS, block],
  [HEADINGS, heading],
  [FORMATTING, formattingElement],
  [TABLE_PARTS, ignored],
  [[Name.Frame, Name.Head], ignored],
  [[Name.Html], html],
  [[Name.Body], body],
  [[Name.Frameset], frameset],
  [[Name.P], block],
  [[Name.Pre, Name.Listing], preformatted],
  [[Name.Form], form],
  [[Name.Li, Name.Dd, Name.Dt], listItem],
  [[Name.Plaintext], plaintext],
  [[Name.Button], button],
  [[Name.A], anchor],
  [[Name.Nobr], nobr],
  [[Name.Applet, Name.Marquee, Name.Object], embeddedObject],
  [[Name.Table], table],
  [[Name.Area, Name.Br, Name.Embed, Name.Image, Name.Img, Name.Keygen, Name.Wbr], inlineVoid],
  [[Name.Input], input],
  [[Name.Param, Name.Source, Name.Track], mediaPart],
  [[Name.Hr], horizontalRule],
  [[Name.Textarea], textarea],
  [[Name.Xmp], xmp],
  [[Name.Iframe], iframe],
  [[Name.Noembed], rawText],
  [[Name.Noscript], noscript],
  [[Name.Select], select],
  [[Name.Option, Name.Optgroup], optionOrGroup],
  [[Name.SelectedContent], selectedContent],
  [[Name.Rb, Name.Rtc, Name.Rp, Name.Rt], rubyPart],
  [[Name.Math, Name.Svg], foreignRoot],
];

const RULES: readonly Rule[] = byName(RULE_ROWS, ordinary);

/** Whether the start tag has no rule of its own. */
export function isOrdinaryStartTag(name: Name): boolean {
  return name >= RULES.length || RULES[name] === ordinary;
}

export function startTagInBody(builder: TreeBuilder, token: Token): Then {
  (token.name < RULES.length ? RULES[token.name] : ordinary)(builder, token);
  return Then.Done;
}
