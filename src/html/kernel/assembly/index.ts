/**
 * The scan kernel, in AssemblyScript. It turns the ordinary text, tags and comments of one window of a page into tape
 * records, and stops before anything that it isn't sure of.
 */
import { AttributeField, NONE } from '../../../tree/layout';
import { Memory, Result, Stop, TapeField, TapeHead, TokenKind } from '../tape-layout';
import { Byte, byteAt, findByte, findNameEnd, findUnquotedValueEnd, isLetter, skipWhitespace } from './bytes';
import { cachedNameId, nameId } from './name-cache';

export { forgetNames, learnName } from './name-cache';
export { beginRawText, findEndTag } from './raw-text';

const RECORD_SIZE: usize = TapeField.Stride * 4;
const ATTRIBUTE_SIZE: usize = AttributeField.Stride * 4;
const STAMP_MASK = 0xfff;
/** `<!--` as a little-endian word. */
const COMMENT_OPENER: u32 = 0x2d2d213c;

/** Counts start tags. An attribute's name is stamped with it, so that a repeat within one tag shows. */
let tagSerial: u32 = 0;

/** Finds the `--` of a comment's `-->` or `--!>`, or else a NUL. */
function findCommentEnd(from: usize): usize {
  let at = findByte(from, Byte.Dash);
  while (byteAt(at) !== u32(Byte.Nul)) {
    const word = load<u32>(at);
    if ((word & 0xffffff) === 0x3e2d2d || word === 0x3e212d2d) break;
    at = findByte(at + 1, Byte.Dash);
  }
  return at;
}

function isEndTagAt(at: usize, name: i32, length: usize): bool {
  if (load<u16>(at) !== u16((Byte.Slash << 8) | Byte.LessThan)) return false;
  return byteAt(at + 2 + length) === u32(Byte.GreaterThan) && cachedNameId(at + 2, length) === name;
}

/**
 * Scans between two offsets of the window, which holds the page from `windowStart`. Attributes are numbered from
 * `firstAttribute`. The names whose ids go up to `plaintext` are those of the elements that may hold raw text.
 */
export function scan(from: usize, to: usize, windowStart: i32, firstAttribute: i32, plaintext: i32): Stop {
  const toPage = windowStart - Memory.Window;
  let textStart = usize(Memory.Window) + from;
  let at = textStart;
  let record: usize = Memory.Tape;
  let attributeCount = 0;
  let paused = false;

  while (true) {
    const open = findByte(at, Byte.LessThan);
    at = open;
    if (byteAt(open) === u32(Byte.Nul)) break;
    const first = byteAt(open + 1);
    let head: i32;
    let detail = NONE;
    let rawTextNameLength: usize = 0;

    if (isLetter(first)) {
      at = findNameEnd(open + 1);
      let byte = byteAt(at);
      if (byte === u32(Byte.Nul)) break;
      const name = cachedNameId(open + 1, at - open - 1) || nameId(open + 1, at);
      head = (name << TapeHead.NameShift) | TokenKind.StartTag;
      if (name <= plaintext) rawTextNameLength = at - open - 1;
      if (byte !== u32(Byte.GreaterThan)) {
        const serial = ++tagSerial;
        let count = attributeCount;
        // A name that stopped at "=" or at a control character isn't over. Neither starts an attribute below.
        while (true) {
          if (byte === u32(Byte.Space)) byte = byteAt(++at);
          if (byte <= u32(Byte.Space)) {
            at = skipWhitespace(at);
            byte = byteAt(at);
          }
          const nameEnd = findNameEnd(at);
          if (nameEnd === at) break;
          const nameStart = at;
          let valueStart = nameEnd;
          let valueEnd = nameEnd;
          if (load<u16>(nameEnd) === u16((Byte.Quote << 8) | Byte.Equals)) {
            valueStart = nameEnd + 2;
            at = valueEnd = findByte(valueStart, Byte.Quote);
            if (byteAt(at) !== u32(Byte.Nul)) at++;
          } else {
            at = skipWhitespace(nameEnd);
            if (byteAt(at) === u32(Byte.Equals)) {
              valueStart = skipWhitespace(at + 1);
              const quote = byteAt(valueStart);
              if (quote === u32(Byte.Quote) || quote === u32(Byte.Apostrophe)) {
                at = valueEnd = findByte(++valueStart, quote);
                if (byteAt(at) !== u32(Byte.Nul)) at++;
              } else {
                at = valueEnd = findUnquotedValueEnd(valueStart);
              }
            }
          }
          byte = byteAt(at);
          if (byte === u32(Byte.Nul)) break;
          const attributeName = cachedNameId(nameStart, nameEnd - nameStart) || nameId(nameStart, nameEnd);
          const stamp = usize(attributeName & STAMP_MASK) * 4;
          if (load<u32>(stamp, Memory.AttributeStamps) === serial) {
            byte = Byte.Nul;
            break;
          }
          store<u32>(stamp, serial, Memory.AttributeStamps);
          const attribute = usize(count++) * ATTRIBUTE_SIZE;
          store<i32>(attribute, attributeName << 1, Memory.Attributes + AttributeField.Name * 4);
          store<i32>(attribute, i32(valueStart) + toPage, Memory.Attributes + AttributeField.ValueStart * 4);
          store<i32>(attribute, i32(valueEnd) + toPage, Memory.Attributes + AttributeField.ValueEnd * 4);
          if (byte === u32(Byte.GreaterThan)) break;
        }
        if (byte === u32(Byte.Slash)) {
          head |= TapeHead.SelfClosing;
          byte = byteAt(++at);
        }
        if (byte !== u32(Byte.GreaterThan)) break;
        if (count > attributeCount) {
          const last = usize(Memory.Attributes) + usize(count - 1) * ATTRIBUTE_SIZE;
          store<i32>(last, load<i32>(last) | 1);
          detail = firstAttribute + attributeCount;
          attributeCount = count;
        }
      }
    } else if (first === u32(Byte.Slash)) {
      at = open + 2;
      if (!isLetter(byteAt(at))) break;
      const nameEnd = findNameEnd(at);
      at = nameEnd;
      if (byteAt(at) !== u32(Byte.GreaterThan)) {
        at = skipWhitespace(at);
        if (byteAt(at) !== u32(Byte.GreaterThan)) break;
      }
      head =
        ((cachedNameId(open + 2, nameEnd - open - 2) || nameId(open + 2, nameEnd)) << TapeHead.NameShift) |
        TokenKind.EndTag;
    } else if (load<u32>(open) === COMMENT_OPENER) {
      at = open + 4;
      // "<!-->" and "<!--->" are whole comments.
      if (byteAt(at) === u32(Byte.GreaterThan) || load<u16>(at) === u16((Byte.GreaterThan << 8) | Byte.Dash)) break;
      at = findCommentEnd(at);
      if (byteAt(at) === u32(Byte.Nul)) break;
      head = TokenKind.Comment;
      detail = i32(at) + toPage;
      at += byteAt(at + 2) === u32(Byte.Bang) ? 3 : 2;
    } else {
      at = open + 1;
      if (first === u32(Byte.Bang) || first === u32(Byte.Question)) break;
      continue;
    }

    store<i32>(record, i32(textStart) + toPage, TapeField.TextStart * 4);
    store<i32>(record, i32(open) + toPage, TapeField.TextEnd * 4);
    store<i32>(record, head, TapeField.Head * 4);
    store<i32>(record, detail, TapeField.Detail * 4);
    record += RECORD_SIZE;
    textStart = ++at;
    if (rawTextNameLength !== 0) {
      // Text with no "<" in it ends at the same tag whether it is raw or not, so there is no need to ask.
      at = findByte(at, Byte.LessThan);
      const name = head >> TapeHead.NameShift;
      paused = name === plaintext || !isEndTagAt(at, name, rawTextNameLength);
      if (paused) break;
    }
  }

  store<i32>(Result.Position * 4, i32(textStart) + toPage);
  store<i32>(Result.TapeEnd * 4, i32(record >> 2));
  store<i32>(Result.AttributeCount * 4, attributeCount);
  if (paused) return Stop.Paused;
  return at >= usize(Memory.Window) + to ? Stop.WindowEnd : Stop.Unusual;
}
