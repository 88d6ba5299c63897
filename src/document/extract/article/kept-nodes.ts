/** From the chosen blocks to the nodes that the Markdown is written from. */
import { isCaption } from './choose.js';
import type { Reading } from './reading.js';
import { Sums } from './sums.js';

/** By node: 1 for the chosen text, the elements around it, and the images and rules between its blocks. */
export function findKeptNodes({ layout, chosen }: Reading): Uint8Array {
  const { tree, blocks, boxes, unread } = layout;
  const kept = new Uint8Array(tree.size);
  const counts = new Sums();
  for (let at = 0, order = 0; at < blocks.length; at++) {
    const isChosen = order < chosen.length && chosen[order] === at;
    counts.add(isChosen ? 1 : 0);
    if (!isChosen) continue;
    kept.fill(1, blocks[at].firstNode, blocks[at].lastNode + 1);
    if (++order === chosen.length) continue;
    // A picture stays though its caption goes.
    let next = at + 1;
    while (next < chosen[order] && isCaption(blocks[next])) next++;
    if (next !== chosen[order]) continue;
    for (let gap = at; gap < next; gap++) kept.fill(1, blocks[gap].lastNode + 1, blocks[gap + 1].firstNode);
  }
  let filledTo = 0;
  for (const box of boxes) {
    const count = counts.within(box);
    if (count === 0 || box.node < filledTo) continue;
    kept[box.node] = 1;
    if (count === box.end - box.first) kept.fill(1, box.node, (filledTo = tree.end(box.node)));
  }
  for (const node of unread) kept[node] = 0;
  return kept;
}
