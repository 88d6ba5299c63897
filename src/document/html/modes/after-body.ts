/** The insertion modes after the body, and those of framesets. */
import { Name } from '../../tree/known-names.js';
import { ROOT } from '../../tree/records.js';
import { Mode, Then } from '../builder/mode.js';
import type { TreeBuilder } from '../builder/tree-builder.js';
import { type Token, TokenKind } from '../token.js';
import { inBody, textInBody } from './in-body.js';
import { ignoreAllButWhitespace } from './in-table.js';

/** The rules that "after body" and "after after body" share. */
function pastBody(builder: TreeBuilder, token: Token): Then {
  // As in Chromium, white space here reopens no formatting element. By the standard, the newline that ends a file
  // would give a second copy of an unclosed link.
  if (token.kind === TokenKind.Text && builder.insertLeadingWhitespace(token)) return Then.Done;
  const leavesBodyClosed =
    token.kind === TokenKind.Doctype || token.kind === TokenKind.EndOfFile || token.isStartTag(Name.Html);
  return leavesBodyClosed ? inBody(builder, token) : builder.reprocessIn(Mode.InBody);
}

export function afterBody(builder: TreeBuilder, token: Token): Then {
  if (token.kind === TokenKind.Comment) return builder.insertLateComment(builder.open.nodeAt(1), token);
  if (token.isEndTag(Name.Html)) return builder.isFragment() ? Then.Done : builder.switchTo(Mode.AfterAfterBody);
  return pastBody(builder, token);
}

export function afterAfterBody(builder: TreeBuilder, token: Token): Then {
  return token.kind === TokenKind.Comment ? builder.insertLateComment(ROOT, token) : pastBody(builder, token);
}

/** The rules that "in frameset" and "after frameset" share. */
function aroundFrames(builder: TreeBuilder, token: Token): Then {
  if (token.kind === TokenKind.Text && builder.insertLeadingWhitespace(token)) return Then.Done;
  const isAllowed = token.kind === TokenKind.Comment || token.isStartTag(Name.Html) || token.isStartTag(Name.Noframes);
  return isAllowed ? inBody(builder, token) : ignoreAllButWhitespace(token);
}

export function inFrameset(builder: TreeBuilder, token: Token): Then {
  const { open } = builder;
  if (token.isStartTag(Name.Frameset)) {
    builder.insert(Name.Frameset, token.firstAttribute);
  } else if (token.isStartTag(Name.Frame)) {
    builder.insertVoid(Name.Frame, token.firstAttribute);
  } else if (token.isEndTag(Name.Frameset) && open.top > 1) {
    open.pop();
    if (!builder.isFragment() && !open.currentIs(Name.Frameset)) builder.mode = Mode.AfterFrameset;
  } else {
    return aroundFrames(builder, token);
  }
  return Then.Done;
}

export function afterFrameset(builder: TreeBuilder, token: Token): Then {
  return token.isEndTag(Name.Html) ? builder.switchTo(Mode.AfterAfterFrameset) : aroundFrames(builder, token);
}

export function afterAfterFrameset(builder: TreeBuilder, token: Token): Then {
  if (token.kind === TokenKind.Comment) return builder.insertLateComment(ROOT, token);
  if (token.kind !== TokenKind.Text) return aroundFrames(builder, token);
  const { start, form } = token;
  const wasAll = builder.skipLeadingWhitespace(token);
  if (token.start > start) textInBody(builder, { start, end: token.start, form });
  return wasAll ? Then.Done : ignoreAllButWhitespace(token);
}
