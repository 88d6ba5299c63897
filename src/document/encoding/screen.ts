/**
 * A look at valid UTF-8 that costs next to nothing, to decide whether a full check is worth its time. It finds damage
 * that runs through a page, and may miss a few stray characters among sound accented ones.
 */
import { countMojibake } from './repair/fix-text.js';
import { hasJapaneseEscapes, utf16Of } from './signs.js';

/** The first bytes, in UTF-8, of `Ã`, `â` and the other Latin-1 letters that mojibake starts with, and of U+FFFD. */
const LATIN_LEAD = 0xc3;
const REPLACEMENT_LEAD = 0xef;
/** After a sound character the search jumps on by this share of the page, so that it stops a few times at most. */
const JUMPS = 8;
const LEAST_JUMP = 512;
const WINDOW_BYTES = 128;
/** A Japanese page has Japanese in its title. */
const ESCAPE_BYTES = 16_384;

function isMojibake(utf8: Buffer, at: number): boolean {
  // The first bytes of the characters that windows-1252 has for continuation bytes.
  const next = utf8[at + 2];
  if (next !== 0xc2 && next !== 0xe2 && next !== 0xc5 && next !== 0xc6 && next !== 0xcb) return false;
  return countMojibake(utf8.toString('utf8', at, at + WINDOW_BYTES).replace(/\ufffd$/, '')) > 0;
}

function isReplacement(utf8: Buffer, at: number): boolean {
  return utf8[at + 1] === 0xbf && utf8[at + 2] === 0xbd;
}

function findsAny(utf8: Buffer, lead: number, isDamage: (utf8: Buffer, at: number) => boolean): boolean {
  const jump = Math.max(LEAST_JUMP, Math.floor(utf8.length / JUMPS));
  for (let from = 0; from < utf8.length; from += jump) {
    from = utf8.indexOf(lead, from);
    if (from === -1) return false;
    if (isDamage(utf8, from)) return true;
  }
  return false;
}

export function mayBeDamaged(utf8: Buffer): boolean {
  return (
    findsAny(utf8, LATIN_LEAD, isMojibake) ||
    findsAny(utf8, REPLACEMENT_LEAD, isReplacement) ||
    utf16Of(utf8) !== null ||
    hasJapaneseEscapes(utf8.length > ESCAPE_BYTES ? utf8.subarray(0, ESCAPE_BYTES) : utf8)
  );
}
