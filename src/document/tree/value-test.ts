import { asciiLowerCase, isWhitespace } from '../../util/ascii.js';
import { Source } from './source.js';

export const enum Comparison {
  Equals,
  StartsWith,
  EndsWith,
  Contains,
  /** One of the words that white space separates. */
  HasWord,
  /** Equal, or followed by a hyphen, as a language's subtags are. */
  HasSubtag,
}

const AMPERSAND = 0x26;
const SPACE = 0x20;
const HYPHEN = 0x2d;
const CARRIAGE_RETURN = 0x0d;
const SAME_CASE = Uint8Array.from({ length: 256 }, (_, byte) => byte);
const LOWER_CASE = SAME_CASE.map((byte) => (byte >= 0x41 && byte <= 0x5a ? byte | 0x20 : byte));

/** Whether these bytes read as they are written: no reference, and no control that decoding may replace. */
function isLiteral(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] === AMPERSAND || bytes[at] <= CARRIAGE_RETURN) return false;
  return true;
}

/** Compares attribute values with a string, on the page's bytes, so that no string is built. */
export class ValueTest {
  private readonly wanted: Uint8Array;
  private readonly fold: Uint8Array;
  /** How many of a value's bytes decide the test. */
  private readonly reach: number;
  /** The string is one plain word, so a value that is no longer passes only if it is that word as written. */
  private readonly isPlainWord: boolean;

  constructor(
    readonly comparison: Comparison,
    readonly text: string,
    ignoresCase: boolean,
  ) {
    // A copy, because a short Buffer keeps the whole pool that it was cut from.
    this.wanted = new Uint8Array(Source.fromString(ignoresCase ? asciiLowerCase(text) : text).bytes);
    this.fold = ignoresCase ? LOWER_CASE : SAME_CASE;
    const readsStart = comparison <= Comparison.StartsWith || comparison === Comparison.HasSubtag;
    this.reach = readsStart ? this.wanted.length + 1 : 2 ** 29;
    this.isPlainWord = /^[!-%'-~]+$/.test(text);
  }

  passes(source: Source, start: number, end: number): boolean {
    const spare = end - start - this.wanted.length;
    if (spare <= 0 && this.isPlainWord) return spare === 0 && this.occursAt(source.bytes, start);
    if (this.isPlainWord && this.comparison === Comparison.HasWord) return this.hasPlainWord(source, start, end);
    if (isLiteral(source.bytes, start, Math.min(end, start + this.reach))) return this.holds(source.bytes, start, end);
    return this.passesDecoded(source, start, end);
  }

  private passesDecoded(source: Source, start: number, end: number): boolean {
    const { bytes } = Source.fromString(source.attributeValue(start, end));
    return this.holds(bytes, 0, bytes.length);
  }

  /** The test of a class, in one pass. */
  private hasPlainWord(source: Source, start: number, end: number): boolean {
    const { bytes } = source;
    const { length } = this.wanted;
    let word = start;
    for (let at = start; at < end; at++) {
      const byte = bytes[at];
      if (byte > AMPERSAND) continue;
      if (byte === AMPERSAND || byte <= CARRIAGE_RETURN) return this.passesDecoded(source, start, end);
      if (byte !== SPACE) continue;
      if (at - word === length && this.occursAt(bytes, word)) return true;
      word = at + 1;
    }
    return end - word === length && this.occursAt(bytes, word);
  }

  private holds(bytes: Uint8Array, start: number, end: number): boolean {
    const { length } = this.wanted;
    const last = end - length;
    if (last < start) return false;
    switch (this.comparison) {
      case Comparison.Equals:
        return last === start && this.occursAt(bytes, start);
      case Comparison.StartsWith:
        return this.occursAt(bytes, start);
      case Comparison.EndsWith:
        return this.occursAt(bytes, last);
      case Comparison.HasSubtag:
        return this.occursAt(bytes, start) && (last === start || bytes[start + length] === HYPHEN);
      case Comparison.Contains:
        for (let at = start; at <= last; at++) if (this.occursAt(bytes, at)) return true;
        return false;
      case Comparison.HasWord:
        return this.hasWord(bytes, start, end);
    }
  }

  private hasWord(bytes: Uint8Array, start: number, end: number): boolean {
    const { length } = this.wanted;
    for (let word = start; word + length <= end;) {
      let wordEnd = word;
      while (wordEnd < end && !isWhitespace(bytes[wordEnd])) wordEnd++;
      if (wordEnd - word === length && this.occursAt(bytes, word)) return length > 0;
      word = wordEnd + 1;
    }
    return false;
  }

  private occursAt(bytes: Uint8Array, at: number): boolean {
    const { wanted, fold } = this;
    for (let i = 0; i < wanted.length; i++) if (fold[bytes[at + i]] !== wanted[i]) return false;
    return true;
  }
}
