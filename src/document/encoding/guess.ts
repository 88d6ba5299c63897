/** The statistical guess: a detector's letter-pair scores, corrected by how much each reading looks like writing. */
import { createRequire } from 'node:module';
import type * as Jschardet from 'jschardet';
import { countMisfits } from './alphabets.js';
import { countReplacements, decodeAs } from './bytes.js';
import { codecs } from './codecs.js';
import { MULTI_BYTE } from './labels.js';
import { oddnessOf } from './oddness.js';
import { countMojibake } from './repair/fix-text.js';
import { sampleOf } from './sample.js';
import { fitOf, isMostlyUtf8 } from './signs.js';

export interface TrialDecoding {
  readonly name: string;
  /** The sample, decoded. */
  readonly text: string;
  readonly faults: number;
  /** Only differences mean anything. A difference of 1 is worth about one fault in the text. */
  readonly score: number;
}

interface Detection {
  readonly name: string;
  readonly score: number;
  readonly handicap: number;
}

export interface Guess {
  readonly name: string;
  readonly doubtful: boolean;
}

/** The detector's name for each encoding worth guessing, its WHATWG name, and a handicap for being less common. */
const CANDIDATES: Readonly<Record<string, readonly [name: string, handicap: number]>> = {
  cp1252: ['windows-1252', 0],
  cp1250: ['windows-1250', 0.5],
  cp1251: ['windows-1251', 0.5],
  cp1253: ['windows-1253', 0.5],
  cp1254: ['windows-1254', 0.5],
  cp1255: ['windows-1255', 0.5],
  cp1256: ['windows-1256', 0.5],
  cp1257: ['windows-1257', 1],
  cp1258: ['windows-1258', 4],
  cp874: ['windows-874', 0.5],
  'iso8859-2': ['iso-8859-2', 0.51],
  'iso8859-5': ['iso-8859-5', 1],
  'iso8859-6': ['iso-8859-6', 1],
  'iso8859-7': ['iso-8859-7', 0.51],
  'iso8859-8': ['iso-8859-8', 1],
  'iso8859-13': ['iso-8859-13', 1.5],
  'iso8859-15': ['iso-8859-15', 1],
  'koi8-r': ['koi8-r', 0.5],
  'koi8-u': ['koi8-u', 0.6],
  cp866: ['ibm866', 1],
  'mac-cyrillic': ['x-mac-cyrillic', 1.5],
  'mac-roman': ['macintosh', 2],
  cp932: ['shift_jis', 0.5],
  euc_jis_2004: ['euc-jp', 0.5],
  cp949: ['euc-kr', 0.5],
  gb18030: ['gbk', 0.5],
  big5hkscs: ['big5', 0.5],
};

/** The share of broken characters that a page may have and still be in an encoding. */
const MOST_BROKEN = 0.05;
/** Readings that the detector scores below this share of its best aren't examined. */
const LEAST_SHARE = 0.1;
const SAMPLE_BYTES = 8192;
/** A guess that leads the next by less is in doubt. */
const CLEAR_LEAD = 2;
/** So is one whose text has more faults than this for each non-ASCII character. */
const MOST_FAULTS = 0.5;
/** And one that departs from the default for fewer characters than this. */
const LEAST_CHARACTERS = 4;
const NON_LATIN_LETTER = /[Ά-ӿא-תء-ي\u0e01-\u0e2e\u3040-\ud7a3]/g;
const NON_LATIN_WORD = /[Ά-ӿא-תء-ي\u0e01-\u0e4e\u3000-\ud7a3\uff00-\uffef]{2}/;
const UNCOMMON_SIGN = /[^\0-\x7f\u00a0£€©®™°µ·•«»‘’“”–—…]/;

let detector: typeof Jschardet | undefined;

function detect(sample: Uint8Array): Detection[] {
  // Loading it takes a tenth of a second, which most programs never need to pay.
  detector ??= createRequire(import.meta.url)('jschardet') as typeof Jschardet;
  const options = { includeEncodings: Object.keys(CANDIDATES), ignoreThreshold: true, compatNames: false };
  // The line feed keeps it from taking the sample's first bytes for a file's signature.
  return detector.chardet.detectAll(Buffer.concat([Buffer.of(0x0a), sample]), options).flatMap((found) => {
    const candidate = CANDIDATES[found.encoding ?? ''];
    return candidate === undefined ? [] : [{ name: candidate[0], score: found.confidence, handicap: candidate[1] }];
  });
}

/** The detector rules an encoding out for one bad byte, so a nearly sound reading is scored without its bad bytes. */
function detectDespiteBadBytes(sample: Uint8Array): Detection[] {
  return MULTI_BYTE.flatMap((name) => {
    const text = decodeAs(name, sample);
    const { sound, broken } = fitOf(text);
    if (broken === 0 || broken > sound * MOST_BROKEN) return [];
    try {
      const mended = codecs().createMultibyteEncoder(name)(text.replaceAll('\ufffd', ''));
      return detect(mended).filter((found) => found.name === name);
    } catch {
      // Some characters decode but don't encode. They are too rare to be the right reading.
      return [];
    }
  });
}

/** What a text has that writing doesn't. */
export function faultsOf(text: string): number {
  // Italian's "è" reads as the Russian word "и", but no Russian text is all one-letter words.
  const loneLetters = NON_LATIN_WORD.test(text) ? 0 : (text.match(NON_LATIN_LETTER)?.length ?? 0);
  return oddnessOf(text) + 3 * countReplacements(text) + 2 * countMisfits(text) + 2 * loneLetters;
}

/** The likeliest readings of a sample, best first, each with a different text. They include the `declared` one. */
export function readingsOf(sample: Uint8Array, declared?: string): TrialDecoding[] {
  const found = [...detect(sample), ...detectDespiteBadBytes(sample)].sort((a, b) => b.score - a.score);
  // A longer sample makes the detector surer, while real text gathers a few faults of its own.
  const trust = Math.sqrt(sample.reduce((count, byte) => count + (byte >> 7), 0));
  const least = (found.at(0)?.score ?? 0) * LEAST_SHARE;
  const readings = new Map<string, TrialDecoding>();
  const examined = found.filter((each) => each.score >= least);
  if (declared !== undefined && examined.length > 0) {
    // The detector has no opinion of an encoding that it isn't asked about, so the text alone must speak against that.
    const isKnown = Object.values(CANDIDATES).some(([name]) => name === declared);
    examined.push({ name: declared, score: isKnown ? least : examined[0].score, handicap: 0 });
  }
  // Of the encodings that give one text, the commonest names it, and the best score counts.
  for (const { name, score, handicap } of examined.sort((a, b) => a.handicap - b.handicap)) {
    const text = decodeAs(name, sample);
    const known = readings.get(text) ?? { name, text, faults: faultsOf(text), score: -Infinity };
    readings.set(text, { ...known, score: Math.max(known.score, trust * Math.log(score) - known.faults - handicap) });
  }
  return [...readings.values()].sort((a, b) => b.score - a.score);
}

/** Many English pages have nothing beyond ASCII but a few common signs, which a detector can make anything of. */
function hasOnlyCommonSigns(sample: Uint8Array, faultsOfBest: number): boolean {
  const text = decodeAs('windows-1252', sample);
  return !UNCOMMON_SIGN.test(text) && faultsOf(text) <= faultsOfBest;
}

/** For bytes that are not valid UTF-8. */
export function guessEncoding(bytes: Uint8Array): Guess | null {
  const sample = sampleOf(bytes, SAMPLE_BYTES);
  if (isMostlyUtf8(sample)) return { name: 'utf-8', doubtful: false };
  const readings = readingsOf(sample);
  if (readings.length === 0) return null;
  const { name, text, score, faults } = readings[0];
  // Too much of it is UTF-8 to be chance, though the rest is not.
  const { broken } = fitOf(sample.toString());
  if (name === 'windows-1252' && 2 * countMojibake(text) >= broken) return { name: 'utf-8', doubtful: true };
  if (name !== 'windows-1252' && hasOnlyCommonSigns(sample, faults)) return { name: 'windows-1252', doubtful: true };
  const lead = score - (readings.at(1)?.score ?? -Infinity);
  const { sound } = fitOf(text);
  const isThin = sound < LEAST_CHARACTERS && name !== 'windows-1252';
  return { name, doubtful: isThin || lead < CLEAR_LEAD || faults > MOST_FAULTS * sound };
}
