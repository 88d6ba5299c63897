/** From the chosen blocks to the nodes that the Markdown is written from. */
import { Name } from '../../tree/known-names.js';
import { isCaption } from './adjust.js';
import type { Box, Layout } from './layout.js';
import type { Reading } from './reading.js';
import { Sums } from './sums.js';

/** Most ranges are too short to be worth a call of `fill()`. */
function keep(kept: Uint8Array, start: number, end: number): void {
  for (let node = start; node < end; node++) kept[node] = 1;
}

/** Keeps what stands just before the first block and just after the last, as far as the elements around them reach. */
function keepOuterPictures({ tree, blocks }: Layout, first: number, last: number, kept: Uint8Array): void {
  const isInPage = (box: Box): boolean =>
    box.top.parent !== null || box.name === Name.Article || box.name === Name.Main;
  const findAround = (at: number): Box | undefined => {
    const { group } = blocks[at].holder;
    return isInPage(group) ? group : undefined;
  };
  const [before, after] = [findAround(first), findAround(last)];
  for (let at = first; before !== undefined && at >= before.first && (at === first || isCaption(blocks[at])); at--) {
    kept.fill(1, at === before.first ? before.node : blocks[at - 1].lastNode + 1, blocks[at].firstNode);
  }
  for (let at = last; after !== undefined && at < after.end && (at === last || isCaption(blocks[at])); at++) {
    if (at + 1 === after.end) kept.fill(1, blocks[at].lastNode + 1, tree.end(after.node));
    else if (isCaption(blocks[at + 1])) kept.fill(1, blocks[at].lastNode + 1, blocks[at + 1].firstNode);
  }
}

/** By node: 1 for the chosen text, the elements around it, and the images and rules between its blocks. */
export function findKeptNodes({ layout, chosen }: Reading): Uint8Array {
  const { tree, blocks, boxes, unread } = layout;
  const kept = new Uint8Array(tree.size);
  const counts = new Sums();
  for (let at = 0, order = 0; at < blocks.length; at++) {
    const isChosen = order < chosen.length && chosen[order] === at;
    counts.add(isChosen ? 1 : 0);
    if (!isChosen) continue;
    keep(kept, blocks[at].firstNode, blocks[at].lastNode + 1);
    if (++order === chosen.length) continue;
    // A picture stays though its caption goes.
    let next = at + 1;
    while (next < chosen[order] && isCaption(blocks[next])) next++;
    if (next !== chosen[order]) continue;
    for (let gap = at; gap < next; gap++) keep(kept, blocks[gap].lastNode + 1, blocks[gap + 1].firstNode);
  }
  if (chosen.length > 0) keepOuterPictures(layout, chosen[0], chosen[chosen.length - 1], kept);
  let filledTo = 0;
  for (const box of boxes) {
    const count = counts.within(box);
    if (count === 0 || box.node < filledTo) continue;
    kept[box.node] = 1;
    if (count === box.end - box.first) keep(kept, box.node, (filledTo = tree.end(box.node)));
  }
  for (const node of unread) kept[node] = 0;
  return kept;
}
