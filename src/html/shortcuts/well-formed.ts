/**
 * Takes well-formed markup straight from the kernel's tape. Each step is what the insertion mode's rule comes to when
 * its conditions hold, and anything else is left to that rule. The plain tokenizer never comes here, so comparing the
 * two scan paths checks these steps against the rules.
 *
 * Most elements open and close within one call, so they never touch the stack of open elements or the formatting list:
 * their parent links serve as the stack. Those still open at the end are entered in both then.
 */
import { isWhitespace } from '../../model/ascii.js';
import * as elementTypes from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { Namespace, TextForm } from '../../tree/layout.js';
import * as nodeWrites from '../../tree/node-writes.js';
import type { NodeId } from '../../tree/records.js';
import { Mode } from '../builder/mode.js';
import type { TreeBuilder } from '../builder/tree-builder.js';
import { BUTTON_SCOPE } from '../element-sets.js';
import { COMMENT_OPENER_LENGTH, TapeField, TapeHead, TapeStep, TokenKind } from '../kernel/tape-layout.js';
import * as roles from './roles.js';
import { Role, Verdict } from './roles.js';

// V8 looks an import up again at each use, but compiles a constant in.
const { htmlType, nameOfType, namespaceOfType } = elementTypes;
const { readParent, readType, writeComment, writeElement, writeEnd, writeText } = nodeWrites;
const { bitOf, closesChild, endTagOnlyPops, holdsFlow, isObstructed, roleOf, traitsOf, verdictOn } = roles;

export function canTakeWellFormed(builder: TreeBuilder): boolean {
  const role = roleOf(traitsOf(builder.open.currentType()));
  switch (builder.mode) {
    case Mode.InBody:
    case Mode.InCell:
      if (role === Role.Foreign || builder.framesetOk || builder.skipsNewline) return false;
      if (builder.isFragment() && namespaceOfType(builder.context) !== Namespace.Html) return false;
      return !builder.formatting.hasEntryToReopen();
    case Mode.InRow:
      return role === Role.Row && !builder.framesetOk;
    case Mode.InTableBody:
      return role === Role.RowGroup && !builder.framesetOk;
    default:
      return builder.mode === Mode.InHead && role === Role.Head;
  }
}

/** The bits of the elements that are open already and would obstruct a start tag. */
function obstaclesOutside({ open, formatting }: TreeBuilder): number {
  const paragraph = open.findInScope(Name.P, BUTTON_SCOPE) === 0 ? 0 : bitOf(traitsOf(htmlType(Name.P)));
  if (formatting.last === undefined) return paragraph;
  let bits = paragraph;
  for (let name = Name.A; name <= Name.U; name++)
    if (formatting.find(name) !== undefined) bits |= bitOf(traitsOf(htmlType(name)));
  return bits;
}

/** Pops an element that was open before the call. Says whether that was all that its end tag does. */
function popOutside(builder: TreeBuilder, role: Role): boolean {
  if (role === Role.Formatting && !builder.formatting.dropIfCurrent()) return false;
  if (role === Role.Cell) builder.formatting.clearToLastMarker();
  if (role === Role.Cell || role === Role.Row) builder.mode = role === Role.Cell ? Mode.InRow : Mode.InTableBody;
  builder.open.pop();
  return true;
}

const leftOpen: NodeId[] = [];

function enterLeftOpen(builder: TreeBuilder, innermost: NodeId, firstNew: NodeId): void {
  const { draft, open, formatting } = builder;
  let count = 0;
  for (let element = innermost; element >= firstNew; element = draft.parent(element)) leftOpen[count++] = element;
  while (count > 0) {
    const element = leftOpen[--count];
    const type = draft.type(element);
    const role = roleOf(traitsOf(type));
    open.push(element, type);
    if (role === Role.Formatting) formatting.pushCurrent(nameOfType(type));
    if (role === Role.Cell) formatting.pushMarker();
    if (role === Role.Cell || role === Role.Row) builder.mode = role === Role.Cell ? Mode.InCell : Mode.InRow;
  }
}

/** Adds a script or a style, whose text and end tag are the next record. Gives the new number of nodes. */
function addCode(nodes: Int32Array, element: NodeId, parent: NodeId, tape: Int32Array, at: number): number {
  const textStart = tape[at + TapeField.Stride + TapeField.TextStart];
  const textEnd = tape[at + TapeField.Stride + TapeField.TextEnd];
  const size = element + (textStart < textEnd ? 2 : 1);
  writeElement(
    nodes,
    element,
    htmlType(tape[at + TapeField.Head] >> TapeHead.NameShift),
    parent,
    tape[at + TapeField.Detail],
  );
  writeText(nodes, element + 1, TextForm.Raw, element, textStart, textEnd);
  writeEnd(nodes, element, size);
  return size;
}

/** Whether text is white space, with no reference. */
function isBlank(bytes: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] !== 0x20 && !isWhitespace(bytes[at])) return false;
  return true;
}

/** Starts with the markup of the record at `start`. Gives the first step of the tape that it didn't take. */
export function takeWellFormed(builder: TreeBuilder, tape: Int32Array, start: number, end: number): number {
  const { draft } = builder;
  const nodes = draft.reserve(((end - start) >> 1) + 1);
  // Each `| 0` tells V8 that a variable of the loop can live unboxed in a register.
  const firstNew = draft.size | 0;
  let size = firstNew;
  let current = builder.open.currentNode() | 0;
  let currentTraits = traitsOf(readType(nodes, current)) | 0;
  let openBits = obstaclesOutside(builder) | 0;
  let at = start | 0;
  let step = TapeStep.Markup;

  for (;;) {
    const head = tape[at + TapeField.Head];
    const type = htmlType(head >> TapeHead.NameShift);
    const kind: TokenKind = head & TapeHead.KindMask;
    let isTaken = true;

    if (kind === TokenKind.StartTag) {
      const traits = traitsOf(type);
      const verdict = verdictOn(roleOf(traits), roleOf(currentTraits));
      if (verdict === Verdict.Open && !isObstructed(traits, openBits)) {
        writeElement(nodes, size, type, current, tape[at + TapeField.Detail]);
        current = size++;
        currentTraits = traits;
        openBits |= bitOf(traits);
      } else if (verdict === Verdict.AddVoid) {
        writeElement(nodes, size++, type, current, tape[at + TapeField.Detail]);
      } else if (verdict === Verdict.AddCode && at + TapeField.Stride < end) {
        size = addCode(nodes, size, current, tape, at) | 0;
        at += TapeField.Stride;
      } else if (verdict === Verdict.CloseCurrentFirst && current >= firstNew) {
        isTaken = false;
      } else {
        break;
      }
    } else if (kind === TokenKind.Comment) {
      writeComment(
        nodes,
        size++,
        current,
        tape[at + TapeField.TextEnd] + COMMENT_OPENER_LENGTH,
        tape[at + TapeField.Detail],
      );
    } else if (type !== readType(nodes, current)) {
      if (current < firstNew || type !== readType(nodes, readParent(nodes, current))) break;
      if (!closesChild(roleOf(traitsOf(type)), roleOf(currentTraits))) break;
      isTaken = false;
    }

    if (kind === TokenKind.EndTag || !isTaken) {
      if (current >= firstNew) {
        writeEnd(nodes, current, size);
        openBits &= ~bitOf(currentTraits);
        current = readParent(nodes, current);
      } else {
        draft.size = size;
        if (!endTagOnlyPops(roleOf(currentTraits)) || !popOutside(builder, roleOf(currentTraits))) break;
        // In a template or a fragment, a cell or a row may have no parent of the usual kind.
        if (!canTakeWellFormed(builder)) return at + TapeField.Stride;
        openBits = obstaclesOutside(builder) | 0;
        current = builder.open.currentNode() | 0;
      }
      currentTraits = traitsOf(readType(nodes, current));
      if (!isTaken) continue;
    }

    at += TapeField.Stride;
    if (at === end) return finish(builder, size, current, firstNew, at);
    const textStart = tape[at + TapeField.TextStart];
    const textEnd = tape[at + TapeField.TextEnd];
    if (!holdsFlow(roleOf(currentTraits)) && !isBlank(draft.source.bytes, textStart, textEnd)) {
      step = TapeStep.Text;
      break;
    }
    // Whether there is text is a coin toss, so the node is always written, and kept without a branch.
    writeText(nodes, size, TextForm.Escaped, current, textStart, textEnd);
    size += (textStart - textEnd) >>> 31;
  }
  return finish(builder, size, current, firstNew, at + step);
}

function finish(builder: TreeBuilder, size: number, current: NodeId, firstNew: NodeId, next: number): number {
  builder.draft.size = size;
  enterLeftOpen(builder, current, firstNew);
  return next;
}
