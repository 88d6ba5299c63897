/** What the rules for a tag come to in well-formed markup, as tables that a loop can look up without branching. */
import {
  type ElementType,
  htmlType,
  KNOWN_TYPE_COUNT,
  nameOfType,
  namespaceOfType,
  TypeSet,
} from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { Namespace, TypeBits } from '../../tree/layout.js';
import { BLOCKS, CELLS, FORMATTING, HEADINGS, ROW_GROUPS } from '../element-sets.js';
import { isOrdinaryStartTag } from '../modes/in-body-start-tags.js';

/** The order matters: see the tests below. */
export const enum Role {
  Inline,
  Formatting,
  Void,
  Metadata,
  Code,
  Option,
  Select,
  /** Its start tag needs the rule, and its end tag only pops. */
  Other,
  Heading,
  Block,
  List,
  DefinitionList,
  Paragraph,
  ListItem,
  Definition,
  Cell,
  /** Both of its tags need the rules. */
  Structural,
  Row,
  RowGroup,
  Head,
  Foreign,
}

const ROLE_BITS = 5;
/** A constant of this module, which V8 compiles in. */
const TYPE_COUNT = KNOWN_TYPE_COUNT;

export const enum Verdict {
  Refuse,
  Open,
  AddVoid,
  /** Add it with its raw text, if the next record has that. */
  AddCode,
  /** The current node's end tag was left out. */
  CloseCurrentFirst,
}

/** Whether any text and inline content may go straight into an element of this role. Others take white space alone. */
export function holdsFlow(role: Role): boolean {
  return role < Role.Row;
}

export function endTagOnlyPops(role: Role): boolean {
  return role < Role.Structural || role === Role.Row;
}

/** Whether the end tag of a parent also closes a child whose own end tag was left out. */
export function closesChild(parent: Role, child: Role): boolean {
  return parent >= Role.Block && endTagOnlyPops(parent) && child >= Role.Paragraph && child <= Role.Cell;
}

// prettier-ignore
const ROLE_ROWS: readonly (readonly [TypeSet, Role])[] = [
  [FORMATTING, Role.Formatting],
  [HEADINGS, Role.Heading],
  [BLOCKS, Role.Block],
  [CELLS, Role.Cell],
  [ROW_GROUPS, Role.RowGroup],
  [TypeSet.of([Name.Area, Name.Br, Name.Img, Name.Source, Name.Wbr]), Role.Void],
  [TypeSet.of([Name.Link, Name.Meta]), Role.Metadata],
  [TypeSet.of([Name.Script, Name.Style]), Role.Code],
  [TypeSet.of([Name.Option]), Role.Option],
  [TypeSet.of([Name.Fieldset]), Role.Other],
  [TypeSet.of([Name.Select]), Role.Select],
  [TypeSet.of([Name.Ol, Name.Ul]), Role.List],
  [TypeSet.of([Name.Dl]), Role.DefinitionList],
  [TypeSet.of([Name.P]), Role.Paragraph],
  [TypeSet.of([Name.Li]), Role.ListItem],
  [TypeSet.of([Name.Dd, Name.Dt]), Role.Definition],
  [TypeSet.of([Name.Tr]), Role.Row],
  [TypeSet.of([Name.Head]), Role.Head],
  [TypeSet.of([
    Name.Applet, Name.Body, Name.Caption, Name.Form, Name.Html, Name.Marquee, Name.Nobr, Name.Object, Name.Table,
  ]), Role.Structural],
];

function workOutRole(type: ElementType): Role {
  if (namespaceOfType(type) !== Namespace.Html) return Role.Foreign;
  const row = ROLE_ROWS.findLast(([types]) => types.has(type));
  return row?.[1] ?? (isOrdinaryStartTag(nameOfType(type)) ? Role.Inline : Role.Other);
}

function workOutVerdict(tag: Role, current: Role): Verdict {
  const onlyIn = (parent: Role, ...leftOpen: Role[]): Verdict =>
    current === parent ? Verdict.Open : leftOpen.includes(current) ? Verdict.CloseCurrentFirst : Verdict.Refuse;
  switch (tag) {
    case Role.Row:
      return onlyIn(Role.RowGroup, Role.Row, Role.Cell);
    case Role.Cell:
      return onlyIn(Role.Row, Role.Cell);
    case Role.ListItem:
      return onlyIn(Role.List, Role.ListItem, Role.Paragraph);
    case Role.Definition:
      return onlyIn(Role.DefinitionList, Role.Definition, Role.Paragraph);
    case Role.Option:
      return onlyIn(Role.Select, Role.Option);
    case Role.Metadata:
      return holdsFlow(current) || current === Role.Head ? Verdict.AddVoid : Verdict.Refuse;
    case Role.Code:
      return current === Role.Foreign ? Verdict.Refuse : Verdict.AddCode;
    default:
  }
  if (!holdsFlow(current) || (tag === Role.Heading && current === Role.Heading)) return Verdict.Refuse;
  if (tag <= Role.Void) return tag === Role.Void ? Verdict.AddVoid : Verdict.Open;
  if (tag < Role.Heading || tag > Role.Paragraph) return Verdict.Refuse;
  return current === Role.Paragraph ? Verdict.CloseCurrentFirst : Verdict.Open;
}

/** A bit for `<p>` and for each formatting element, since an open one changes what some start tags do. */
const PARAGRAPH_BIT = 1;

function workOutBit(type: ElementType): number {
  return FORMATTING.has(type) ? 2 << (nameOfType(type) - Name.A) : type === htmlType(Name.P) ? PARAGRAPH_BIT : 0;
}

function workOutObstacle(type: ElementType): number {
  const role = workOutRole(type);
  return role >= Role.Heading && role <= Role.Definition ? PARAGRAPH_BIT : workOutBit(type);
}

/** All that the loop needs to know of an element type: its role, its bit, and the bit that obstructs its start tag. */
export type Traits = number;

const TRAITS = Int32Array.from({ length: KNOWN_TYPE_COUNT }, (_, type) => {
  const obstacle = workOutObstacle(type);
  return (workOutBit(type) << 16) | ((obstacle === 0 ? 15 : Math.log2(obstacle)) << ROLE_BITS) | workOutRole(type);
});

const VERDICTS = Uint8Array.from({ length: 1 << (2 * ROLE_BITS) }, (_, index) =>
  workOutVerdict(index >> ROLE_BITS, index & 31),
);

export function traitsOf(type: ElementType): Traits {
  // An unknown name is like no name at all, in the same namespace.
  return TRAITS[type < TYPE_COUNT ? type : type & TypeBits.NamespaceMask];
}

export function roleOf(traits: Traits): Role {
  return traits & 31;
}

export function bitOf(traits: Traits): number {
  return traits >> 16;
}

export function isObstructed(traits: Traits, openBits: number): boolean {
  return ((openBits >> ((traits >> ROLE_BITS) & 15)) & 1) !== 0;
}

export function verdictOn(tag: Role, current: Role): Verdict {
  return VERDICTS[(tag << ROLE_BITS) | current];
}
