import { htmlType } from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { NONE } from '../../tree/layout.js';
import { closeOrdinaryElement, runAdoptionAgency } from '../builder/adoption-agency.js';
import { Mode, Then } from '../builder/mode.js';
import type { TreeBuilder } from '../builder/tree-builder.js';
import { BLOCKS, FORMATTING, HEADINGS, LIST_ITEM_SCOPE, SCOPE } from '../element-sets.js';
import { type Token, TokenKind } from '../token.js';
import { closeTemplate } from './head-content.js';
import { startTagInBody } from './in-body-start-tags.js';

function closeForm(builder: TreeBuilder): void {
  if (builder.isParsingTemplateContents()) {
    builder.closeInScope(Name.Form, SCOPE);
    return;
  }
  const { open, form } = builder;
  builder.form = NONE;
  const slot = open.findInScope(Name.Form, SCOPE);
  if (slot === 0 || open.nodeAt(slot) !== form) return;
  builder.generateImpliedEndTags();
  open.remove(slot);
}

function closeHeading({ open }: TreeBuilder): void {
  const slot = open.findAny(HEADINGS);
  if (open.isInScope(slot, SCOPE)) open.popThrough(slot);
}

export function endTagInBody(builder: TreeBuilder, token: Token): Then {
  const { name } = token;
  switch (name) {
    case Name.Template:
      return closeTemplate(builder);
    case Name.Body:
    case Name.Html:
      if (builder.open.findInScope(Name.Body, SCOPE) === 0) return Then.Done;
      return name === Name.Body ? builder.switchTo(Mode.AfterBody) : builder.reprocessIn(Mode.AfterBody);
    case Name.Br:
      return startTagInBody(builder, token.asTag(TokenKind.StartTag, Name.Br, NONE, false));
    case Name.Form:
      closeForm(builder);
      break;
    case Name.P:
      if (!builder.closeParagraph()) builder.insertVoid(Name.P, NONE);
      break;
    case Name.Li:
      builder.closeInScope(name, LIST_ITEM_SCOPE);
      break;
    case Name.Button:
    case Name.Dd:
    case Name.Dt:
    case Name.Listing:
    case Name.Pre:
    case Name.Select:
      builder.closeInScope(name, SCOPE);
      break;
    case Name.Applet:
    case Name.Marquee:
    case Name.Object:
      if (builder.closeInScope(name, SCOPE)) builder.formatting.clearToLastMarker();
      break;
    default:
      if (BLOCKS.has(htmlType(name))) builder.closeInScope(name, SCOPE);
      else if (FORMATTING.has(htmlType(name))) runAdoptionAgency(builder, name);
      else if (HEADINGS.has(htmlType(name))) closeHeading(builder);
      else closeOrdinaryElement(builder, name);
  }
  return Then.Done;
}
