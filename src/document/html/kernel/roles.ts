/** What the standard's rules come to in well-formed markup, as tables for the kernel. */
import { byName, elementType, htmlType, TypeSet } from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { Namespace, TextForm } from '../../tree/layout.js';
import {
  BLOCKS,
  BREAKOUT,
  CELLS,
  FOREIGN_BOUNDARIES,
  FORMATTING,
  HEADINGS,
  LISTED,
  ROW_GROUPS,
} from '../element-sets.js';
import { isOrdinaryStartTag } from '../modes/in-body-start-tags.js';
import { Memory, Role, Trait, StartTagAction } from './layout.js';

/** What may hold where a start tag stands, and change what it does. */
export const enum Condition {
  InParagraph = 1 << 0,
  InButton = 1 << 1,
  InSelect = 1 << 2,
  /** A `<form>` tag would be ignored, or would not set the form pointer. */
  InForm = 1 << 3,
  /** The form pointer is set, and its form is closed. */
  AfterForm = 1 << 4,
  Scripting = 1 << 5,
  /** From here up, a bit for each name in the list of active formatting elements. */
  FormattingShift = 6,
}

const ANY_FORMATTING = -1 << Condition.FormattingShift;

// prettier-ignore
const SPECIAL_ROLES = byName<Role | undefined>([
  [FORMATTING.without(TypeSet.of([Name.Nobr])), Role.Inline],
  [[Name.Button, Name.Form, Name.Noscript], Role.Inline],
  [[Name.Area, Name.Br, Name.Embed, Name.Hr, Name.Img, Name.Input, Name.Param, Name.Source, Name.Track, Name.Wbr], Role.Void],
  [[Name.Base, Name.Link, Name.Meta], Role.Metadata],
  [[Name.Title], Role.Title],
  [[Name.Script, Name.Style], Role.Code],
  [[Name.Iframe], Role.RawText],
  [HEADINGS, Role.Heading],
  [BLOCKS, Role.Block],
  [[Name.Ol, Name.Ul], Role.List],
  [[Name.Dl], Role.DefinitionList],
  [[Name.P], Role.Paragraph],
  [[Name.Li], Role.ListItem],
  [[Name.Dd, Name.Dt], Role.Definition],
  [[Name.Select], Role.Select],
  [[Name.Option], Role.Option],
  [CELLS, Role.Cell],
  [[Name.Math, Name.Svg], Role.ForeignRoot],
  [[Name.Table], Role.Table],
  [ROW_GROUPS, Role.RowGroup],
  [[Name.Tr], Role.Row],
  [[Name.Head], Role.Head],
], undefined);

function htmlRoleOf(name: Name): Role {
  return SPECIAL_ROLES[name] ?? (isOrdinaryStartTag(name) ? Role.Inline : Role.Other);
}

function foreignRoleOf(name: Name): Role {
  if (BREAKOUT.has(htmlType(name)) || name === Name.Font || name === Name.AnnotationXml) return Role.Other;
  const mayHoldHtml = [Namespace.Svg, Namespace.MathMl].some((each) => FOREIGN_BOUNDARIES.has(elementType(name, each)));
  return mayHoldHtml ? Role.IntegrationPoint : Role.Foreign;
}

/** `<svg>`, `<math>` and `<title>` are the only names whose detail is read and differs from raw text's. */
function detailOf(name: Name): Namespace | TextForm {
  if (name === Name.Svg || name === Name.Math) return name === Name.Svg ? Namespace.Svg : Namespace.MathMl;
  return name === Name.Title ? TextForm.Escaped : TextForm.Raw;
}

// prettier-ignore
const BEGINS = byName<number>([
  [[Name.P], Condition.InParagraph],
  [[Name.Button], Condition.InButton],
  [[Name.Select], Condition.InSelect],
  [[Name.Form], Condition.InForm],
], 0);

function conditionBegunBy(name: Name): number {
  return FORMATTING.has(htmlType(name)) ? 1 << (name - Name.A + Condition.FormattingShift) : (BEGINS[name] ?? 0);
}

function obstaclesTo(name: Name): number {
  const role = htmlRoleOf(name);
  const closesParagraph =
    (role >= Role.Heading && role <= Role.Definition) || [Name.Form, Name.Hr, Name.Table].includes(name);
  return (
    conditionBegunBy(name) |
    (closesParagraph ? Condition.InParagraph : 0) |
    (name === Name.Hr || name === Name.Input ? Condition.InSelect : 0) |
    (LISTED.has(htmlType(name)) ? Condition.AfterForm : 0) |
    (name === Name.Noscript ? Condition.Scripting : 0)
  );
}

function actionFor(tag: Role, current: Role): StartTagAction {
  if (current === Role.Foreign) return StartTagAction.OpenForeign;
  if (current === Role.IntegrationPoint) return StartTagAction.Refuse;
  const holdsFlow = current < Role.Table;
  const onlyIn = (parent: Role, ...leftOpen: Role[]): StartTagAction =>
    current === parent
      ? StartTagAction.Open
      : leftOpen.includes(current)
        ? StartTagAction.CloseCurrentFirst
        : StartTagAction.Refuse;
  const onlyIf = (isAllowed: boolean, action: StartTagAction): StartTagAction =>
    isAllowed ? action : StartTagAction.Refuse;
  switch (tag) {
    case Role.Inline:
    case Role.Select:
    case Role.Table:
      return onlyIf(holdsFlow, StartTagAction.Open);
    case Role.Void:
      return onlyIf(holdsFlow, StartTagAction.AddVoid);
    case Role.Metadata:
      return onlyIf(holdsFlow || current === Role.Head, StartTagAction.AddVoid);
    case Role.Title:
      return onlyIf(holdsFlow || current === Role.Head, StartTagAction.AddWithText);
    case Role.Code:
      return StartTagAction.AddWithText;
    case Role.RawText:
      return onlyIf(holdsFlow, StartTagAction.AddWithText);
    case Role.ForeignRoot:
      return onlyIf(holdsFlow, StartTagAction.OpenForeign);
    case Role.Heading:
    case Role.Block:
    case Role.List:
    case Role.DefinitionList:
    case Role.Paragraph:
      if (current === Role.Paragraph) return StartTagAction.CloseCurrentFirst;
      return onlyIf(holdsFlow && !(tag === Role.Heading && current === Role.Heading), StartTagAction.Open);
    case Role.ListItem:
      return onlyIn(Role.List, Role.ListItem, Role.Paragraph);
    case Role.Definition:
      return onlyIn(Role.DefinitionList, Role.Definition, Role.Paragraph);
    case Role.Option:
      return onlyIn(Role.Select, Role.Option);
    case Role.RowGroup:
      return onlyIn(Role.Table, Role.RowGroup);
    case Role.Row:
      return current === Role.Table ? StartTagAction.OpenRowGroupFirst : onlyIn(Role.RowGroup, Role.Row, Role.Cell);
    case Role.Cell:
      return onlyIn(Role.Row, Role.Cell);
    default:
      return StartTagAction.Refuse;
  }
}

/** Whether the end tag of a parent also closes a child whose own end tag was left out. */
function endsChild(parent: Role, child: Role): boolean {
  if (parent >= Role.Table) return true;
  const closesAllInside = (parent >= Role.Block && parent <= Role.Definition) || parent === Role.Cell;
  return closesAllInside && child >= Role.Paragraph && child <= Role.Definition;
}

/** Where a name's traits lie in the kernel's memory. */
export function traitsAt(name: Name): number {
  return Memory.Traits + Math.min(name, Memory.PlainName) * Trait.Size;
}

export function writeTables(memory: Buffer): void {
  for (let name = Name.None; name <= Memory.PlainName; name++) {
    const traits = traitsAt(name);
    memory[traits + Trait.Role] = htmlRoleOf(name);
    memory[traits + Trait.ForeignRole] = foreignRoleOf(name);
    memory[traits + Trait.Detail] = detailOf(name);
    memory.writeInt32LE(conditionBegunBy(name), traits + Trait.Begins);
    memory.writeInt32LE(CELLS.has(htmlType(name)) ? ANY_FORMATTING : 0, traits + Trait.Ends);
    memory.writeInt32LE(obstaclesTo(name), traits + Trait.Obstacles);
  }
  for (let first = Role.Other; first <= Role.Head; first++) {
    for (let current = Role.Other; current <= Role.Head; current++) {
      memory[Memory.Actions + first * Role.Count + current] = actionFor(first, current);
      memory[Memory.ImpliedEnds + first * Role.Count + current] = Number(endsChild(first, current));
    }
  }
}
