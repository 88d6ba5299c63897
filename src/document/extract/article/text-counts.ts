import { decodeHTML } from 'entities/decode';
import { memoize } from '../../../util/memoize.js';
import { markSpecimen } from '../../../util/specimens.js';
import type { ByteReader } from '../../tree/records.js';
import { EMPTY_TOKEN, extendToken, type WordHash, type TokenRun, TokenSet, toToken } from './tokens.js';

const enum Kind {
  Lower,
  Upper,
  Space,
  Digit,
  /** A character that is about a word by itself, as in Chinese. */
  Ideograph,
  Comma,
  Stop,
  Colon,
  Quote,
  Currency,
  Ellipsis,
  Other,
  Unknown,
}

/** The first words of a block say what it is. */
const MAX_TOKENS = 40;
const NUMBER: WordHash = toToken('0');
/** About how many letters say as much as one ideograph. */
const IDEOGRAPH_LENGTH = 3;
const AMPERSAND = 0x26;
const SEMICOLON = 0x3b;
const MAX_REFERENCE_LENGTH = 10;
/** Stands for every character past the first plane. Most are emoji. */
const ASTRAL = 0xfffd;

const PATTERNS: readonly (readonly [RegExp, Kind])[] = [
  [/[\s\u200b]/, Kind.Space],
  [/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u, Kind.Ideograph],
  [/\p{Lu}/u, Kind.Upper],
  [/[\p{L}\p{M}]/u, Kind.Lower],
  [/\p{Nd}/u, Kind.Digit],
  [/[,;،，、；]/, Kind.Comma],
  [/\p{Sentence_Terminal}/u, Kind.Stop],
  [/[:：]/, Kind.Colon],
  [/\p{Quotation_Mark}/u, Kind.Quote],
  [/\p{Sc}/u, Kind.Currency],
  [/…/, Kind.Ellipsis],
];

/** They would make any two titles with a dash look alike. */
const SEPARATORS = /[-|–—·•»/_]/g;

const KINDS = new Uint8Array(0x10000).fill(Kind.Unknown);

function classify(code: number): Kind {
  const character = String.fromCharCode(code);
  return (KINDS[code] = PATTERNS.find(([pattern]) => pattern.test(character))?.[1] ?? Kind.Other);
}

const decodeReference = memoize(500, (reference) => decodeHTML(reference).charCodeAt(0));

/** Where the semicolon of the character reference at `start` is, or `start` if there is no reference. */
function findReferenceEnd(bytes: Buffer, start: number, end: number): number {
  const limit = Math.min(end, start + MAX_REFERENCE_LENGTH);
  for (let at = start + 1; at < limit && bytes[at] > 0x20; at++) if (bytes[at] === SEMICOLON) return at;
  return start;
}

/** What a text is made of, counted alike in every script. Its tokens go to the end of `pool`. */
export class TextCounts implements ByteReader, TokenRun {
  /** In letters, without white space. */
  length: number = 0;
  words: number = 0;
  capitalized: number = 0;
  digits: number = 0;
  commas: number = 0;
  stops: number = 0;
  currencies: number = 0;
  symbols: number = 0;
  /** Equal for texts with the same words. */
  hash: WordHash = EMPTY_TOKEN;
  readonly firstToken: number;
  endToken: number;
  private ending: Kind = Kind.Space;

  constructor(readonly pool: WordHash[]) {
    this.endToken = this.firstToken = pool.length;
  }

  get endsSentence(): boolean {
    return this.ending === Kind.Stop || this.ending === Kind.Quote;
  }

  get isCutShort(): boolean {
    return this.ending === Kind.Ellipsis;
  }

  get introduces(): boolean {
    return this.ending === Kind.Colon;
  }

  read(bytes: Buffer, start: number, end: number): void {
    let { length, ending } = this;
    let token = EMPTY_TOKEN;
    let previous = Kind.Space;
    for (let at = start; at < end; at++) {
      let code = bytes[at];
      if ((code - 0x61) >>> 0 < 26) {
        const wordStart = at;
        do token = extendToken(token, code);
        while (++at < end && ((code = bytes[at]) - 0x61) >>> 0 < 26);
        length += at - wordStart;
        previous = ending = Kind.Lower;
        if (at === end) break;
      }
      if (code === 0x20) {
        if (token !== EMPTY_TOKEN) this.addWord(token);
        token = EMPTY_TOKEN;
        previous = Kind.Space;
        continue;
      }
      if (code >= 0xf0) {
        code = ASTRAL;
        at += 3;
      } else if (code >= 0xe0) code = ((code & 0xf) << 12) | ((bytes[++at] & 0x3f) << 6) | (bytes[++at] & 0x3f);
      else if (code >= 0xc0) code = ((code & 0x1f) << 6) | (bytes[++at] & 0x3f);
      else if (code === AMPERSAND) {
        const last = findReferenceEnd(bytes, at, end);
        if (last > at) code = decodeReference(bytes.toString('latin1', at, last + 1));
        at = last;
      }
      const known: Kind = KINDS[code];
      const kind = known === Kind.Unknown ? classify(code) : known;
      if (kind <= Kind.Upper) {
        if (kind === Kind.Upper && token === EMPTY_TOKEN) this.capitalized++;
        token = extendToken(token, code | 0x20);
      } else {
        if (token !== EMPTY_TOKEN) this.addWord(token);
        token = EMPTY_TOKEN;
        if (kind !== Kind.Space) this.countOther(kind, code, previous);
      }
      if (kind !== Kind.Space) {
        length += kind === Kind.Ideograph ? IDEOGRAPH_LENGTH : 1;
        ending = kind === Kind.Stop && previous === Kind.Stop ? Kind.Ellipsis : kind;
      }
      previous = kind;
    }
    if (token !== EMPTY_TOKEN) this.addWord(token);
    this.length = length;
    this.ending = ending;
  }

  private countOther(kind: Kind, code: number, previous: Kind): void {
    if (kind === Kind.Ideograph) this.addWord(extendToken(EMPTY_TOKEN, code));
    else if (kind === Kind.Comma) this.commas++;
    else if (kind === Kind.Stop) this.stops++;
    else if (kind === Kind.Currency) this.currencies++;
    else if (kind === Kind.Digit) {
      this.digits++;
      if (previous !== Kind.Digit) this.addWord(NUMBER);
      this.hash = extendToken(this.hash, code);
    } else if (kind !== Kind.Quote) {
      this.symbols++;
      this.addToken(extendToken(EMPTY_TOKEN, code));
    }
  }

  private addWord(token: WordHash): void {
    this.words++;
    this.hash = extendToken(this.hash, token);
    this.addToken(token);
  }

  private addToken(token: WordHash): void {
    if (this.endToken - this.firstToken < MAX_TOKENS) this.endToken = this.pool.push(token);
  }
}

export function countText(text: string): TextCounts {
  const counts = markSpecimen(new TextCounts([]));
  const bytes = Buffer.from(text);
  counts.read(bytes, 0, bytes.length);
  return counts;
}

export function toTokenSet(text: string): TokenSet {
  return new TokenSet(countText(text.replace(SEPARATORS, ' ')));
}
