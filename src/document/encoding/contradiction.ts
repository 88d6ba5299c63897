/** Whether a page's bytes contradict the encoding that was named for them. */
import { isAscii } from 'node:buffer';
import { decodeAs } from './bytes.js';
import type { Document } from './document.js';
import { faultsOf, type Guess, guessEncoding, readingsOf } from './guess.js';
import { isMultiByte, isUtf16 } from './labels.js';
import { sampleOf } from './sample.js';
import { fitOf, hasJapaneseEscapes, isMostlyUtf8, utf16Of } from './signs.js';

/** Every legacy page of a crawl is checked, so this is less than a guess reads. */
const SAMPLE_BYTES = 2048;
/** How far another reading must lead the declared one, for the bytes to outweigh the declaration. */
const CLEAR_LEAD = 3;
/** A word or two of GBK or Shift_JIS may be valid UTF-8 by chance. */
const LEAST_UTF8_CHARACTERS = 6;
const UTF8: Guess = { name: 'utf-8', doubtful: false };

function evident(name: string): Guess {
  return { name, doubtful: false };
}

function isUtf8RatherThan(name: string, sample: Buffer): boolean {
  if (!isMostlyUtf8(sample)) return false;
  const asUtf8 = sample.toString();
  if (!isMultiByte(name) || fitOf(asUtf8).sound >= LEAST_UTF8_CHARACTERS) return true;
  return faultsOf(asUtf8) < faultsOf(decodeAs(name, sample));
}

function rivalOfLegacy(document: Document, name: string, isUsersChoice: boolean): Guess | null {
  const sample = sampleOf(document.content, SAMPLE_BYTES);
  if (isUtf8RatherThan(name, sample)) return UTF8;
  const text = decodeAs(name, sample);
  // One broken character may be the sample's last. Short of more, an override outweighs any statistics.
  if (document.isValidUtf8 || (isUsersChoice && fitOf(text).broken < 2)) return null;
  const readings = readingsOf(sample, name);
  const declared = readings.find((reading) => reading.text === text);
  if (declared === undefined || declared === readings[0]) return null;
  const isSeconded = [document.meta, document.xml].includes(readings[0].name);
  const lead = readings[0].score - declared.score;
  return lead >= (isSeconded ? 0 : CLEAR_LEAD) ? rivalOfBroken(document) : null;
}

/** What the page names inside itself is believed, unless the bytes speak against that too. */
function rivalOfBroken(document: Document): Guess | null {
  const guess = guessEncoding(document.content);
  const named = document.meta ?? document.xml;
  if (guess === null || named === null || named === guess.name) return guess;
  const sample = sampleOf(document.content, SAMPLE_BYTES);
  return decodeAs(named, sample) === decodeAs(guess.name, sample) ? evident(named) : guess;
}

function rivalOf(document: Document, name: string, isUsersChoice: boolean): Guess | null {
  const { content, isValidUtf8 } = document;
  const utf16 = isUtf16(document.bom) ? document.bom : utf16Of(content);
  if (utf16 !== null) return evident(utf16);
  if (isValidUtf8 && hasJapaneseEscapes(content)) return evident('iso-2022-jp');
  if (name === 'utf-8' && isValidUtf8) return null;
  // Markup in UTF-16 has zero bytes, and plain text has spaces or line ends.
  if (isUtf16(name) && (content.includes(0) || content.length < 32)) return null;
  const cannotBeRight = isUtf16(name) || name === 'utf-8' || name === 'iso-2022-jp';
  if (isAscii(content)) return isUtf16(name) ? UTF8 : null;
  if (cannotBeRight) return isValidUtf8 ? UTF8 : rivalOfBroken(document);
  return rivalOfLegacy(document, name, isUsersChoice);
}

export function findContradiction(document: Document, name: string, isUsersChoice: boolean): Guess | null {
  const rival = name === 'replacement' ? null : rivalOf(document, name, isUsersChoice);
  return rival?.name === name ? null : rival;
}
