/** Finds the characters of a text that, turned back into bytes, spell UTF-8. */
import { type CodePage, isContinuationByte, isLeadByte } from './code-pages.js';

export interface Sequence {
  readonly start: number;
  readonly end: number;
  /** What the bytes spell. U+FFFD if one of them is lost. */
  readonly meaning: string;
  /** Whether a space stands for byte A0, which is a no-break space in most code pages and gets tidied away. */
  readonly hasSpace: boolean;
  /** Whether `?` or U+FFFD stands for a byte that the code page had no character for. */
  readonly hasLoss: boolean;
}

const NO_BREAK_SPACE = 0xa0;
/** By the length of a sequence, the least code point that it may spell. */
const LEAST_CODE = [0, 0, 0x80, 0x800, 0x10000];
/** The Portuguese words that start with "à". Elsewhere it ends a word, and the space that it swallowed comes back. */
const PORTUGUESE_AFTER_A = /^(?:s|quel[ea]s?|quilo)(?![\p{L}'’])/u;

function swallowedSpace(text: string, end: number): boolean {
  const rest = text.slice(end, end + 8);
  return /^[^\s.,)\]"<]/.test(rest) && !PORTUGUESE_AFTER_A.test(rest);
}

/** One UTF-8 sequence, which may spell half of a surrogate pair. */
function readBytes(text: string, start: number, { bytes }: CodePage): Sequence | null {
  const lead = bytes[text.charCodeAt(start)];
  if (!isLeadByte(lead)) return null;
  const length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  const end = start + length;
  let code = lead & (0x7f >> length);
  let spaces = 0;
  let losses = 0;
  for (let at = start + 1; at < end; at++) {
    let byte = bytes[text.charCodeAt(at)];
    if (text[at] === ' ' && bytes[NO_BREAK_SPACE] === NO_BREAK_SPACE) {
      spaces++;
      byte = NO_BREAK_SPACE;
    } else if (text[at] === '?' || text[at] === '\ufffd') losses++;
    else if (!isContinuationByte(byte)) return null;
    code = (code << 6) | (byte & 0x3f);
  }
  if (length > 2 && spaces + losses === length - 1) return null;
  if (losses > 0) return spaces > 0 ? null : { start, end, meaning: '\ufffd', hasSpace: false, hasLoss: true };
  if (code < LEAST_CODE[length] || code > 0x10ffff) return null;
  const meaning = spaces > 0 && code === 0xe0 && swallowedSpace(text, end) ? 'à ' : String.fromCodePoint(code);
  return { start, end, meaning, hasSpace: spaces > 0, hasLoss: false };
}

/** Java and some databases write a character beyond U+FFFF as two sequences, one for each surrogate. */
function readSequence(text: string, start: number, page: CodePage): Sequence | null {
  const first = readBytes(text, start, page);
  if (first === null || first.meaning.isWellFormed()) return first;
  const second = readBytes(text, first.end, page);
  const meaning = first.meaning + (second?.meaning ?? '');
  return second !== null && meaning.isWellFormed() ? { ...first, end: second.end, meaning } : null;
}

/** The sequences of a text, with those that touch gathered in runs. */
export function findRuns(text: string, page: CodePage): Sequence[][] {
  const runs: Sequence[][] = [];
  const { start } = page;
  let run: Sequence[] = [];
  for (start.lastIndex = 0; start.test(text);) {
    const sequence = readSequence(text, start.lastIndex - 2, page);
    if (sequence === null) continue;
    if (run.at(-1)?.end !== sequence.start) runs.push((run = []));
    run.push(sequence);
    start.lastIndex = sequence.end;
  }
  return runs;
}
