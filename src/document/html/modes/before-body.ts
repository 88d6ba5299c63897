/** The insertion modes from the start of the document to the start of the body, and the "text" mode. */
import { htmlType } from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { NONE } from '../../tree/layout.js';
import { Mode, Then } from '../builder/mode.js';
import { setsQuirksMode } from '../builder/quirks.js';
import type { TreeBuilder } from '../builder/tree-builder.js';
import { ContentState, type Token, TokenKind } from '../token.js';
import { closeTemplate, insertHeadContent, isHeadContent } from './head-content.js';
import { inBody } from './in-body.js';

/** Before the body, these end tags imply the missing elements. Other end tags are ignored. */
function impliesBody(name: Name): boolean {
  return name === Name.Body || name === Name.Html || name === Name.Br;
}

function isIgnoredBeforeHead(builder: TreeBuilder, token: Token): boolean {
  if (token.kind === TokenKind.Text) return builder.skipLeadingWhitespace(token);
  if (token.kind === TokenKind.EndTag) return token.name !== Name.Head && !impliesBody(token.name);
  return token.kind === TokenKind.Doctype;
}

export function initial(builder: TreeBuilder, token: Token): Then {
  if (token.kind === TokenKind.Text && builder.skipLeadingWhitespace(token)) return Then.Done;
  if (token.kind === TokenKind.Comment) return builder.insertComment(token);
  if (token.kind === TokenKind.Doctype && token.doctype !== null) {
    builder.draft.addDoctype();
    builder.doctype = token.doctype;
    builder.quirks = setsQuirksMode(token.doctype);
    return builder.switchTo(Mode.BeforeHtml);
  }
  builder.quirks = true;
  return builder.reprocessIn(Mode.BeforeHtml);
}

export function beforeHtml(builder: TreeBuilder, token: Token): Then {
  if (isIgnoredBeforeHead(builder, token)) return Then.Done;
  if (token.kind === TokenKind.Comment) return builder.insertComment(token);
  const isWritten = token.isStartTag(Name.Html);
  builder.insert(Name.Html, isWritten ? token.firstAttribute : NONE);
  return isWritten ? builder.switchTo(Mode.BeforeHead) : builder.reprocessIn(Mode.BeforeHead);
}

export function beforeHead(builder: TreeBuilder, token: Token): Then {
  if (isIgnoredBeforeHead(builder, token)) return Then.Done;
  if (token.kind === TokenKind.Comment) return builder.insertComment(token);
  if (token.isStartTag(Name.Html)) return inBody(builder, token);
  const isWritten = token.isStartTag(Name.Head);
  builder.head = builder.insert(Name.Head, isWritten ? token.firstAttribute : NONE);
  return isWritten ? builder.switchTo(Mode.InHead) : builder.reprocessIn(Mode.InHead);
}

/** The rules that "in head", "in head noscript" and "after head" share. Says whether one of them took the token. */
function tookCommonToken(builder: TreeBuilder, token: Token): boolean {
  if (token.kind === TokenKind.Text) return builder.insertLeadingWhitespace(token);
  if (token.kind === TokenKind.Comment) builder.insertComment(token);
  else if (token.isStartTag(Name.Html)) inBody(builder, token);
  else return token.kind === TokenKind.Doctype || token.isStartTag(Name.Head);
  return true;
}

export function inHead(builder: TreeBuilder, token: Token): Then {
  if (isHeadContent(token)) return insertHeadContent(builder, token);
  if (tookCommonToken(builder, token)) return Then.Done;
  if (token.isStartTag(Name.Noscript)) {
    if (builder.scripting) return builder.parseText(token, ContentState.RawText);
    builder.insert(Name.Noscript, token.firstAttribute);
    return builder.switchTo(Mode.InHeadNoscript);
  }
  if (token.isEndTag(Name.Template)) return closeTemplate(builder);
  if (token.kind === TokenKind.EndTag && token.name !== Name.Head && !impliesBody(token.name)) return Then.Done;
  builder.open.pop();
  return token.isEndTag(Name.Head) ? builder.switchTo(Mode.AfterHead) : builder.reprocessIn(Mode.AfterHead);
}

export function inHeadNoscript(builder: TreeBuilder, token: Token): Then {
  if (tookCommonToken(builder, token) || token.isStartTag(Name.Noscript)) return Then.Done;
  if (token.kind === TokenKind.StartTag) {
    switch (token.name) {
      case Name.Basefont:
      case Name.Bgsound:
      case Name.Link:
      case Name.Meta:
      case Name.Noframes:
      case Name.Style:
        return insertHeadContent(builder, token);
      default:
    }
  }
  if (token.kind === TokenKind.EndTag && token.name !== Name.Noscript && token.name !== Name.Br) return Then.Done;
  builder.open.pop();
  return token.isEndTag(Name.Noscript) ? builder.switchTo(Mode.InHead) : builder.reprocessIn(Mode.InHead);
}

export function afterHead(builder: TreeBuilder, token: Token): Then {
  if (tookCommonToken(builder, token)) return Then.Done;
  if (token.isStartTag(Name.Body)) {
    builder.insert(Name.Body, token.firstAttribute);
    builder.framesetOk = false;
    return builder.switchTo(Mode.InBody);
  }
  if (token.isStartTag(Name.Frameset)) {
    builder.insert(Name.Frameset, token.firstAttribute);
    return builder.switchTo(Mode.InFrameset);
  }
  if (isHeadContent(token)) {
    const { open } = builder;
    builder.draft.abandonOrder();
    open.push(builder.head, htmlType(Name.Head));
    insertHeadContent(builder, token);
    open.remove(open.find(Name.Head));
    return Then.Done;
  }
  if (token.kind === TokenKind.EndTag && !impliesBody(token.name)) return Then.Done;
  builder.insert(Name.Body);
  builder.framesetOk = true;
  return builder.reprocessIn(Mode.InBody);
}

export function inText(builder: TreeBuilder, token: Token): Then {
  if (token.kind === TokenKind.Text) {
    builder.insertText(token.start, token.end, token.form);
    return Then.Done;
  }
  builder.open.pop();
  builder.mode = builder.originalMode;
  return token.kind === TokenKind.EndOfFile ? Then.Reprocess : Then.Done;
}
