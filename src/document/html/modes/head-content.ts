/** The rules of the "in head" mode that other modes share. */
import { htmlType } from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { Mode, Then } from '../builder/mode.js';
import type { TreeBuilder } from '../builder/tree-builder.js';
import { HEAD_CONTENT } from '../element-sets.js';
import { ContentState, type Token, TokenKind } from '../token.js';

/** In head: the start tag "template". */
export function openTemplate(builder: TreeBuilder, token: Token): Then {
  const template = builder.insertVoid(Name.Template, token.firstAttribute);
  builder.open.push(builder.draft.addTemplateContent(template), htmlType(Name.Template));
  builder.formatting.pushMarker();
  builder.framesetOk = false;
  builder.templateModes.push(Mode.InTemplate);
  return builder.switchTo(Mode.InTemplate);
}

/** In head: the end tag "template". */
export function closeTemplate(builder: TreeBuilder): Then {
  if (!builder.isInTemplate()) return Then.Done;
  builder.open.popThrough(builder.open.find(Name.Template));
  builder.formatting.clearToLastMarker();
  builder.templateModes.pop();
  builder.resetMode();
  return Then.Done;
}

export function endOfFileInTemplate(builder: TreeBuilder): Then {
  if (!builder.isInTemplate()) return Then.Done;
  closeTemplate(builder);
  return Then.Reprocess;
}

/** The rules of "in head" for the start tags in `HEAD_CONTENT`. */
export function insertHeadContent(builder: TreeBuilder, token: Token): Then {
  switch (token.name) {
    case Name.Title:
      return builder.parseText(token, ContentState.RcData);
    case Name.Noframes:
    case Name.Style:
      return builder.parseText(token, ContentState.RawText);
    case Name.Script:
      return builder.parseText(token, ContentState.ScriptData);
    case Name.Template:
      return openTemplate(builder, token);
    default:
      builder.insertVoid(token.name, token.firstAttribute);
      return Then.Done;
  }
}

export function isHeadContent(token: Token): boolean {
  return token.kind === TokenKind.StartTag && HEAD_CONTENT.has(htmlType(token.name));
}
