/**
 * Turns well-formed markup into nodes as it reads it. The tables that `roles.ts` fills say what each tag's rule comes
 * to, and it stops before any token for which they have no answer.
 */
import { Namespace, NONE, TextForm } from '../../../tree/layout';
import { COMMENT_OPENER_LENGTH, Memory, Register, Role, Stop, Trait, StartTagAction } from '../layout';
import { scanAttributes } from './attributes';
import { Byte, byteAt, findByte, findNameEnd, isLetter, skipWhitespace } from './bytes';
import { findCommentEnd, isCommentAt, pastComment } from './comments';
import { cachedNameId, nameId } from './name-cache';
import { addComment, addElement, addText, endElement, nameOf } from './nodes';
import { beginRawText, continueRawText } from './raw-text';
import { inPage, inWindow, read, traitsOf, write } from './registers';
import * as stack from './stack';

/** Each function that takes a token gives the offset after it, or this. */
const REFUSED: usize = 0;

function actionFor(tag: Role): StartTagAction {
  return load<u8>(usize(tag * Role.Count + stack.roleOf(stack.top())), Memory.Actions);
}

function endsChild(parent: Role, child: Role): bool {
  return load<bool>(usize(parent * Role.Count + child), Memory.ImpliedEnds);
}

function tookText(start: usize, end: usize): bool {
  const current = stack.top();
  if (stack.roleOf(current) >= Role.Table) if (skipWhitespace(start) !== end) return false;
  inline.always(addText(stack.nodeOf(current), start, end, TextForm.Escaped));
  return true;
}

function takeComment(open: usize): usize {
  const end = findCommentEnd(open);
  if (byteAt(end) === u32(Byte.Nul)) return REFUSED;
  addComment(stack.nodeOf(stack.top()), open + COMMENT_OPENER_LENGTH, end);
  return pastComment(end);
}

/** An end tag that is not spelled as the current node's start tag was. */
function takeOtherEndTag(nameStart: usize): usize {
  const current = stack.top();
  const nameEnd = findNameEnd(nameStart);
  if (current === stack.OUTSIDE || byteAt(nameEnd) !== u32(Byte.GreaterThan)) return REFUSED;
  const name = cachedNameId(nameStart, nameEnd - nameStart) || nameId(nameStart, nameEnd);
  if (name !== nameOf(stack.nodeOf(current))) {
    const parent = stack.below(current);
    if (parent === stack.OUTSIDE || name !== nameOf(stack.nodeOf(parent))) return REFUSED;
    if (!endsChild(stack.roleOf(parent), stack.roleOf(current))) return REFUSED;
    stack.pop();
  }
  stack.pop();
  return nameEnd + 1;
}

function takeEndTag(nameStart: usize): usize {
  const current = stack.top();
  if (!stack.isSpelledAt(current, nameStart)) return takeOtherEndTag(nameStart);
  inline.always(stack.pop());
  return nameStart + stack.nameLengthOf(current) + 1;
}

/** Does what tags that were left out before this one would have done, and gives the action after that. */
function afterImpliedTags(tag: Role): StartTagAction {
  while (actionFor(tag) === StartTagAction.CloseCurrentFirst && stack.top() !== stack.OUTSIDE) stack.pop();
  if (actionFor(tag) === StartTagAction.OpenRowGroupFirst) {
    const table = stack.top();
    const group = addElement(stack.nodeOf(table), read(Register.RowGroupName), Namespace.Html, NONE);
    stack.push(group, Role.RowGroup, Namespace.Html, stack.conditionsIn(table), 0, stack.UNSPELLED);
  }
  return actionFor(tag);
}

/** Takes the element's raw text, which starts at `next`, and its end tag too. */
function takeWithText(name: i32, nameStart: usize, nameLength: usize, firstAttribute: i32, next: usize): usize {
  beginRawText(nameStart, nameLength);
  if (continueRawText(inPage(next)) !== Stop.Found) return REFUSED;
  const textEnd = inWindow(read(Register.Position));
  const nameEnd = textEnd + 2 + nameLength;
  if (byteAt(nameEnd) !== u32(Byte.GreaterThan)) return REFUSED;
  const element = addElement(stack.nodeOf(stack.top()), name, Namespace.Html, firstAttribute);
  addText(element, next, textEnd, load<u8>(traitsOf(name), Trait.Detail));
  endElement(element);
  return nameEnd + 1;
}

/** `end` is where the tag's `>` or `/>` starts. */
function takeForeign(name: i32, nameStart: usize, nameLength: usize, firstAttribute: i32, end: usize): usize {
  const current = stack.top();
  const role: Role = load<u8>(traitsOf(name), Trait.ForeignRole);
  if (role === Role.Other) return REFUSED;
  let namespace = stack.namespaceOf(current);
  if (namespace === Namespace.Html) namespace = load<u8>(traitsOf(name), Trait.Detail);
  const element = addElement(stack.nodeOf(current), name, namespace, firstAttribute);
  if (byteAt(end) === u32(Byte.Slash)) return end + 2;
  stack.push(element, role, namespace, stack.conditionsIn(current), nameStart, nameLength);
  return end + 1;
}

function takeStartTag(nameStart: usize): usize {
  let end = findNameEnd(nameStart);
  const nameLength = end - nameStart;
  let firstAttribute = NONE;
  let next = end + 1;
  if (byteAt(end) !== u32(Byte.GreaterThan)) {
    const earlier = read(Register.AttributeCount);
    end = inline.always(scanAttributes(end));
    if (read(Register.AttributeCount) > earlier) firstAttribute = earlier;
    next = end + 1;
    if (byteAt(end) !== u32(Byte.GreaterThan)) {
      if (byteAt(end) !== u32(Byte.Slash) || byteAt(next++) !== u32(Byte.GreaterThan)) return REFUSED;
    }
  }
  const name = inline.always(cachedNameId(nameStart, nameLength)) || nameId(nameStart, nameStart + nameLength);
  const traits = traitsOf(name);
  const role: Role = load<u8>(traits, Trait.Role);
  let action = actionFor(role);
  if (action >= StartTagAction.CloseCurrentFirst) action = afterImpliedTags(role);
  const current = stack.top();
  const conditions = stack.conditionsIn(current);
  if ((conditions & load<i32>(traits, Trait.Obstacles)) !== 0) return REFUSED;

  if (action === StartTagAction.Open || action === StartTagAction.AddVoid) {
    const element = inline.always(addElement(stack.nodeOf(current), name, Namespace.Html, firstAttribute));
    if (action === StartTagAction.AddVoid) return next;
    const inside = (conditions & ~load<i32>(traits, Trait.Ends)) | load<i32>(traits, Trait.Begins);
    inline.always(stack.push(element, role, Namespace.Html, inside, nameStart, nameLength));
    return next;
  }
  if (action === StartTagAction.AddWithText) return takeWithText(name, nameStart, nameLength, firstAttribute, next);
  return action === StartTagAction.OpenForeign
    ? takeForeign(name, nameStart, nameLength, firstAttribute, end)
    : REFUSED;
}

/** The other three arguments describe the current node. */
export function build(from: i32, role: Role, namespace: Namespace, conditions: i32): void {
  stack.clear();
  stack.push(read(Register.Current), role, namespace, conditions, 0, stack.UNSPELLED);
  let taken = inWindow(from);
  let at = taken;
  while (true) {
    const open = inline.always(findByte(at, Byte.LessThan));
    if (byteAt(open) === u32(Byte.Nul)) break;
    const first = byteAt(open + 1);
    if (first === u32(Byte.Slash)) {
      if (!isLetter(byteAt(open + 2))) break;
      if (!inline.always(tookText(taken, open))) break;
      at = inline.always(takeEndTag(open + 2));
    } else if (isLetter(first)) {
      if (!inline.always(tookText(taken, open))) break;
      const attributeCount = read(Register.AttributeCount);
      at = takeStartTag(open + 1);
      if (at === REFUSED) write(Register.AttributeCount, attributeCount);
    } else if (first === u32(Byte.Bang) || first === u32(Byte.Question)) {
      if (!isCommentAt(open) || !tookText(taken, open)) break;
      at = takeComment(open);
    } else {
      at = open + 1;
      continue;
    }
    taken = open;
    if (at === REFUSED) break;
    taken = at;
  }
  write(Register.Position, inPage(taken));
  write(Register.Current, stack.nodeOf(stack.top()));
}
