/** Words as small integers, so that looking one up builds no string. */

/** A token: a word, a number or a sign. It fits V8's small integers. */
export type WordHash = number;

export const EMPTY_TOKEN: WordHash = 0x1505;

/** Words in class names are cut to this length, so that `comments` and `commentlist` are both `comment`. */
export const NAME_LETTERS = 7;

export function extendToken(token: WordHash, code: number): WordHash {
  return Math.imul(token ^ code, 0x01000193) & 0x3fffffff;
}

export function toToken(word: string): WordHash {
  let token = EMPTY_TOKEN;
  for (let at = 0; at < word.length; at++) token = extendToken(token, word.charCodeAt(at));
  return token;
}

/** Some tokens of a list that many share, since a list for each would take longer to make than to use. */
export interface TokenRun {
  readonly pool: readonly WordHash[];
  readonly firstToken: number;
  readonly endToken: number;
}

export function countTokens({ firstToken, endToken }: TokenRun): number {
  return endToken - firstToken;
}

/** A fixed map from tokens to numbers, by open addressing. It is several times as quick as a `Map`. */
export class TokenMap {
  /** Each key is followed by its value. */
  private readonly slots: Int32Array;

  constructor(readonly entries: readonly (readonly [WordHash, number])[]) {
    this.slots = new Int32Array(8 << (32 - Math.clz32(entries.length)));
    for (const [token, value] of entries) this.slots.set([token, value], this.find(token));
  }

  /** 0 for a token that it lacks. */
  get(token: WordHash): number {
    return this.slots[this.find(token) + 1];
  }

  private find(token: WordHash): number {
    const { slots } = this;
    const mask = slots.length - 2;
    let slot = ((token ^ (token >> 15)) << 1) & mask;
    // One test for "neither this token nor empty", since which of the two ends a search can't be predicted.
    while (((0 - (slots[slot] ^ token)) & (0 - slots[slot])) < 0) slot = (slot + 2) & mask;
    return slot;
  }
}

/** The words of a short text, such as a title. */
export class TokenSet {
  private readonly tokens: Set<WordHash>;
  /** A bit for each token, which rules most others out at once. */
  private readonly bits: number[] = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];

  constructor({ pool, firstToken, endToken }: TokenRun) {
    this.tokens = new Set(pool.slice(firstToken, endToken));
    for (const token of this.tokens) this.bits[(token >> 9) & 15] |= 1 << ((token >> 13) & 15);
  }

  get size(): number {
    return this.tokens.size;
  }

  countShared({ pool, firstToken, endToken }: TokenRun): number {
    const { bits, tokens } = this;
    let shared = 0;
    for (let at = firstToken; at < endToken; at++) {
      const token = pool[at];
      if ((bits[(token >> 9) & 15] & (1 << ((token >> 13) & 15))) !== 0 && tokens.has(token)) shared++;
    }
    return shared;
  }

  /** From 0, with no word in common, to 1. */
  likeness(run: TokenRun): number {
    return Math.min(1, (2 * this.countShared(run)) / Math.max(1, countTokens(run) + this.size));
  }
}
