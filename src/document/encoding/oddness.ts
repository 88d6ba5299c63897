/**
 * How unlike writing a piece of text is. Sound text in any language scores about 0. Each fault that misread bytes leave,
 * such as a capital or a symbol inside a word, adds 1 to 4.
 */

const enum Kind {
  /** White space, ASCII punctuation, and anything else that may stand anywhere. */
  Free,
  Digit,
  Upper,
  Lower,
  Caseless,
  Mark,
  /** Stands before a word only. */
  Opener,
  /** Stands after a word only. */
  Closer,
  /** Stands on either side of a word, depending on the language. */
  Quote,
  /** May stand between two letters. */
  Joiner,
  Symbol,
  Drawing,
}

interface Traits {
  readonly kind: Kind;
  /** Of a letter, or of a mark that belongs to one script. */
  readonly script: string | null;
  readonly rarity: number;
  readonly isAscii: boolean;
}

/** The first match counts. `¥` is a joiner because Japanese systems show a path's backslashes so. */
const KINDS: readonly (readonly [RegExp, Kind])[] = [
  [/\p{Nd}/u, Kind.Digit],
  [/[\ufe0f\0-@[-`{-\x7f\p{Z}\p{C}\ufffd\u3000-\u303f\uff01-\uff20،؛؟।]/u, Kind.Free],
  [/[¡¿„‚]/, Kind.Opener],
  [/[®™°¹²³ªº†‡]/, Kind.Closer],
  [/[«»‹›“”‘•]/, Kind.Quote],
  [/[’´·–—―…¥ʻʼ׳״־]/, Kind.Joiner],
  [/[ˆˇ]/, Kind.Symbol],
  [/[µß]/, Kind.Caseless],
  [/[\p{Lu}\p{Lt}]/u, Kind.Upper],
  [/\p{Ll}/u, Kind.Lower],
  [/\p{L}/u, Kind.Caseless],
  [/\p{M}/u, Kind.Mark],
  [/[\u2500-\u25a0]/, Kind.Drawing],
  [/[^]/, Kind.Symbol],
];

const RARITIES: readonly (readonly [RegExp, number])[] = [
  // The living letters of blocks that are otherwise rare: African, Azerbaijani, Pinyin, Romanian and Vietnamese ones.
  [/[ƁƆƊƎƏƐƘƙƠơƯưƳƴǍ-ǜǝȘ-țɓɔɗəɛɣɲʻʼˆˇ˘-˝\ufeff\u200b-\u200f\u202a-\u202e\u2060-\u2069\xad]/, 0],
  [/[\p{Cn}\p{Cs}]/u, 6],
  [/[\p{Co}\x80-\x9f]/u, 3],
  [/[ƒŸ¶]/, 1],
  // Historic and phonetic letters, editorial marks, and scripts that few pages use.
  [/[ĸĲĳĿŀŉŦŧĔĕĬĭŎŏŖŗſ-˿Ϗ-ϿѠ-ҏ\u0500-\u0530\u0590-\u05af\u0600-\u060b]|[\u0340-\u0383]|[\u06d6-\u06ed]/, 3],
  [/[\u0700-\u077f\u07b2-\u08ff\u1400-\u177f\u1800-\u1c8f\u1cc0-\u1dff\u2c00-\u2dff\u3400-\u4dff\ua000-\uabff]/, 3],
  [/[\u{10000}-\u{1cfff}\u{20000}-\u{dffff}]/u, 2],
  [/[\u0300-\u033fĈĉĊċĜĝĠġĤĥĴĵŜŝŬŭĨĩŨũŴ-ŷ]/, 0.5],
];

// prettier-ignore
const SCRIPTS = [
  'Latin', 'Cyrillic', 'Greek', 'Armenian', 'Hebrew', 'Arabic', 'Syriac', 'Thaana', 'Nko', 'Thai', 'Devanagari',
].map((name) => [name, new RegExp(`\\p{Script=${name}}`, 'u')] as const);
/** These run into Latin words with no space. */
const EAST_ASIAN = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}]/u;

function isLetter({ kind }: Traits): boolean {
  return kind === Kind.Upper || kind === Kind.Lower || kind === Kind.Caseless;
}

function scriptOf(char: string): string | null {
  if (!/[\p{L}\p{M}]/u.test(char) || /[\p{Script=Inherited}µ]/u.test(char)) return null;
  return SCRIPTS.find(([, pattern]) => pattern.test(char))?.[0] ?? (EAST_ASIAN.test(char) ? 'East Asian' : 'other');
}

const known = new Map<number, Traits>();

function traitsOf(code: number): Traits {
  let traits = known.get(code);
  if (traits !== undefined) return traits;
  const char = String.fromCodePoint(code);
  const kind = KINDS.find(([pattern]) => pattern.test(char))?.[1] ?? Kind.Symbol;
  traits = {
    kind,
    script: kind >= Kind.Upper && kind <= Kind.Mark ? scriptOf(char) : null,
    rarity: RARITIES.find(([pattern]) => pattern.test(char))?.[1] ?? 0,
    isAscii: code < 0x80,
  };
  if (code < 0x20000) known.set(code, traits);
  return traits;
}

function oddnessOfLetters(before: Traits, left: Traits, right: Traits): number {
  if (left.script !== right.script && left.script !== null && right.script !== null) {
    const scripts = [left.script, right.script];
    if (scripts.includes('East Asian')) return scripts.includes('Latin') ? 0.5 : 2;
    // Science writes Greek letters into Latin words.
    return scripts.includes('Greek') && scripts.includes('Latin') ? 0.5 : 2;
  }
  if (left.kind === Kind.Lower && right.kind === Kind.Upper) return 2;
  return before.kind === Kind.Upper && left.kind === Kind.Upper && right.kind === Kind.Lower ? 1 : 0;
}

function oddnessAfterLetter(letter: Traits, { kind }: Traits): number {
  if (letter.script === 'East Asian') return 0;
  if (kind === Kind.Opener) return 2;
  return kind === Kind.Symbol || kind === Kind.Drawing ? 1.5 : 0;
}

function oddnessBeforeLetter(before: Traits, { kind }: Traits, letter: Traits): number {
  if (letter.script === 'East Asian') return 0;
  const followsLetter = isLetter(before) && before.script !== 'East Asian';
  if (kind === Kind.Quote || kind === Kind.Closer) return followsLetter ? 2 : 0;
  if (kind === Kind.Joiner) return followsLetter && !before.isAscii && !letter.isAscii ? 0.5 : 0;
  if (kind === Kind.Symbol) return letter.script === 'Greek' && !followsLetter ? 0.5 : 1;
  return kind === Kind.Drawing ? 1 : 0;
}

function oddnessOfPair(before: Traits, left: Traits, right: Traits): number {
  if (left.isAscii && right.isAscii) return 0;
  if (right.kind === Kind.Mark) return right.script !== null && right.script !== left.script ? 1 : 0;
  if (isLetter(left)) return isLetter(right) ? oddnessOfLetters(before, left, right) : oddnessAfterLetter(left, right);
  if (isLetter(right)) return oddnessBeforeLetter(before, left, right);
  if (left === right || left.kind < Kind.Opener || right.kind < Kind.Opener) return 0;
  if (left.kind === Kind.Drawing || right.kind === Kind.Drawing) return left.kind === right.kind ? 0 : 0.5;
  return left.kind === Kind.Symbol || right.kind === Kind.Symbol || right.kind === Kind.Opener ? 0.5 : 0;
}

export function oddnessOf(text: string): number {
  let before = traitsOf(0x20);
  let left = before;
  let oddness = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.codePointAt(at) ?? 0;
    if (code > 0xffff) at++;
    const right = traitsOf(code);
    oddness += right.rarity + oddnessOfPair(before, left, right);
    before = left;
    left = right;
  }
  return oddness;
}
