import { isWhitespace } from '../../../util/ascii.js';

export const enum Char {
  EndOfFile = -1,
  Nul = 0x00,
  LineFeed = 0x0a,
  CarriageReturn = 0x0d,
  Bang = 0x21,
  Quote = 0x22,
  Hash = 0x23,
  Ampersand = 0x26,
  Apostrophe = 0x27,
  Dash = 0x2d,
  Slash = 0x2f,
  Semicolon = 0x3b,
  LessThan = 0x3c,
  Equals = 0x3d,
  GreaterThan = 0x3e,
  Question = 0x3f,
}

export function charAt(bytes: Uint8Array, at: number): Char {
  return at < bytes.length ? bytes[at] : Char.EndOfFile;
}

/** The offset of the next `char`, or the end of the input. */
export function findChar(bytes: Buffer, from: number, char: Char): number {
  // A native search is far faster over long runs, and slower to start.
  const near = Math.min(from + 48, bytes.length);
  for (let at = from; at < near; at++) if (bytes[at] === char) return at;
  const found = bytes.indexOf(char, near);
  return found === -1 ? bytes.length : found;
}

export function skipWhitespace(bytes: Uint8Array, from: number): number {
  let at = from;
  while (isWhitespace(charAt(bytes, at))) at++;
  return at;
}

export function endsTagName(char: Char): boolean {
  return char === Char.GreaterThan || char === Char.Slash || isWhitespace(char);
}
