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

/** Whether a slot is neither empty nor the token's. It is one test, since which of the two ends a search can't be predicted. */
function isOther(slot: WordHash, token: WordHash): boolean {
  return ((0 - (slot ^ token)) & (0 - slot)) < 0;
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
    while (isOther(slots[slot], token)) slot = (slot + 2) & mask;
    return slot;
  }
}

const EMPTY_SLOTS: readonly WordHash[] = Array.from({ length: 256 }, () => 0);

/** The words of a short text, such as a title. */
export class TokenSet {
  readonly size: number;
  /** A table by open addressing, in which 0 marks an empty slot. */
  private readonly slots: WordHash[] = EMPTY_SLOTS.slice();

  constructor({ pool, firstToken, endToken }: TokenRun) {
    let size = 0;
    for (let at = firstToken; at < endToken && size < EMPTY_SLOTS.length / 2; at++) {
      const slot = this.find(pool[at]);
      if (this.slots[slot] === 0) size++;
      this.slots[slot] = pool[at];
    }
    this.size = size;
  }

  countShared({ pool, firstToken, endToken }: TokenRun): number {
    let shared = 0;
    for (let at = firstToken; at < endToken; at++) shared += (0 - this.slots[this.find(pool[at])]) >>> 31;
    return shared;
  }

  private find(token: WordHash): number {
    const { slots } = this;
    let slot = (token >> 9) & (EMPTY_SLOTS.length - 1);
    while (isOther(slots[slot], token)) slot = (slot + 1) & (EMPTY_SLOTS.length - 1);
    return slot;
  }

  /** From 0, with no word in common, to 1. */
  likeness(run: TokenRun): number {
    return Math.min(1, (2 * this.countShared(run)) / Math.max(1, countTokens(run) + this.size));
  }
}
