import { AttributeField } from '../../../tree/layout';
import { Memory, Register } from '../layout';
import { Byte, byteAt, findByte, findNameEnd, findUnquotedValueEnd, isPairAt, skipWhitespace } from './bytes';
import { cachedNameId, nameId } from './name-cache';
import { inPage, read, write } from './registers';

const ATTRIBUTE_SIZE: usize = AttributeField.Stride * 4;
const STAMP_MASK = 0xfff;

function placeOf(attribute: i32): usize {
  return usize(read(Register.AttributeBase)) + usize(attribute) * ATTRIBUTE_SIZE;
}

/**
 * Records the attributes that follow a tag's name. Gives the offset of the `>` or `/` after them, or else of something
 * that it can't read: a NUL, a repeated name, a control character, a stray `=`.
 */
export function scanAttributes(from: usize): usize {
  // An attribute's name is stamped with the number of its tag, so that a repeat within one tag shows.
  const serial = read(Register.TagSerial) + 1;
  write(Register.TagSerial, serial);
  const earlier = read(Register.AttributeCount);
  let count = earlier;
  let at = from;
  do {
    // One space is by far the most common gap, and a branch on it lets the CPU run ahead.
    if (byteAt(at) === u32(Byte.Space)) at++;
    if (byteAt(at) <= u32(Byte.Space)) at = skipWhitespace(at);
    const nameStart = at;
    const nameEnd = findNameEnd(nameStart);
    if (nameEnd === nameStart) break;
    let valueStart = nameEnd;
    let valueEnd = nameEnd;
    if (isPairAt(nameEnd, Byte.Equals, Byte.Quote)) {
      valueStart = nameEnd + 2;
      valueEnd = findByte(valueStart, Byte.Quote);
      if (byteAt(valueEnd) === u32(Byte.Nul)) return valueEnd;
      at = valueEnd + 1;
    } else {
      at = skipWhitespace(nameEnd);
      if (byteAt(at) === u32(Byte.Equals)) {
        valueStart = skipWhitespace(at + 1);
        const quote = byteAt(valueStart);
        const isQuoted = quote === u32(Byte.Quote) || quote === u32(Byte.Apostrophe);
        valueEnd = isQuoted ? findByte(++valueStart, quote) : findUnquotedValueEnd(valueStart);
        at = valueEnd + usize(isQuoted);
      }
      // The window may have cut the name short.
      if (byteAt(valueEnd) === u32(Byte.Nul)) return valueEnd;
    }

    const name = cachedNameId(nameStart, nameEnd - nameStart) || nameId(nameStart, nameEnd);
    const stamp = usize(name & STAMP_MASK) * 4;
    if (load<i32>(stamp, Memory.AttributeStamps) === serial) return nameStart;
    store<i32>(stamp, serial, Memory.AttributeStamps);
    const record = placeOf(count++);
    store<i32>(record, name << 1, AttributeField.Name * 4);
    store<i32>(record, inPage(valueStart), AttributeField.ValueStart * 4);
    store<i32>(record, inPage(valueEnd), AttributeField.ValueEnd * 4);
  } while (byteAt(at) !== u32(Byte.GreaterThan));

  if (count > earlier) {
    const last = placeOf(count - 1);
    store<i32>(last, load<i32>(last) | 1);
    write(Register.AttributeCount, count);
  }
  return at;
}
