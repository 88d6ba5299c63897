/** The possible values of a field, each with the evidence for it. */
import type { Features, Network } from './network.js';

export interface Candidate {
  readonly text: string;
  readonly key: string;
  /** By source: how often it gave this value. */
  readonly sources: number[];
  /** The blocks that show it. */
  readonly blocks: number[];
}

/** Enough for any byline, and few enough that a page of a million names stays quick. */
const MAX_CANDIDATES = 40;

/** Equal for texts that differ only in case, spacing and punctuation. */
export function toKey(text: string): string {
  return text.toLowerCase().replace(/^[ -~]*$/.test(text) ? /[^a-z\d]+/g : /[^\p{L}\p{N}]+/gu, '');
}

export class Candidates {
  private readonly byKey: Map<string, Candidate> = new Map();

  private readonly noSources: number[] = [];

  constructor(sourceCount: number) {
    while (this.noSources.length < sourceCount) this.noSources.push(0);
  }

  get all(): Candidate[] {
    return [...this.byKey.values()];
  }

  get isFull(): boolean {
    return this.byKey.size >= MAX_CANDIDATES;
  }

  /** The first spelling of a value is the one that is kept. */
  add(text: string, source: number, block: number = -1): void {
    if (text === '') return;
    const key = toKey(text);
    let candidate = this.byKey.get(key);
    if (candidate === undefined) {
      if (key === '' || this.isFull) return;
      candidate = { text, key, sources: this.noSources.slice(), blocks: [] };
      this.byKey.set(key, candidate);
    }
    candidate.sources[source]++;
    if (block >= 0 && candidate.blocks.at(-1) !== block) candidate.blocks.push(block);
  }
}

/** A field's candidates, and a function that writes a row of features for each. */
export interface Choice {
  readonly values: readonly string[];
  readonly describe: (features: Features) => void;
  /** By value: whether the page's markup declares it, so that it is better than no answer. */
  readonly declared?: readonly boolean[];
}

/** The likeliest value, or `null` if none has log-odds above `least` and none is declared. */
export function pickBest({ values, describe, declared = [] }: Choice, network: Network, least: number): string | null {
  if (values.length === 0) return null;
  if (values.length === 1 && (least === -Infinity || declared[0])) return values[0];
  const scores = network.score(describe).map((score, at) => (score > least || declared[at] ? score : -Infinity));
  const best = Math.max(...scores);
  return best > -Infinity ? values[scores.indexOf(best)] : null;
}
