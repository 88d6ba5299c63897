import { EMPTY_TOKEN, extendToken, type Token, toToken } from './tokens.js';

const enum Kind {
  Space,
  Lower,
  Upper,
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
}

/** The first words of a block say what it is. */
const MAX_TOKENS = 40;
const NUMBER: Token = toToken('0');
/** About how many letters say as much as one ideograph. */
const IDEOGRAPH_LENGTH = 3;
const UNKNOWN = 0xff;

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

const KINDS = new Uint8Array(0x10000).fill(UNKNOWN);

function classify(code: number): Kind {
  const character = String.fromCharCode(code);
  return (KINDS[code] = PATTERNS.find(([pattern]) => pattern.test(character))?.[1] ?? Kind.Other);
}

export function isBlank(text: string): boolean {
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if ((KINDS[code] === UNKNOWN ? classify(code) : KINDS[code]) !== Kind.Space) return false;
  }
  return true;
}

/** What a text is made of, counted alike in every script. */
export class TextCounts {
  /** In letters, without white space. */
  length: number = 0;
  words: number = 0;
  capitalized: number = 0;
  digits: number = 0;
  commas: number = 0;
  stops: number = 0;
  quotes: number = 0;
  currencies: number = 0;
  symbols: number = 0;
  /** Equal for texts with the same words. */
  hash: Token = EMPTY_TOKEN;
  readonly tokens: Token[] = [];
  private ending: Kind = Kind.Space;

  get endsSentence(): boolean {
    return this.ending === Kind.Stop || this.ending === Kind.Quote;
  }

  get isCutShort(): boolean {
    return this.ending === Kind.Ellipsis;
  }

  get introduces(): boolean {
    return this.ending === Kind.Colon;
  }

  count(text: string): this {
    let { length, ending } = this;
    let token = EMPTY_TOKEN;
    let previous = Kind.Space;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      const known = KINDS[code];
      const kind: Kind = known === UNKNOWN ? classify(code) : known;
      if (kind === Kind.Lower || kind === Kind.Upper) {
        if (kind === Kind.Upper && token === EMPTY_TOKEN) this.capitalized++;
        token = extendToken(token, code | 0x20);
      } else {
        if (token !== EMPTY_TOKEN) this.addWord(token);
        token = EMPTY_TOKEN;
        if (kind !== Kind.Space) this.countOther(kind, code, previous);
        if (kind === Kind.Ideograph) length += IDEOGRAPH_LENGTH - 1;
      }
      if (kind !== Kind.Space) {
        length++;
        ending = kind === Kind.Stop && previous === Kind.Stop ? Kind.Ellipsis : kind;
      }
      previous = kind;
    }
    if (token !== EMPTY_TOKEN) this.addWord(token);
    this.length = length;
    this.ending = ending;
    return this;
  }

  private countOther(kind: Kind, code: number, previous: Kind): void {
    if (kind === Kind.Ideograph) this.addWord(extendToken(EMPTY_TOKEN, code));
    else if (kind === Kind.Comma) this.commas++;
    else if (kind === Kind.Stop) this.stops++;
    else if (kind === Kind.Quote) this.quotes++;
    else if (kind === Kind.Currency) this.currencies++;
    else if (kind === Kind.Digit) {
      this.digits++;
      if (previous !== Kind.Digit) this.addWord(NUMBER);
      this.hash = extendToken(this.hash, code);
    } else {
      this.symbols++;
      if (this.tokens.length < MAX_TOKENS) this.tokens.push(extendToken(EMPTY_TOKEN, code));
    }
  }

  private addWord(token: Token): void {
    this.words++;
    this.hash = extendToken(this.hash, token);
    if (this.tokens.length < MAX_TOKENS) this.tokens.push(token);
  }
}
