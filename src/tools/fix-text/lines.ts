/** Repairs one line of a data file, in place, so that whatever needs no repair keeps its spelling. */
import { parseOrNot } from '../../util/json.js';
import { unicodeEscaped } from '../../util/printable.js';

export const FORMATS = ['jsonl', 'json', 'csv', 'text'] as const;
export type LineFormat = (typeof FORMATS)[number];

/** Repairs one value. `isAllowed` may turn the repair down. */
export type Repairer = (value: string, isAllowed?: (repaired: string) => boolean) => string;

const JSON_STRING = /"[^"\\]*(?:\\[^][^"\\]*)*"?(?=(\s*:)?)/g;
const JSON_CHARACTER = /\\u[\da-f]{4}|\\?[^]/gi;
const NON_ASCII = /[^\0-\x7f]/;
/** A repair never makes or removes a quote or a delimiter, so it does no harm to cut at more of them than a file uses. */
const CSV_CELL = /(?<=^|[,;\t|])"[^"]*(?:""[^"]*)*"?|[^",;\t|]+/g;

function valueOf(literal: string): string | null {
  return (parseOrNot(literal) as string | undefined) ?? null;
}

/** Writes `value` as JSON with the escapes that `model` uses. */
function spellLike(model: string, value: string): string {
  const spellings = new Map<string | null, string>();
  for (const [spelling] of model.slice(1, -1).matchAll(JSON_CHARACTER))
    spellings.set(spelling.length === 1 ? spelling : valueOf(`"${spelling}"`), spelling);
  const isRaw = NON_ASCII.test(model);
  const spellNew = (unit: string): string => (isRaw || unit === ' ' ? unit : unicodeEscaped(unit));
  // The halves of a surrogate pair must be spelt alike.
  const spell = (char: string): string =>
    char.length === 1 ? (spellings.get(char) ?? spellNew(char)) : spellNew(char[0]) + spellNew(char[1]);
  return `"${value.replaceAll(/[^]/gu, spell)}"`;
}

function repairJson(line: string, repair: Repairer): string {
  let keys: Set<string | null> | undefined;
  // Two keys that became one would lose a value.
  const isFreeKey = (key: string): boolean => {
    keys ??= new Set(Array.from(line.matchAll(JSON_STRING), ([literal, colon]) => (colon ? valueOf(literal) : null)));
    return !keys.has(key);
  };
  return line.replaceAll(JSON_STRING, (literal: string, colon: string | undefined) => {
    const value = NON_ASCII.test(literal) || literal.includes('\\u') ? valueOf(literal) : null;
    if (value === null) return literal;
    const repaired = repair(value, colon === undefined ? undefined : isFreeKey);
    return repaired === value ? literal : spellLike(literal, repaired);
  });
}

export function repairLine(line: string, format: LineFormat, repair: Repairer): string {
  if (format === 'text') return repair(line);
  return format === 'csv' ? line.replaceAll(CSV_CELL, (cell) => repair(cell)) : repairJson(line, repair);
}

/** For a file whose name doesn't say. */
export function formatOfText(start: string): LineFormat {
  return /^\s*(?:\{\s*["}]|\[\s*(?:[{[\]]|"[^"]*"\s*[,\]]))/.test(start) ? 'jsonl' : 'text';
}
