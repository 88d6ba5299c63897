/** From each block's score to the blocks that are kept. */
import { Name } from '../../tree/known-names.js';
import { adjustProbabilities } from './adjust.js';
import { sigmoid } from './network.js';
import type { Outline } from './outline.js';
import type { Survey } from './survey.js';

/** A formula after a kept block is kept too, and so is a kept block's heading, unless it is surely something else. */
function followText({ blocks }: Outline, probabilities: number[], threshold: number): void {
  for (let at = 1; at < blocks.length; at++)
    if (blocks[at].isFormula && probabilities[at - 1] > threshold) probabilities[at] = 1;
  for (let at = blocks.length - 2; at > 0; at--) {
    const { headingLevel, box } = blocks[at];
    if (headingLevel === 0 || probabilities[at] < threshold / 4 || probabilities[at + 1] <= threshold) continue;
    if (probabilities[at - 1] > threshold || box.group === blocks[at + 1].box.group) probabilities[at] = 1;
  }
}

/** A heading with nothing kept under it would promise what isn't there. That of a card may be all of the card. */
function dropEmptySections({ blocks, sections }: Outline, probabilities: number[], threshold: number): void {
  const isFilled = new Uint8Array(sections.all.length);
  const isDroppedLink = (at: number): boolean =>
    probabilities[at] <= threshold && blocks[at].linkLength === blocks[at].length && blocks[at].holder.name === Name.Li;
  for (let at = blocks.length - 1; at >= 0; at--) {
    const section = sections.byBlock[at];
    if (section === null) continue;
    const { box, linkLength, endsSentence } = blocks[at];
    const hasBlocks = sections.byBlock[at + 1] === section;
    const isEmpty = section.heading === at && hasBlocks && (isFilled[section.index] === 0 || isDroppedLink(at + 1));
    if (
      isEmpty &&
      box.record === null &&
      linkLength === 0 &&
      !endsSentence &&
      blocks[at].headingLevel > 1 &&
      probabilities[at] < 0.97
    )
      probabilities[at] = 0;
    if (probabilities[at] <= threshold && isFilled[section.index] === 0) continue;
    isFilled[section.index] = 1;
    if (section.parent !== null) isFilled[section.parent.index] = 1;
  }
}

/** The F1 that is to be expected is highest when a block is kept if its probability passes half of that F1. */
function findThreshold({ blocks }: Outline, probabilities: readonly number[]): number {
  let threshold = 0;
  for (let round = 0; round < 5; round++) {
    let expected = 0;
    let hits = 0;
    let kept = 0;
    for (let at = 0; at < blocks.length; at++) {
      const { length } = blocks[at];
      expected += length * probabilities[at];
      if (probabilities[at] < threshold) continue;
      hits += length * probabilities[at];
      kept += length;
    }
    threshold = hits / (expected + kept + 1);
  }
  return threshold;
}

/** The indexes of the content's blocks, in order. */
export function chooseBlocks(survey: Survey, scores: readonly number[]): number[] {
  const { outline } = survey;
  const { blocks } = outline;
  const probabilities = scores.map(sigmoid);
  adjustProbabilities(survey, probabilities);
  const threshold = findThreshold(outline, probabilities);
  followText(outline, probabilities, threshold);
  dropEmptySections(outline, probabilities, threshold);
  const chosen: number[] = [];
  for (let at = 0; at < blocks.length; at++)
    if (probabilities[at] > threshold && blocks[at].length > 0) chosen.push(at);
  return chosen;
}
