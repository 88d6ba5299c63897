/** Searches in the window. Each ends at a NUL at the latest, and the window is followed by NULs. */

export const enum Byte {
  Nul = 0x00,
  Space = 0x20,
  Bang = 0x21,
  Quote = 0x22,
  Apostrophe = 0x27,
  Dash = 0x2d,
  Slash = 0x2f,
  LessThan = 0x3c,
  Equals = 0x3d,
  GreaterThan = 0x3e,
  Question = 0x3f,
}

export function byteAt(at: usize): u32 {
  return load<u8>(at);
}

export function isPairAt(at: usize, first: i32, second: i32): bool {
  return i32(load<u16>(at)) === ((second << 8) | first);
}

export function isWhitespace(byte: u32): bool {
  // Bits 9, 10, 12, 13 and 32: tab, line feed, form feed, carriage return and space.
  return byte <= u32(Byte.Space) && ((u64(0x100003600) >> u64(byte)) & 1) !== 0;
}

export function isLetter(byte: u32): bool {
  return (byte | 0x20) - 0x61 < 26;
}

export function skipWhitespace(from: usize): usize {
  let at = from;
  while (isWhitespace(byteAt(at))) at++;
  return at;
}

export function equalTo(chunk: v128, byte: i32): v128 {
  return i8x16.eq(chunk, i8x16.splat(i8(byte)));
}

/** A bit for each of the 16 bytes at `at` that is `wanted` or NUL. */
function hitsIn16(at: usize, wanted: v128): u32 {
  const chunk = v128.load(at);
  return i8x16.bitmask(v128.or(i8x16.eq(chunk, wanted), equalTo(chunk, Byte.Nul)));
}

/** Finds `byte` or a NUL. Taking 32 bytes a step lets most runs end in the first, which the CPU can predict. */
export function findByte(from: usize, byte: u32): usize {
  const wanted = i8x16.splat(i8(byte));
  let at = from;
  let hits = hitsIn16(at, wanted) | (hitsIn16(at + 16, wanted) << 16);
  while (hits === 0) {
    at += 32;
    hits = hitsIn16(at, wanted) | (hitsIn16(at + 16, wanted) << 16);
  }
  return at + ctz(hits);
}

function controlOrSpace(chunk: v128): v128 {
  return i8x16.eq(i8x16.min_u(chunk, i8x16.splat(i8(Byte.Space))), chunk);
}

/** A bit for each byte that may end a name. The caller checks that it does. */
export function nameEnds(chunk: v128): u32 {
  const punctuation = v128.or(
    equalTo(chunk, Byte.Slash),
    v128.or(equalTo(chunk, Byte.Equals), equalTo(chunk, Byte.GreaterThan)),
  );
  return i8x16.bitmask(v128.or(controlOrSpace(chunk), punctuation));
}

export function findNameEnd(from: usize): usize {
  let at = from;
  let hits = nameEnds(v128.load(at));
  while (hits === 0) {
    at += 16;
    hits = nameEnds(v128.load(at));
  }
  return at + ctz(hits);
}

function unquotedValueEnds(at: usize): u32 {
  const chunk = v128.load(at);
  return i8x16.bitmask(v128.or(controlOrSpace(chunk), equalTo(chunk, Byte.GreaterThan)));
}

export function findUnquotedValueEnd(from: usize): usize {
  let at = from;
  let hits = unquotedValueEnds(at);
  while (hits === 0) {
    at += 16;
    hits = unquotedValueEnds(at);
  }
  return at + ctz(hits);
}
