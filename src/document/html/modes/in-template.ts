import { htmlType } from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { Mode, Then } from '../builder/mode.js';
import type { TreeBuilder } from '../builder/tree-builder.js';
import { CELLS, TABLE_PARTS } from '../element-sets.js';
import { type Token, TokenKind } from '../token.js';
import { closeTemplate, insertHeadContent, isHeadContent } from './head-content.js';
import { inBody } from './in-body.js';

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
