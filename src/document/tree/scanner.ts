import type { NodePattern } from './node-pattern.js';
import type { NodeId } from './records.js';
import { countBelow } from './sorted.js';
import type { Tree } from './tree.js';

/** How many nodes a search may visit, over all its uses, before an index of the whole tree is the cheaper way. */
export function walkingBudget(tree: Tree): number {
  return 2 * tree.size;
}

/** Every node that fits and is accepted, template contents included. */
export function allFitting(tree: Tree, pattern: NodePattern, accepts: (node: NodeId) => boolean): NodeId[] {
  const nodes: NodeId[] = [];
  const { size } = tree;
  for (let node = tree.nextFit(0, size, pattern); node < size; node = tree.nextFit(node + 1, size, pattern)) {
    if (accepts(node)) nodes.push(node);
  }
  return nodes;
}

/** Finds the next node of some sort. Asked about many overlapping ranges, it lists all such nodes once. */
export class Scanner {
  private budget: number;
  private all: readonly NodeId[] | undefined = undefined;

  constructor(
    private readonly tree: Tree,
    private readonly pattern: NodePattern,
    private readonly accepts: (node: NodeId) => boolean,
  ) {
    this.budget = walkingBudget(tree);
  }

  /** The first from `from` up to `end`. If there is none, `end` or more. */
  next(from: NodeId, end: NodeId): NodeId {
    const { tree, pattern, accepts, all } = this;
    if (all !== undefined) return all[countBelow(all, from)] ?? end;
    let node = tree.nextFit(from, end, pattern);
    while (node < end && !accepts(node)) node = tree.nextFit(node + 1, end, pattern);
    if ((this.budget -= node - from) < 0) this.all = allFitting(tree, pattern, accepts);
    return node;
  }
}
