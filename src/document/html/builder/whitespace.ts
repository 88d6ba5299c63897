/** Tests on text that is still encoded. A character reference to white space counts as white space. */
import { isAsciiDigit, isWhitespace } from '../../../util/ascii.js';
import { TextForm } from '../../tree/layout.js';
import type { Source } from '../../tree/source.js';
import type { Token } from '../token.js';
import { Char } from '../tokenizer/chars.js';

const NUMERIC_WHITESPACE = /^&#(?:0*(?:9|10|12|13|32)(?!\d)|x0*(?:9|a|c|d|20)(?![\da-f]));?/i;
const NAMED_WHITESPACE = /^&(?:Tab|NewLine);/;

/** The length of the reference to a white space character at `at`, or 0. */
function whitespaceReferenceLength(bytes: Buffer, at: number, end: number): number {
  if (bytes[at] !== Char.Ampersand) return 0;
  let digitsEnd = at + 3;
  while (digitsEnd < end && isAsciiDigit(bytes[digitsEnd])) digitsEnd++;
  const candidate = bytes.toString('latin1', at, Math.min(digitsEnd + 'wLine;'.length, end));
  return (NUMERIC_WHITESPACE.exec(candidate) ?? NAMED_WHITESPACE.exec(candidate))?.[0].length ?? 0;
}

/** The offset of the first character from `start` that isn't white space, or `end`. */
export function whitespaceEnd(bytes: Buffer, start: number, end: number, form: TextForm): number {
  let at = start;
  for (;;) {
    while (at < end && isWhitespace(bytes[at])) at++;
    const length = at < end && form === TextForm.Escaped ? whitespaceReferenceLength(bytes, at, end) : 0;
    if (length === 0) return at;
    at += length;
  }
}

/** The offset after the line feed that a text token starts with, or its start. */
export function afterLeadingNewline(source: Source, { start, end, form }: Token): number {
  const { bytes } = source;
  if (bytes[start] === Char.LineFeed) return start + 1;
  if (bytes[start] === Char.CarriageReturn) return bytes[start + 1] === Char.LineFeed ? start + 2 : start + 1;
  const afterReference = form === TextForm.Escaped ? start + whitespaceReferenceLength(bytes, start, end) : start;
  return afterReference > start && source.text(start, afterReference, form) === '\n' ? afterReference : start;
}
