/**
 * A look at UTF-8 that costs next to nothing beside validating it, to decide whether a full check is worth its time. It finds damage
 * that runs through a page, and may miss a few stray characters among sound accented ones.
 */
import { isAscii, isUtf8 } from 'node:buffer';
import { countMojibake } from './repair/fix-text.js';
import { hasJapaneseEscapes, utf16Of } from './signs.js';

/** The first bytes, in UTF-8, of `Ã`, `â` and the other Latin-1 letters that mojibake starts with, and of U+FFFD. */
const LATIN_LEAD = 0xc3;
const REPLACEMENT_LEAD = 0xef;
/** After a sound character the search jumps on by this share of the page, so that it stops a few times at most. */
const JUMPS = 8;
const LEAST_JUMP = 512;
/** Fetching the bytes is most of a search's time, so all the work on a block is done while it is in the processor's cache. */
const BLOCK_BYTES = 196_608;
const WINDOW_BYTES = 128;
/** A Japanese page has Japanese in its title. */
const ESCAPE_BYTES = 16_384;
/** An offset past any page, so that a search that has found damage is not made again. */
const FOUND = 2 ** 30 - 1;

function isMojibake(utf8: Buffer, at: number): boolean {
  // The first bytes of the characters that windows-1252 has for continuation bytes.
  const next = utf8[at + 2];
  if (next !== 0xc2 && next !== 0xe2 && next !== 0xc5 && next !== 0xc6 && next !== 0xcb) return false;
  return countMojibake(utf8.toString('utf8', at, at + WINDOW_BYTES).replace(/\ufffd$/, '')) > 0;
}

function isReplacement(utf8: Buffer, at: number): boolean {
  return utf8[at + 1] === 0xbf && utf8[at + 2] === 0xbd;
}

/** Searches a block from `from` on, and gives where to go on from, or `FOUND`. Offsets are those of the page. */
function search(page: Buffer, block: Buffer, start: number, from: number, lead: number): number {
  const isDamage = lead === LATIN_LEAD ? isMojibake : isReplacement;
  let next = from;
  while (next < start + block.length) {
    const hit = block.indexOf(lead, Math.max(0, next - start));
    if (hit === -1) break;
    if (isDamage(page, start + hit)) return FOUND;
    next = start + hit + Math.max(LEAST_JUMP, Math.floor(page.length / JUMPS));
  }
  return next;
}

function blockAt(bytes: Buffer, start: number): Buffer {
  if (bytes.length <= BLOCK_BYTES) return bytes;
  let end = Math.min(bytes.length, start + BLOCK_BYTES);
  for (let steps = 0; steps < 3 && end < bytes.length && (bytes[end] & 0xc0) === 0x80; steps++) end++;
  return bytes.subarray(start, end);
}

export type Screening = 'sound' | 'suspect' | 'invalid';

/** Validates UTF-8, and looks for signs of damage in it. */
export function screenUtf8(bytes: Buffer): Screening {
  let isOtherEncoding = utf16Of(bytes) !== null;
  // On a small page each call into Node counts. ASCII has no damage, and only ASCII has Japanese escapes.
  const isSmall = bytes.length <= ESCAPE_BYTES;
  if (isSmall && isAscii(bytes)) return isOtherEncoding || hasJapaneseEscapes(bytes) ? 'suspect' : 'sound';
  let latinFrom = 0;
  let replacementFrom = 0;
  for (let start = 0; start < bytes.length;) {
    const block = blockAt(bytes, start);
    latinFrom = search(bytes, block, start, latinFrom, LATIN_LEAD);
    replacementFrom = search(bytes, block, start, replacementFrom, REPLACEMENT_LEAD);
    if (!isUtf8(block)) return 'invalid';
    if (start === 0 && !isSmall) isOtherEncoding ||= hasJapaneseEscapes(block.subarray(0, ESCAPE_BYTES));
    start += block.length;
  }
  return isOtherEncoding || latinFrom === FOUND || replacementFrom === FOUND ? 'suspect' : 'sound';
}
