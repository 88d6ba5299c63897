/** The two cases in which a page's bytes leave no doubt that its label is wrong. */
import { isAscii } from 'node:buffer';
import { decodeAs } from './bytes.js';
import { findContradiction } from './contradiction.js';
import type { Document } from './document.js';
import { faultsOf, type Guess, guessEncoding } from './guess.js';
import { extendsAscii, isSingleByte } from './labels.js';
import { sampleOf } from './sample.js';
import { utf16Of } from './signs.js';

const SAMPLE_BYTES = 8192;

function hasUtf8Sequence(bytes: Buffer): boolean {
  const sample = sampleOf(bytes, Infinity);
  return /[^\0-\x7f\ufffd]/.test(sample.toString()) || sample.includes('\ufffd');
}

/** Legacy bytes under a UTF-8 label are mostly windows-1252, so a doubtful guess must read better than that. */
function guessLegacy(bytes: Buffer): Guess {
  const guess = guessEncoding(bytes);
  if (guess?.doubtful === false) return guess;
  const sample = sampleOf(bytes, SAMPLE_BYTES);
  const isBetter =
    guess !== null && faultsOf(decodeAs(guess.name, sample)) < faultsOf(decodeAs('windows-1252', sample));
  return isBetter ? guess : { name: 'windows-1252', doubtful: true };
}

/** The encoding of valid UTF-8 under a single-byte label, or of bytes with no UTF-8 in them under a UTF-8 label. */
export function correctLabel(document: Document, label: string, fallback: string | null): Guess | null {
  const { bytes, isValidUtf8 } = document;
  if (isValidUtf8) return isSingleByte(label) && !isAscii(bytes) ? { name: 'utf-8', doubtful: false } : null;
  if (label !== 'utf-8' || hasUtf8Sequence(bytes)) return null;
  const named = [document.meta, document.xml].find((name) => name !== null && name !== 'utf-8' && extendsAscii(name));
  if (typeof named === 'string') return findContradiction(document, named, false) ?? { name: named, doubtful: false };
  const name = utf16Of(bytes) ?? fallback;
  return name === null ? guessLegacy(bytes) : { name, doubtful: false };
}
