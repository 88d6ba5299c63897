/** Learnt weights of single words: those in the text, and those in class names. */
import { words } from '../../../model/ascii.js';
import type { Box } from './layout.js';
import type { Outline } from './outline.js';
import { type Token, toToken } from './tokens.js';

/** How much each token speaks for main content, in log-odds. */
export type Vocabulary = ReadonlyMap<Token, number>;

/** Words by their weight, in units of `WORD_UNIT`. */
export type VocabularyWeights = Readonly<Record<string, string>>;

export const WORD_UNIT = 1 / 20;

export function loadVocabulary(weights: VocabularyWeights): Vocabulary {
  return new Map(
    Object.entries(weights).flatMap(([weight, list]) =>
      words(list).map((word) => [toToken(word), Number(weight) * WORD_UNIT] as const),
    ),
  );
}

export function scoreTokens(vocabulary: Vocabulary, tokens: readonly Token[]): number {
  let sum = 0;
  for (const token of tokens) sum += vocabulary.get(token) ?? 0;
  return sum / Math.sqrt(tokens.length + 1);
}

/** A name on a box that holds the whole page, as in `<div class="has-sidebar">`, tells no block from another. */
export function nameReach(box: Box, page: Box): number {
  return 1 - box.length / Math.max(1, page.length);
}

/** By box: the score of its own names, and the sum, the least and the most among it and its ancestors. */
export class NameScores {
  readonly own: Float32Array;
  readonly sum: Float32Array;
  readonly least: Float32Array;
  readonly most: Float32Array;

  constructor({ boxes }: Outline, vocabulary: Vocabulary) {
    this.own = new Float32Array(boxes.length);
    this.sum = new Float32Array(boxes.length);
    this.least = new Float32Array(boxes.length);
    this.most = new Float32Array(boxes.length);
    for (const box of boxes) {
      const { index, parent, tokens } = box;
      if (parent === null) continue;
      const score = scoreTokens(vocabulary, tokens) * nameReach(box, boxes[0]);
      this.own[index] = score;
      this.sum[index] = this.sum[parent.index] + score;
      this.least[index] = Math.min(this.least[parent.index], score);
      this.most[index] = Math.max(this.most[parent.index], score);
    }
  }
}
