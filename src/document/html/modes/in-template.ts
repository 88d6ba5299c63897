import { htmlType } from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { Mode, Then } from '../builder/mode.js';
import type { TreeBuilder } from '../builder/tree-builder.js';
import { CELLS, TABLE_PARTS } from '../element-sets.js';
import { type Token, TokenKind } from '../token.js';
import { insertHeadContent, isHeadContent } from './before-body.js';
import { inBody } from './in-body.js';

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

function modeForContent(firstTag: Name): Mode {
  if (firstTag === Name.Col) return Mode.InColumnGroup;
  if (firstTag === Name.Tr) return Mode.InTableBody;
  if (CELLS.has(htmlType(firstTag))) return Mode.InRow;
  return TABLE_PARTS.has(htmlType(firstTag)) ? Mode.InTable : Mode.InBody;
}

export function inTemplate(builder: TreeBuilder, token: Token): Then {
  if (token.kind === TokenKind.EndTag) return token.name === Name.Template ? closeTemplate(builder) : Then.Done;
  if (token.kind !== TokenKind.StartTag) return inBody(builder, token);
  if (isHeadContent(token)) return insertHeadContent(builder, token);
  const mode = modeForContent(token.name);
  builder.templateModes[builder.templateModes.length - 1] = mode;
  return builder.reprocessIn(mode);
}
