/** Finds the block that is the page's headline, by its tag and its likeness to the declared titles. */
import { Hint } from './hints.js';
import type { Outline } from './outline.js';
import type { TokenSet } from './tokens.js';

const MAX_HEADLINE_LENGTH = 200;
const SCORE_BY_LEVEL = [0, 0.75, 0.25, 0.15, 0.1, 0.1, 0.1];

/** The block's index, or -1 if nothing looks like a headline. */
export function findHeadline({ blocks, prose }: Outline, titles: readonly TokenSet[]): number {
  let best = -1;
  let bestScore = 0.55;
  for (let at = 0; at < blocks.length; at++) {
    const block = blocks[at];
    const { hints, nearHints } = block.box;
    let score = SCORE_BY_LEVEL[block.headingLevel] - (0.4 * prose.before(at)) / Math.max(1, prose.total);
    if ((hints & Hint.Title) !== 0) score += 0.1;
    if (block.linkLength > 0) score -= 0.2;
    if ((nearHints & (Hint.Menu | Hint.Footer | Hint.Overlay)) !== 0) score -= 0.3;
    if ((nearHints & Hint.Hidden) !== 0) score -= 0.1;
    if (block.length > MAX_HEADLINE_LENGTH || score + 1 <= bestScore) continue;
    let likeness = 0;
    for (const title of titles) likeness = Math.max(likeness, title.likeness(block));
    if (score + likeness > bestScore) [best, bestScore] = [at, score + likeness];
  }
  return best;
}
