/** Learnt weights of single words: those in the text, in headings and in class names. */
import { words } from '../../../util/ascii.js';
import type { Box, Layout } from './layout.js';
import { TokenMap, type TokenRun, toToken } from './tokens.js';

/** Words by how much they speak for main content, in units of `WORD_UNIT`. */
export type VocabularyWeights = Readonly<Record<string, string>>;

/** In log-odds. */
export const WORD_UNIT = 1 / 20;

export function loadVocabulary(weights: VocabularyWeights): TokenMap {
  return new TokenMap(
    Object.entries(weights).flatMap(([weight, list]) =>
      words(list).map((word) => [toToken(word), Number(weight)] as const),
    ),
  );
}

export function scoreTokens(vocabulary: TokenMap, { pool, firstToken, endToken }: TokenRun): number {
  let sum = 0;
  for (let at = firstToken; at < endToken; at++) sum += vocabulary.get(pool[at]);
  return (sum * WORD_UNIT) / Math.sqrt(endToken - firstToken + 1);
}

/** A name on a box that holds the whole page tells no block from another. */
export function nameReach(box: Box, page: Box): number {
  return 1 - box.length / Math.max(1, page.length);
}

/** By box: the sum, the least and the most of the scores of its own names and its ancestors'. */
export class NameScores {
  readonly sum: Float64Array;
  readonly least: Float64Array;
  readonly most: Float64Array;

  constructor({ boxes, markups }: Layout, vocabulary: TokenMap) {
    const { length } = boxes;
    const all = new Float64Array(3 * length + markups.length);
    const [sum, least, most] = [0, 1, 2].map((part) => all.subarray(part * length, (part + 1) * length));
    const scores = all.subarray(3 * length);
    for (const markup of markups) scores[markup.index] = scoreTokens(vocabulary, markup);
    for (const box of boxes) {
      if (box.parent === null) continue;
      const score = scores[box.markup.index] * nameReach(box, boxes[0]);
      const { index } = box.parent;
      sum[box.index] = sum[index] + score;
      least[box.index] = score < least[index] ? score : least[index];
      most[box.index] = score > most[index] ? score : most[index];
    }
    [this.sum, this.least, this.most] = [sum, least, most];
  }
}
