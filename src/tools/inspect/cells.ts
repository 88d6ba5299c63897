/** Scraped values as the inspector shows them. */
import { isFilled } from '../../crawler/model/item-fields.js';
import { stringifyJson } from '../../util/json.js';
import { maskSecrets } from '../../util/masking.js';
import type { ShownValue } from './views.js';

const WORD = /[^\s"<>]{8,}/g;
/** An apostrophe between two letters is no quote, and may be part of a password. */
const QUOTE = /((?<!\w)'|'(?!\w))/;
/** The escapes of JSON that end a word. A last backslash is that of `\"`. */
const ESCAPED_END = /(\\[nrt]|\\$)/;
const PART = /[^&;#]{8,}/g;
/** Text is masked before it is cut, and this much past the cut, so that no secret is cut off from what gives it away. */
export const MARGIN = 5000;

function maskWord(word: string): string {
  return /[/?]/.test(word) ? maskSecrets(word) : word.replaceAll(PART, maskSecrets);
}

/** Many servers write `\/` and `\u0026` in the URLs of their JSON. A word with no secret keeps its escapes. */
function maskEscapedWord(word: string): string {
  if (!word.includes('\\')) return word;
  const plain = word.replaceAll('\\/', '/').replaceAll('\\u0026', '&');
  const masked = plain.split(ESCAPED_END).map(maskWord).join('');
  return masked === plain ? word : masked;
}

/** Masks word by word. Whole, `"https://schema.org","@type"` would pass for a URL with a user name, and `a;key=1` for a query. */
export function maskText(text: string): string {
  return text.replaceAll(WORD, (words) => words.split(QUOTE).map(maskWord).map(maskEscapedWord).join(''));
}

export function shorten(text: string, length: number): string {
  const masked = maskText(text.slice(0, length + MARGIN));
  return masked.length > length || text.length > length + MARGIN
    ? `${masked.slice(0, length).toWellFormed()}…`
    : masked;
}

export function toCell(value: unknown, length: number): ShownValue {
  if (!isFilled(value))
    return { kind: 'empty', text: value === undefined ? 'absent' : shorten(stringifyJson(value), length) };
  if (typeof value === 'string') return { kind: 'text', text: shorten(value, length) };
  const isNumber = typeof value === 'number' || typeof value === 'bigint';
  return { kind: isNumber ? 'number' : 'json', text: shorten(stringifyJson(value), length) };
}
