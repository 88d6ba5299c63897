/** The order of the sources. */
import { isAscii } from 'node:buffer';
import { decodeAs } from './bytes.js';
import { findContradiction } from './contradiction.js';
import type { Document } from './document.js';
import { guessEncoding, faultsOf, type Guess } from './guess.js';
import { encodingOfOption, isUtf16, extendsAscii, isSingleByte } from './labels.js';
import type { DecodeOptions, EncodingSource } from './report.js';
import { sampleOf } from './sample.js';
import { hasJapaneseEscapes, looksLikeUtf32, utf16Of } from './signs.js';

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
function correctLabel(document: Document, label: string, fallback: string | null): Guess | null {
  const { bytes, isValidUtf8 } = document;
  if (isValidUtf8) return isSingleByte(label) && !isAscii(bytes) ? { name: 'utf-8', doubtful: false } : null;
  if (label !== 'utf-8' || hasUtf8Sequence(bytes)) return null;
  const named = [document.meta, document.xml].find((name) => name !== null && name !== 'utf-8' && extendsAscii(name));
  if (typeof named === 'string') return findContradiction(document, named, false) ?? { name: named, doubtful: false };
  const name = utf16Of(bytes) ?? fallback;
  return name === null ? guessLegacy(bytes) : { name, doubtful: false };
}

export interface EncodingChoice {
  readonly name: string;
  readonly source: EncodingSource;
  readonly doubtful: boolean;
  /** The declared encoding, if it is clearly wrong. Browsers follow it all the same. */
  readonly wrongLabel?: string;
}

function sure(name: string | null, source: EncodingSource): EncodingChoice | null {
  return name === null ? null : { name, source, doubtful: false };
}

/** Throws for a label that names no encoding. */
export function checkDecodeOptions({ encoding, fallbackEncoding }: DecodeOptions): void {
  encodingOfOption('encoding', encoding);
  encodingOfOption('fallbackEncoding', fallbackEncoding);
}

function declaredChoice(document: Document): EncodingChoice | null {
  return (
    sure(document.bom, 'bom') ??
    sure(document.header, 'header') ??
    (document.isJson ? sure('utf-8', 'json') : null) ??
    (document.isXml ? sure(document.xml, 'xml') : null) ??
    sure(document.meta, 'meta') ??
    sure(document.xml, 'xml')
  );
}

function evidentChoice({ bytes, isValidUtf8 }: Document): EncodingChoice | null {
  if (isValidUtf8 && hasJapaneseEscapes(bytes)) return sure('iso-2022-jp', 'escapes');
  return sure(utf16Of(bytes), 'guess') ?? (isValidUtf8 ? sure('utf-8', 'utf-8') : null);
}

function guessedChoice({ bytes }: Document): EncodingChoice {
  const guess = guessEncoding(bytes);
  return guess === null ? { name: 'windows-1252', source: 'default', doubtful: true } : { ...guess, source: 'guess' };
}

/** The encoding that the bytes seem to be in, if someone named another and the bytes contradict it. */
export function contradictionOf(
  document: Document,
  { name, source }: EncodingChoice,
): Omit<EncodingChoice, 'source'> | null {
  const isFromBytes = ['escapes', 'utf-8', 'guess', 'default', 'bytes', 'string'].includes(source);
  return isFromBytes ? null : findContradiction(document, name, source === 'override');
}

export function chooseEncoding(document: Document, options: DecodeOptions): EncodingChoice {
  const override = encodingOfOption('encoding', options.encoding);
  const fallback = encodingOfOption('fallbackEncoding', options.fallbackEncoding);
  if (override !== null) {
    // The label "utf-16" leaves the byte order to the BOM.
    const name = isUtf16(override) && isUtf16(document.bom) ? (document.bom ?? override) : override;
    return { name, source: 'override', doubtful: false };
  }
  const declared = declaredChoice(document);
  const choice = declared ?? evidentChoice(document) ?? sure(fallback, 'fallback') ?? guessedChoice(document);
  if (looksLikeUtf32(document.bytes)) return { ...choice, doubtful: true };
  const { trustBytes = 'auto' } = options;
  if (trustBytes === false) return choice;
  const corrected = declared === null ? null : correctLabel(document, declared.name, fallback);
  if (corrected !== null) return { ...corrected, source: 'bytes', wrongLabel: choice.name };
  const likely = trustBytes === true ? contradictionOf(document, choice) : null;
  return likely === null ? choice : { ...likely, source: 'bytes' };
}
