import type { TextPiece } from '../../tree/records.js';
import { Then } from '../builder/mode.js';
import type { TreeBuilder } from '../builder/tree-builder.js';
import { type Token, TokenKind } from '../token.js';
import { endOfFileInTemplate } from './head-content.js';
import { endTagInBody } from './in-body-end-tags.js';
import { startTagInBody } from './in-body-start-tags.js';

export function textInBody(builder: TreeBuilder, text: TextPiece): Then {
  builder.reconstructFormatting();
  builder.insertText(text.start, text.end, text.form);
  builder.framesetOk &&= builder.isAllWhitespace(text);
  return Then.Done;
}

export function inBody(builder: TreeBuilder, token: Token): Then {
  switch (token.kind) {
    case TokenKind.StartTag:
      return startTagInBody(builder, token);
    case TokenKind.EndTag:
      return endTagInBody(builder, token);
    case TokenKind.Text:
      return textInBody(builder, token);
    case TokenKind.Comment:
      return builder.insertComment(token);
    case TokenKind.EndOfFile:
      return endOfFileInTemplate(builder);
    default:
      return Then.Done;
  }
}
