/**
 * The scan kernel, in AssemblyScript. It turns the ordinary text, tags and comments of one window of a page into tape
 * records, and stops before anything that it isn't sure of.
 */
import { NONE } from '../../../tree/layout';
import { Memory, Result, Stop, TapeField, TapeHead, TokenKind } from '../tape-layout';
import { attributeCount, clearAttributes, scanAttributes } from './attributes';
import { Byte, byteAt, findByte, findNameEnd, isLetter, isPairAt, skipWhitespace } from './bytes';
import { cachedNameId, nameId } from './name-cache';

export { forgetNames, learnName } from './name-cache';
export { beginRawText, findEndTag } from './raw-text';

const RECORD_SIZE: usize = TapeField.Stride * 4;
/** `<!--` as a little-endian word. */
const COMMENT_OPENER: u32 = 0x2d2d213c;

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
  if (!isPairAt(at, Byte.LessThan, Byte.Slash)) return false;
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
  let paused = false;
  clearAttributes();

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
      const byte = byteAt(at);
      if (byte === u32(Byte.Nul)) break;
      const name = cachedNameId(open + 1, at - open - 1) || nameId(open + 1, at);
      head = (name << TapeHead.NameShift) | TokenKind.StartTag;
      if (name <= plaintext) rawTextNameLength = at - open - 1;
      if (byte !== u32(Byte.GreaterThan)) {
        const earlier = attributeCount;
        at = scanAttributes(at, toPage);
        if (attributeCount > earlier) detail = firstAttribute + earlier;
        if (byteAt(at) === u32(Byte.Slash)) {
          head |= TapeHead.SelfClosing;
          at++;
        }
        if (byteAt(at) !== u32(Byte.GreaterThan)) break;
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
      if (byteAt(at) === u32(Byte.GreaterThan) || isPairAt(at, Byte.Dash, Byte.GreaterThan)) break;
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
