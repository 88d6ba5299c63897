/** Weighs whether a run of sequences is mojibake, or writing that spells UTF-8 by chance, as `É…` and `её»` do. */
import { oddnessOf } from '../oddness.js';
import { type CodePage, codePages, isContinuationByte, isLeadByte } from './code-pages.js';
import type { Sequence } from './sequences.js';

export interface Suspect {
  readonly start: number;
  readonly end: number;
  readonly meaning: string;
  readonly sequences: number;
  /** Above 0 it speaks for mojibake, and below 0 against. */
  readonly evidence: number;
  /** Of the run as it stands. */
  readonly oddness: number;
  /** Whether it reads as writing as it stands. */
  readonly looksSound: boolean;
  /** Whether every sequence needs a space or a `?` to stand for a byte. Such a run proves nothing alone. */
  readonly isConjecture: boolean;
}

/** Enough by itself, even among sound non-ASCII text. */
export const CONCLUSIVE = 4;
const CONTEXT = 2;
/** So many sequences in a row are mojibake whatever touches them, such as the end of a value that was cut short. */
const LONG_RUN = 3;
/** Typographic punctuation, the euro, the trade mark, the BOM, U+FFFD and emoji: most of the mojibake in English text. */
const OFTEN_GARBLED = /[\ufe0f\u2000-\u206f€™\ufeff\ufffd\u{1f000}-\u{1faff}]/u;
const SYMBOLS_AND_WIDE_FORMS = /[\u2070-\u2bff\u3000-\u30ff\ufb00-\ufb06\uff00-\uffef]/;
const EVERYDAY = /[£©®°À-ž]/;
/** Read through windows-1252 or its kin: Romanian, Vietnamese, Greek, Cyrillic, Arabic, Indic, Thai and East Asian. */
const EVERYDAY_ABROAD = /[\u0900-\u0e7fơưəȘ-țẠ-ỹΆ-ώЁ-џء-ي\u4e00-\u9fff\uac00-\ud7a3]/;
const WORD_ENDINGS = /^(?:[®™°²³¹†]?[\xa0…”“’‘»›–—´·•]*|[\xa0…]*[«‹]|[…»”“’\xa0]+[®™°²³¹†])$/;
const POSSESSIVE = /^’s(?!\p{L})/iu;
const FORMULA = /^\p{Sm}[\p{Sm}\p{Script=Greek}µ£¢¥€](?![a-z]{2})/u;
/** Letters that don't stand alone. `Å` does, but seldom before a no-break space, and with one it is the Š of "Škoda". */
const NEVER_A_WORD = /^(?:[ÐÑÎÏÙâãï]\P{L}|Å\xa0\p{Ll})/u;
/** Two-byte sequences that end in A0 and are worth a guess: no-break space, à, Š, Π, Р and נ. */
const WORTH_A_SPACE = /[\xa0àŠΠРנ]/;

/** Whether a sequence is shaped like writing: a word's last letter and then punctuation, or two letters of one word. */
function hasShapeOfWriting(text: string, { start, end, hasSpace, hasLoss }: Sequence): boolean {
  const before = text[start - 1] ?? '';
  if (/\p{Ll}\p{Lu}/u.test(before + text[start])) return false;
  const rest = text.slice(start + 1, end);
  if (hasSpace || hasLoss || rest === '\xa0') return true;
  if (WORD_ENDINGS.test(rest))
    return (
      /\p{L}/u.test(text[start]) && (!/\p{L}/u.test(text[end] ?? '') || POSSESSIVE.test(text.slice(end - 1, end + 2)))
    );
  const pair = text.slice(start, start + 2);
  return /\p{L}/u.test(before) ? /^\p{Lu}+$/u.test(before + pair) : /\p{Lu}\p{Ll}/u.test(pair);
}

/** Evidence from how often this very sequence is mojibake, and how seldom it is meant. */
function familiarityOf(text: string, sequence: Sequence): number {
  const { start, meaning, hasLoss, hasSpace } = sequence;
  const lead = text[start];
  if ((lead === 'Ã' || lead === 'Â') && (hasLoss || meaning < 'Ā')) {
    // They do stand in Portuguese and Romanian words in capitals, as in "IRMÃ…". But "LÃ " is French "Là".
    const capitals = /[ \xa0]/.test(text[start + 1]) ? /\p{Lu}{2}$/u : /\p{Lu}$/u;
    const isInCapitals = capitals.test(text.slice(Math.max(0, start - 2), start));
    if (isInCapitals && !/[ŸŒ]/.test(text[start + 1]) && hasShapeOfWriting(text, sequence)) return 0.5;
    return text[start + 1] === '¥' ? 1.5 : CONCLUSIVE;
  }
  if (hasLoss) return text.startsWith('â€', start) || text.startsWith('ðŸ', start) ? CONCLUSIVE : 0;
  if (OFTEN_GARBLED.test(meaning)) return CONCLUSIVE;
  if (hasSpace || FORMULA.test(text.slice(start, start + 4))) return 0;
  // After a number it may be a unit.
  const startsWord = !/\p{L}$|\d\s?$/u.test(text.slice(Math.max(0, start - 2), start));
  if (hasShapeOfWriting(text, sequence) && !(startsWord && NEVER_A_WORD.test(text.slice(start, start + 3)))) return 0;
  if ('âãï'.includes(lead) && SYMBOLS_AND_WIDE_FORMS.test(meaning)) return CONCLUSIVE;
  return EVERYDAY.test(meaning) || (lead >= 'À' && lead <= 'ï' && EVERYDAY_ABROAD.test(meaning)) ? 2 : 0;
}

/** A lost byte or a space can complete almost anything, as in "passé ?" and "é »", so alone they need more. */
function isFarFetched(text: string, sequence: Sequence): boolean {
  const { start, end, meaning, hasSpace } = sequence;
  if (hasSpace && end - start === 2) return !WORTH_A_SPACE.test(meaning);
  if (hasSpace && text[start] === 'â') return false;
  if (!hasSpace && text.slice(start, end).includes('\ufffd')) return false;
  return familiarityOf(text, sequence) < CONCLUSIVE && oddnessOf(text.slice(start, end)) < 1.5;
}

/** The letters on either side that the code page has, and that no sequence explains. */
function countStrays(text: string, start: number, end: number, { bytes }: CodePage): number {
  return [start - 1, end].filter((at) => bytes[text.charCodeAt(at)] > 0 && /[\p{L}\u2500-\u259f]/u.test(text[at]))
    .length;
}

/** The remains of other sequences mean damage that no repair undoes, and that a partial one would only hide. */
function touchesWreck(text: string, start: number, end: number, { bytes }: CodePage): boolean {
  return [start - 2, end].some(
    (at) => isLeadByte(bytes[text.charCodeAt(at)]) && isContinuationByte(bytes[text.charCodeAt(at + 1)]),
  );
}

export function weigh(text: string, run: readonly Sequence[], page: CodePage): Suspect | null {
  const whole = run.filter(({ hasLoss, hasSpace }) => !hasLoss && !hasSpace).length;
  if (whole === 0 && run.some((sequence) => isFarFetched(text, sequence))) return null;
  const { start } = run[0];
  const { end } = run[run.length - 1];
  if (whole < LONG_RUN && [page, codePages()[0]].some((reading) => touchesWreck(text, start, end, reading)))
    return null;
  const before = text.slice(Math.max(0, start - CONTEXT), start);
  const after = text.slice(end, end + CONTEXT);
  let meaning = '';
  let familiarity = 0;
  for (const sequence of run) {
    meaning += sequence.meaning;
    familiarity += familiarityOf(text, sequence);
  }
  const asItStands = oddnessOf(before + text.slice(start, end) + after);
  const repaired = oddnessOf(before + meaning + after);
  // Chance seldom spells two characters in a row.
  const length = repaired <= asItStands ? Math.max(0, whole - 1) : 0;
  return {
    start,
    end,
    meaning,
    sequences: run.length,
    evidence: asItStands - repaired + familiarity + length - 2 * countStrays(text, start, end, page),
    oddness: asItStands,
    looksSound: asItStands + familiarity < 1 && whole < 2,
    isConjecture: whole === 0,
  };
}
