import { AttributeField } from '../../../tree/layout';
import { Memory } from '../tape-layout';
import { Byte, byteAt, findByte, findNameEnd, findUnquotedValueEnd, isPairAt, skipWhitespace } from './bytes';
import { cachedNameId, nameId } from './name-cache';

const ATTRIBUTE_SIZE: usize = AttributeField.Stride * 4;
const STAMP_MASK = 0xfff;

/** Counts start tags. An attribute's name is stamped with it, so that a repeat within one tag shows. */
let tagSerial: u32 = 0;

/** How many attributes lie in memory. The last few may be those of a tag that was given up, which nothing refers to. */
export let attributeCount = 0;

export function clearAttributes(): void {
  attributeCount = 0;
}

/**
 * Records the attributes that follow a tag's name, with `toPage` added to their offsets. Gives the offset of the `>`
 * or `/` after them, or else of something that it can't read: a NUL, a repeated name, a control character, a stray `=`.
 */
export function scanAttributes(from: usize, toPage: i32): usize {
  const serial = ++tagSerial;
  let count = attributeCount;
  let at = from;
  do {
    // One space is by far the most common gap, and a branch on it lets the CPU run ahead.
    if (byteAt(at) === u32(Byte.Space) && byteAt(at + 1) > u32(Byte.Space)) at++;
    else at = skipWhitespace(at);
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
    if (load<u32>(stamp, Memory.AttributeStamps) === serial) return nameStart;
    store<u32>(stamp, serial, Memory.AttributeStamps);
    const record = usize(count++) * ATTRIBUTE_SIZE;
    store<i32>(record, name << 1, Memory.Attributes + AttributeField.Name * 4);
    store<i32>(record, i32(valueStart) + toPage, Memory.Attributes + AttributeField.ValueStart * 4);
    store<i32>(record, i32(valueEnd) + toPage, Memory.Attributes + AttributeField.ValueEnd * 4);
  } while (byteAt(at) !== u32(Byte.GreaterThan));

  if (count > attributeCount) {
    const last = usize(Memory.Attributes) + usize(count - 1) * ATTRIBUTE_SIZE;
    store<i32>(last, load<i32>(last) | 1);
    attributeCount = count;
  }
  return at;
}
