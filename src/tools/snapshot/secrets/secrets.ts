/** The secret values that are known, and their replacement wherever a text repeats them. */
import { unicodeEscaped } from '../../../util/printable.js';

/** Stands, in a snapshot's items and requests, for a secret from the spider's code or its environment. */
export const ANY_SECRET = '<secret>';
const SHORTEST_SECRET = 4;
/** A shorter secret counts only as a whole word. */
const SHORTEST_ANYWHERE = 8;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
/** These are in every page, whoever also uses them as a password. */
const COMMON_WORD = /^(?:password|undefined|null|true|false)$/i;
const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** As a URL, a form, JSON, HTML and a header may spell it. */
function listSpellings(value: string): string[] {
  if (/^[\w.-]+$/.test(value)) return [value];
  const json = JSON.stringify(value).slice(1, -1);
  const bytes = Buffer.from(value);
  const escaped = encodeURIComponent(bytes.toString());
  const html = value.replaceAll(/[&<>"]/g, (char) => ENTITIES[char]);
  return [
    value,
    bytes.toString('latin1'),
    json,
    json.replaceAll('/', '\\/'),
    json.replaceAll(/[^ -~]|[&<>]/g, unicodeEscaped),
    escaped,
    escaped.replaceAll(/%../g, (escape) => escape.toLowerCase()),
    encodeURIComponent(escaped),
    encodeURI(bytes.toString()),
    new URLSearchParams({ '': value }).toString().slice(1),
    value.replaceAll(/[&<>]/g, (char) => ENTITIES[char]),
    ...["'", '&#39;', '&#039;', '&#x27;'].map((quote) => html.replaceAll("'", quote)),
  ];
}

/** Of the same shape, so that a pattern which found the secret finds it too. The number keeps two secrets apart. */
export function buildStandIn(value: string, number?: number): string {
  const fill = /^[\d.-]+$/.test(value) ? '1' : /^[\da-f.-]+$/i.test(value) ? 'f' : 'x';
  const shape = value.replaceAll(/[^._-]/g, fill);
  const ending = number === undefined ? '' : `0${number}`;
  return shape.slice(0, Math.max(shape.length - ending.length, 1)) + ending;
}

export class Secrets {
  /** By their first characters, the spellings with their values. A crawl may have a cookie for each page. */
  private readonly spellings: Map<string, Map<string, string>> = new Map();
  private readonly values: Set<string> = new Set();
  private readonly standIns: Map<string, string> = new Map();

  add(value: string): void {
    if (value.length < SHORTEST_SECRET || COMMON_WORD.test(value) || this.values.has(value)) return;
    // The stand-in for such a value would be no different.
    if (!/[^x*._\s-]/.test(value)) return;
    this.values.add(value);
    for (const spelling of listSpellings(value)) {
      const start = spelling.slice(0, SHORTEST_SECRET);
      this.spellings.set(start, (this.spellings.get(start) ?? new Map<string, string>()).set(spelling, value));
    }
  }

  /** For what a callback gets: each secret becomes its own stand-in, the same in every page. */
  replace(text: string): string {
    return this.replaceWith(text, (value) => {
      const standIn = this.standIns.get(value) ?? buildStandIn(value, this.standIns.size + 1);
      this.standIns.set(value, standIn);
      return standIn;
    });
  }

  /** For what a callback gives. */
  conceal(text: string): string {
    return this.replaceWith(text, () => ANY_SECRET);
  }

  private replaceWith(text: string, spell: (value: string) => string): string {
    if (this.values.size === 0) return text;
    let result = '';
    let copied = 0;
    for (let at = 0; at < text.length; at = Math.max(at + 1, copied)) {
      const found = this.findLongest(text, at);
      if (found === undefined) continue;
      result += text.slice(copied, at) + spell(found[1]);
      copied = at + found[0].length;
    }
    return result + text.slice(copied);
  }

  private findLongest(text: string, at: number): [spelling: string, value: string] | undefined {
    let longest: [string, string] | undefined;
    for (const entry of this.spellings.get(text.slice(at, at + SHORTEST_SECRET)) ?? []) {
      const { length } = entry[0];
      if (length <= (longest?.[0].length ?? 0) || !text.startsWith(entry[0], at)) continue;
      if (length >= SHORTEST_ANYWHERE || !WORD_CHARACTER.test(text.charAt(at - 1) + text.charAt(at + length)))
        longest = entry;
    }
    return longest;
  }
}
