/** Keeps text from being read as Markdown, with as few backslashes as that takes. */

/** A text with none of these is safe, except at the start of a line. */
export const SPECIAL_CHARACTERS = '\\`*_~[]<&';
const HAS_SPECIAL = new RegExp(`[${SPECIAL_CHARACTERS.replaceAll(/[\\\]]/g, '\\$&')}]`);
/** An underscore inside a word, an ampersand that begins no reference and a backslash before a letter are harmless. */
const MARKUP = /[`*~[\]]|[\\_](?![a-zA-Z\d])|_(?<![a-zA-Z\d]_)|<(?! )|&(?=#?[a-zA-Z\d]{1,32};)/g;
/** A heading, a quote, a bullet, a rule, a heading's underline or a table's. */
const BLOCK_START = /^(?:#{1,6}(?!\S)|>|[-+](?!\S)|[-=|:][-=|:\s]*$)/;
const NUMBER_START = /^(\d{1,9})([.)])(?!\S)/;

const MAY_END_DESTINATION = /[\0- <>()\\&`\x7f]/;
const BALANCED = /^[^()]*\([^()]*\)[^()]*$/;
const BACKTICKS = /`+/g;

export function escapeText(text: string): string {
  return HAS_SPECIAL.test(text) ? text.replace(MARKUP, '\\$&') : text;
}

/** For text that has been through `escapeText`, and stands first on its line. */
export function escapeLineStart(text: string): string {
  const first = text.charCodeAt(0);
  if (first >= 0x30 && first <= 0x39) return text.replace(NUMBER_START, '$1\\$2');
  return (first < 0x41 || first === 0x7c) && BLOCK_START.test(text) ? `\\${text}` : text;
}

export function escapeDestination(url: string): string {
  if (!MAY_END_DESTINATION.test(url)) return url;
  const escaped = url.replace(/[\0- <>\x7f]/g, encodeURIComponent).replace(/[\\`]|&(?=#?[a-zA-Z\d]{1,32};)/g, '\\$&');
  return BALANCED.test(escaped) ? escaped : escaped.replace(/[()]/g, '\\$&');
}

/** More backticks than `code` has in a row. */
export function fenceFor(code: string, atLeast: number): string {
  let length = atLeast;
  if (code.includes('`')) for (const [run] of code.matchAll(BACKTICKS)) length = Math.max(length, run.length + 1);
  return '`'.repeat(length);
}

export function codeSpan(code: string): string {
  const fence = fenceFor(code, 1);
  const padding = code.startsWith('`') || code.endsWith('`') ? ' ' : '';
  return fence + padding + code + padding + fence;
}
