/** From the chosen blocks to the nodes that the Markdown is written from. */
import { HINTS } from './hints.js';
import type { Reading } from './reading.js';
import { Sums } from './sums.js';

/** By node: 1 for the chosen text, the elements around it, and the images and rules between its blocks. */
export function findKeptNodes({ tree, layout, outline, chosen }: Reading): Uint8Array {
  const { blocks, boxes, blockPlaces } = outline;
  const kept = new Uint8Array(tree.size);
  const isChosen = new Uint8Array(blocks.length);
  const isCaption = (at: number): boolean => blockPlaces[at].hints[HINTS.caption] > 0;
  chosen.forEach((at, order) => {
    isChosen[at] = 1;
    kept.fill(1, blocks[at].firstNode, blocks[at].lastNode + 1);
    // A picture stays though its caption goes.
    let next = at + 1;
    while (next < chosen[order + 1] && isCaption(next)) next++;
    if (next !== chosen[order + 1]) return;
    for (let gap = at; gap < next; gap++) kept.fill(1, blocks[gap].lastNode + 1, blocks[gap + 1].firstNode);
  });
  const counts = new Sums(blocks.length, (at) => isChosen[at]);
  let filledTo = 0;
  for (const box of boxes) {
    const count = counts.within(box);
    if (count === 0) continue;
    kept[box.node] = 1;
    if (count < box.end - box.first || box.node < filledTo) continue;
    kept.fill(1, box.node, (filledTo = tree.end(box.node)));
  }
  for (const node of layout.unseen) kept[node] = 0;
  return kept;
}
