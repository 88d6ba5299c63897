/** Finds the block that is the page's headline, by its tag and its likeness to the declared titles. */
import { HINTS } from './hints.js';
import type { Outline } from './outline.js';
import { TextCounts } from './text-counts.js';
import type { Token } from './tokens.js';

const MAX_HEADLINE_LENGTH = 200;
const SCORE_BY_LEVEL = [0, 0.75, 0.25, 0.15, 0.1, 0.1, 0.1];

export function tokenSet(text: string): Set<Token> {
  return new Set(new TextCounts().count(text).tokens);
}

export function countShared(tokens: readonly Token[], others: ReadonlySet<Token>): number {
  let shared = 0;
  for (const token of tokens) if (others.has(token)) shared++;
  return shared;
}

/** From 0, with no word in common, to 1. */
export function likeness(tokens: readonly Token[], others: ReadonlySet<Token>): number {
  return Math.min(1, (2 * countShared(tokens, others)) / Math.max(1, tokens.length + others.size));
}

/** The block's index, or -1 if nothing looks like a headline. */
export function findHeadline({ blocks, blockPlaces, prose }: Outline, titles: readonly string[]): number {
  const titleTokens = titles.map(tokenSet);
  let [best, bestScore] = [-1, 0.55];
  blocks.forEach(({ tokens, length, linkLength, headingLevel }, at) => {
    if (length > MAX_HEADLINE_LENGTH) return;
    const { hints } = blockPlaces[at];
    const isAside = (hint: number): boolean => hints[hint] > 0 && hints[hint] < 0.4;
    let score = 0;
    for (const title of titleTokens) score = Math.max(score, likeness(tokens, title));
    score += SCORE_BY_LEVEL[headingLevel];
    if (score + 0.1 <= bestScore) return;
    if (hints[HINTS.title] > 0) score += 0.1;
    if (linkLength > 0) score -= 0.2;
    if (isAside(HINTS.navTag) || isAside(HINTS.menu) || isAside(HINTS.footerTag) || isAside(HINTS.overlay))
      score -= 0.3;
    if (isAside(HINTS.hidden)) score -= 0.1;
    score -= (0.4 * prose.before(at)) / Math.max(1, prose.total);
    if (score > bestScore) [best, bestScore] = [at, score];
  });
  return best;
}
