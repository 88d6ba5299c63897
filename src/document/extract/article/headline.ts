/** Finds the block that is the page's headline, by its tag and its likeness to the declared titles. */
import { Name } from '../../tree/known-names.js';
import type { Tree } from '../../tree/tree.js';
import { Hint } from './hints.js';
import type { Block, Box } from './layout.js';
import type { Outline } from './outline.js';
import type { TokenSet } from './tokens.js';

const MAX_HEADLINE_LENGTH = 200;
/** In blocks. */
const NEAR = 12;
const HOME = /^(?:(?:https?:)?\/\/[^/]+\/?|\/|\/?index\.html?)$/;
const SCORE_BY_LEVEL = [0, 0.7, 0.2, 0.1, 0.05, 0.05, 0.05];

export const TITLE_SEPARATOR = /\s+(?:[-|–—·•»/:]|::|>>?)\s+|\s*[|｜]\s*|(?<=\P{ASCII})[_-](?=\P{ASCII})/gu;

/** A title without its last part, its first part alone, and the title without that. One part is often the site. */
export function cutTitle(title: string): string[] {
  const cuts: RegExpExecArray[] = [];
  for (let cut = TITLE_SEPARATOR.exec(title); cut !== null; cut = TITLE_SEPARATOR.exec(title)) cuts.push(cut);
  if (cuts.length === 0) return ['', '', ''];
  const [first, last] = [cuts[0], cuts[cuts.length - 1]];
  return [title.slice(0, last.index), title.slice(0, first.index), title.slice(first.index + first[0].length)];
}

/** Whether a block is all a link to a home page, as the site's name at the top of each page is. */
export function linksHome(tree: Tree, { box, linkLength, length }: Block): boolean {
  let link: Box | null = linkLength === length ? box : null;
  for (let step = 0; step < 4 && link !== null && link.name !== Name.A; step++) link = link.parent;
  return link?.name === Name.A && HOME.test(tree.getAttribute(link.node, Name.Href) ?? '');
}

/** The block's index, or -1 if nothing looks like a headline. */
export function findHeadline(tree: Tree, { blocks, prose }: Outline, titles: readonly TokenSet[]): number {
  let best = -1;
  let bestScore = 0.55;
  for (let at = 0; at < blocks.length; at++) {
    const block = blocks[at];
    const { hints, nearHints } = block.box;
    let score = SCORE_BY_LEVEL[block.headingLevel] - (0.4 * prose.before(at)) / Math.max(1, prose.total);
    if ((hints & Hint.Title) !== 0) score += 0.1;
    // A teaser's heading is a link, and a headline has the text after it.
    if (block.linkLength > 0) score -= 0.25;
    if (block.headingLevel > 0 && prose.between(at + 1, Math.min(blocks.length, at + NEAR)) > 0) score += 0.15;
    if ((nearHints & (Hint.Menu | Hint.Footer | Hint.Overlay)) !== 0) score -= 0.3;
    if ((nearHints & Hint.Hidden) !== 0) score -= 0.1;
    if (block.length > MAX_HEADLINE_LENGTH || score + 1 <= bestScore) continue;
    let likeness = 0;
    for (const title of titles) likeness = Math.max(likeness, title.likeness(block));
    if (score + likeness > bestScore && !linksHome(tree, block)) [best, bestScore] = [at, score + likeness];
  }
  return best;
}
