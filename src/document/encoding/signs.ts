/** Encodings that show themselves in the structure of the bytes, with no statistics. */
import { isAscii } from 'node:buffer';
import { countReplacements } from './bytes.js';

const ESCAPE = 0x1b;
const MOST_ESCAPES_TRIED = 16;
const UTF16_UNITS_TRIED = 8;

/** Whether the bytes are 7-bit, and switch to one of ISO-2022-JP's Japanese sets. */
export function hasJapaneseEscapes(bytes: Buffer): boolean {
  let at = bytes.indexOf(ESCAPE);
  for (let tried = 0; at !== -1 && tried < MOST_ESCAPES_TRIED; tried++, at = bytes.indexOf(ESCAPE, at + 1)) {
    if (['$B', '$@', '(I'].includes(bytes.toString('latin1', at + 1, at + 3))) return isAscii(bytes);
  }
  return false;
}

/** UTF-16 without a BOM. A document starts with ASCII, so every other byte is zero. */
export function utf16Of(bytes: Uint8Array): string | null {
  const zeroAt = bytes[0] === 0 ? 0 : bytes[1] === 0 ? 1 : -1;
  if (zeroAt === -1 || bytes.length < 6) return null;
  // A tag is enough, where the text after it may be in any script.
  const units = bytes[1 - zeroAt] === 0x3c ? 3 : UTF16_UNITS_TRIED;
  for (let at = 0; at < units * 2; at += 2) {
    if (bytes[at + zeroAt] !== 0 || !(bytes[at + 1 - zeroAt] >= 0x09)) return null;
  }
  return zeroAt === 0 ? 'utf-16be' : 'utf-16le';
}

/** No browser reads UTF-32. A document starts with ASCII, perhaps after a BOM, so three bytes in four are zero. */
export function looksLikeUtf32(bytes: Buffer): boolean {
  if (bytes.length < 12 || bytes[5] !== 0) return false;
  return [4, 8].every((at) =>
    [bytes.readUInt32LE(at), bytes.readUInt32BE(at)].some((code) => code >= 0x09 && code < 0x80),
  );
}

export interface Fit {
  /** Non-ASCII characters that decoded. */
  readonly sound: number;
  readonly broken: number;
}

export function fitOf(text: string): Fit {
  let nonAscii = 0;
  for (let at = 0; at < text.length; at++) if (text.charCodeAt(at) >= 0x80) nonAscii++;
  const broken = countReplacements(text);
  return { sound: nonAscii - broken, broken };
}

/** Legacy text passes for UTF-8 in a third of its characters at most, so this is UTF-8 with stray bytes. */
export function isMostlyUtf8(sample: Buffer): boolean {
  const { sound, broken } = fitOf(sample.toString());
  return sound >= 2 * broken + 2 || (sound > 0 && broken === 0);
}
