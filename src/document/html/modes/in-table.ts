/** The insertion modes of tables. */
import { htmlType, TypeSet } from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { NONE } from '../../tree/layout.js';
import { Mode, Then } from '../builder/mode.js';
import type { TreeBuilder } from '../builder/tree-builder.js';
import { CELLS, ROW_GROUPS, TABLE_FRAME, TABLE_PARTS, TABLE_SCOPE } from '../element-sets.js';
import { type Token, TokenKind } from '../token.js';
import { closeTemplate, insertHeadContent } from './head-content.js';
import { inBody, textInBody } from './in-body.js';
import { isHiddenInput } from './in-body-start-tags.js';

/** HTML: "clear the stack back to a table body context" and "a table row context". A table's is `TABLE_SCOPE`. */
const ROW_GROUP_CONTEXT = TypeSet.of([Name.Html, Name.Template]).with(ROW_GROUPS);
const ROW_CONTEXT = TypeSet.of([Name.Html, Name.Template, Name.Tr]);
/** End tags that a table mode ignores unless it has a rule for them. */
const IGNORED_END_TAGS = TABLE_PARTS.with(TypeSet.of([Name.Body, Name.Html]));

function isStartTagIn(token: Token, types: TypeSet): boolean {
  return token.kind === TokenKind.StartTag && types.has(htmlType(token.name));
}

function isEndTagIn(token: Token, types: TypeSet): boolean {
  return token.kind === TokenKind.EndTag && types.has(htmlType(token.name));
}

/** In table: "anything else". */
function fosterToken(builder: TreeBuilder, token: Token): Then {
  builder.fosterParenting = true;
  const then = inBody(builder, token);
  builder.fosterParenting = false;
  return then;
}

function closeTable(builder: TreeBuilder): boolean {
  const wasOpen = builder.closeInScope(Name.Table, TABLE_SCOPE);
  if (wasOpen) builder.resetMode();
  return wasOpen;
}

function tablePartInTable(builder: TreeBuilder, token: Token): Then {
  builder.open.popWhileNotIn(TABLE_SCOPE);
  const isColumn = token.name === Name.Col;
  if (isColumn || token.name === Name.Tr || CELLS.has(htmlType(token.name))) {
    builder.insert(isColumn ? Name.Colgroup : Name.Tbody);
    return builder.reprocessIn(isColumn ? Mode.InColumnGroup : Mode.InTableBody);
  }
  builder.insert(token.name, token.firstAttribute);
  if (token.name !== Name.Caption)
    return builder.switchTo(token.name === Name.Colgroup ? Mode.InColumnGroup : Mode.InTableBody);
  builder.formatting.pushMarker();
  return builder.switchTo(Mode.InCaption);
}

function startTagInTable(builder: TreeBuilder, token: Token): Then {
  switch (token.name) {
    case Name.Table:
      return closeTable(builder) ? Then.Reprocess : Then.Done;
    case Name.Style:
    case Name.Script:
    case Name.Template:
      return insertHeadContent(builder, token);
    case Name.Input:
      if (!isHiddenInput(builder, token)) return fosterToken(builder, token);
      builder.insertVoid(Name.Input, token.firstAttribute);
      return Then.Done;
    case Name.Form:
      if (builder.isParsingTemplateContents()) builder.insertVoid(Name.Form, token.firstAttribute);
      else if (builder.form === NONE) builder.form = builder.insertVoid(Name.Form, token.firstAttribute);
      return Then.Done;
    default:
      return isStartTagIn(token, TABLE_PARTS) ? tablePartInTable(builder, token) : fosterToken(builder, token);
  }
}

export function inTable(builder: TreeBuilder, token: Token): Then {
  switch (token.kind) {
    case TokenKind.StartTag:
      return startTagInTable(builder, token);
    case TokenKind.EndTag:
      if (token.name === Name.Table) closeTable(builder);
      else if (!isEndTagIn(token, IGNORED_END_TAGS)) return fosterToken(builder, token);
      return Then.Done;
    case TokenKind.Text:
    case TokenKind.Nul:
      if (!TABLE_FRAME.has(builder.open.currentType()) && !builder.open.currentIs(Name.Template)) {
        return fosterToken(builder, token);
      }
      builder.originalMode = builder.mode;
      return builder.reprocessIn(Mode.InTableText);
    default:
      return inBody(builder, token);
  }
}

export function inTableText(builder: TreeBuilder, token: Token): Then {
  const pending = builder.pendingTableText;
  if (token.kind === TokenKind.Text) pending.push({ start: token.start, end: token.end, form: token.form });
  if (token.kind === TokenKind.Text || token.kind === TokenKind.Nul) return Then.Done;
  builder.fosterParenting = !pending.every((piece) => builder.isAllWhitespace(piece));
  for (const piece of pending) {
    if (builder.fosterParenting) textInBody(builder, piece);
    else builder.insertText(piece.start, piece.end, piece.form);
  }
  builder.fosterParenting = false;
  builder.pendingTableText = [];
  return builder.reprocessIn(builder.originalMode);
}

export function inCaption(builder: TreeBuilder, token: Token): Then {
  const isOwnEnd = token.isEndTag(Name.Caption);
  if (isOwnEnd || token.isEndTag(Name.Table) || isStartTagIn(token, TABLE_PARTS)) {
    if (!builder.closeInScope(Name.Caption, TABLE_SCOPE)) return Then.Done;
    builder.formatting.clearToLastMarker();
    return isOwnEnd ? builder.switchTo(Mode.InTable) : builder.reprocessIn(Mode.InTable);
  }
  return isEndTagIn(token, IGNORED_END_TAGS) ? Then.Done : inBody(builder, token);
}

export function inColumnGroup(builder: TreeBuilder, token: Token): Then {
  if (token.kind === TokenKind.Text && builder.insertLeadingWhitespace(token)) return Then.Done;
  if (token.isStartTag(Name.Col)) {
    builder.insertVoid(Name.Col, token.firstAttribute);
    return Then.Done;
  }
  if (token.isEndTag(Name.Col)) return Then.Done;
  if (token.isEndTag(Name.Template)) return closeTemplate(builder);
  const { kind } = token;
  const isCommon = kind === TokenKind.Comment || kind === TokenKind.Doctype || kind === TokenKind.EndOfFile;
  if (isCommon || token.isStartTag(Name.Html) || token.isStartTag(Name.Template)) return inBody(builder, token);
  if (!builder.open.currentIs(Name.Colgroup)) return ignoreAllButWhitespace(token);
  builder.open.pop();
  return token.isEndTag(Name.Colgroup) ? builder.switchTo(Mode.InTable) : builder.reprocessIn(Mode.InTable);
}

/** Ignores a token. Of a text it ignores one byte and reprocesses the rest, since white space in it still counts. */
export function ignoreAllButWhitespace(token: Token): Then {
  return token.kind === TokenKind.Text && ++token.start < token.end ? Then.Reprocess : Then.Done;
}

export function inTableBody(builder: TreeBuilder, token: Token): Then {
  const { open } = builder;
  const isRow = token.isStartTag(Name.Tr);
  if (isRow || isStartTagIn(token, CELLS)) {
    open.popWhileNotIn(ROW_GROUP_CONTEXT);
    builder.insert(Name.Tr, isRow ? token.firstAttribute : NONE);
    return isRow ? builder.switchTo(Mode.InRow) : builder.reprocessIn(Mode.InRow);
  }
  if (isEndTagIn(token, ROW_GROUPS)) {
    return builder.closeInScope(token.name, TABLE_SCOPE) ? builder.switchTo(Mode.InTable) : Then.Done;
  }
  if (isStartTagIn(token, TABLE_PARTS) || token.isEndTag(Name.Table)) {
    const group = open.findAny(ROW_GROUPS);
    if (!open.isInScope(group, TABLE_SCOPE)) return Then.Done;
    open.popThrough(group);
    return builder.reprocessIn(Mode.InTable);
  }
  return inTable(builder, token);
}

export function inRow(builder: TreeBuilder, token: Token): Then {
  if (isStartTagIn(token, CELLS)) {
    builder.open.popWhileNotIn(ROW_CONTEXT);
    builder.insert(token.name, token.firstAttribute);
    builder.formatting.pushMarker();
    return builder.switchTo(Mode.InCell);
  }
  if (isEndTagIn(token, ROW_GROUPS) && builder.open.findInScope(token.name, TABLE_SCOPE) === 0) return Then.Done;
  if (isStartTagIn(token, TABLE_PARTS) || isEndTagIn(token, TABLE_FRAME)) {
    if (!builder.closeInScope(Name.Tr, TABLE_SCOPE)) return Then.Done;
    return token.isEndTag(Name.Tr) ? builder.switchTo(Mode.InTableBody) : builder.reprocessIn(Mode.InTableBody);
  }
  return inTable(builder, token);
}

export function inCell(builder: TreeBuilder, token: Token): Then {
  const { open } = builder;
  const isOwnEnd = isEndTagIn(token, CELLS);
  if (isOwnEnd || isEndTagIn(token, TABLE_FRAME)) {
    if (open.findInScope(token.name, TABLE_SCOPE) === 0) return Then.Done;
  } else if (!isStartTagIn(token, TABLE_PARTS)) {
    return isEndTagIn(token, IGNORED_END_TAGS) ? Then.Done : inBody(builder, token);
  }
  open.popThrough(open.findAny(CELLS));
  builder.formatting.clearToLastMarker();
  return isOwnEnd ? builder.switchTo(Mode.InRow) : builder.reprocessIn(Mode.InRow);
}
