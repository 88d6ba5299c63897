/** JSON whose integers stay exact. `JSON.parse` rounds those beyond 2^53, and `JSON.stringify` refuses a bigint. */
import { randomUUID } from 'node:crypto';

type Replacer = (this: Readonly<Record<string, unknown>>, key: string, value: unknown) => unknown;

/** Stands before a bigint's digits while they are in a string. No page can know it. */
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'g');

/** 2^53 has 16 digits. Spelt out, they let V8 skip ahead, and the search is ten times as fast as with `{16}`. */
const MAY_HAVE_LONG_INTEGER = new RegExp(`[^\\d."]${'\\d'.repeat(16)}`);
const LONG_INTEGER = /(?<![\d.eE+-])-?\d{16}\d*(?![\d.eE])/g;
const BIGINT_LITERAL = /(?<!\d)-?\d+n/g;
/** To read or print a bigint takes more than linear time. */
const MAX_DIGITS = 10_000;

function isEscaped(json: string, quote: number): boolean {
  let start = quote;
  while (json[start - 1] === '\\') start--;
  return (quote - start) % 2 === 1;
}

/** Puts each match of `integers` that is a value, and not part of a string, through `spell`. */
function replaceIntegers(json: string, integers: RegExp, spell: (literal: string) => string): string {
  let quote = json.indexOf('"');
  let isInString = false;
  return json.replace(integers, (literal: string, at: number) => {
    for (; quote !== -1 && quote < at; quote = json.indexOf('"', quote + 1))
      if (!isEscaped(json, quote)) isInString = !isInString;
    return isInString ? literal : spell(literal);
  });
}

/** A reviver would take several times as long, and overflow the stack on deep nesting. */
function parseMarked(json: string): unknown {
  const root = { value: JSON.parse(json) as unknown };
  const holders: Record<string, unknown>[] = [root];
  for (let holder = holders.pop(); holder !== undefined; holder = holders.pop()) {
    for (const key of Array.isArray(holder) ? holder.keys() : Object.keys(holder)) {
      const value = holder[key];
      if (typeof value === 'object' && value !== null) holders.push(value as Record<string, unknown>);
      else if (typeof value === 'string' && value.startsWith(MARK)) holder[key] = BigInt(value.slice(MARK.length));
    }
  }
  return root.value;
}

function markIfUnsafe(literal: string): string {
  if (literal.length > MAX_DIGITS)
    throw new RangeError(`it has an integer of more than ${MAX_DIGITS.toLocaleString('en')} digits`);
  return Number.isSafeInteger(Number(literal)) ? literal : `"${MARK}${literal}"`;
}

/** `JSON.parse` for what a site wrote: an integer beyond `Number.MAX_SAFE_INTEGER` is a bigint. */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (typeof value !== 'number' && !MAY_HAVE_LONG_INTEGER.test(text)) return value;
  const marked = replaceIntegers(text, LONG_INTEGER, markIfUnsafe);
  return marked.length === text.length ? value : parseMarked(marked);
}

/** As `parseJson`, but gives `undefined` for text that isn't JSON. */
export function parseOrNot(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

function stringifyBigints(value: unknown, suffix: string, replacer?: Replacer, indent?: number): string {
  let hasBigint = false;
  const mark: Replacer = function (key, given) {
    const member = replacer === undefined ? given : replacer.call(this, key, given);
    if (typeof member !== 'bigint') return member;
    hasBigint = true;
    return `${MARK}${member}`;
  };
  const json = JSON.stringify(value, mark, indent);
  return hasBigint ? json.replace(MARKED, `$1${suffix}`) : json;
}

/** `JSON.stringify` that writes a bigint as a number, with all its digits. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, null, indent);
  } catch {
    return stringifyBigints(value, '', undefined, indent);
  }
}

/** For callback data, which must come back with its types: JSON in which a bigint is written `5n`. */
export function stringifyData(value: unknown, replacer?: Replacer): string {
  return stringifyBigints(value, 'n', replacer);
}

/** Reads what `stringifyData` wrote. */
export function parseData(text: string): unknown {
  if (!/\dn/.test(text)) return JSON.parse(text);
  return parseMarked(replaceIntegers(text, BIGINT_LITERAL, (literal) => `"${MARK}${literal.slice(0, -1)}"`));
}
