import { FEW_NODES } from './lookup.js';
import type { NodePattern } from './node-pattern.js';
import type { NodeId } from './records.js';
import { isMuchQueried } from './repeats.js';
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

/** Ranges of nodes, in order and apart. */
export interface Ranges {
  readonly starts: readonly NodeId[];
  /** Left out if each range is one node. */
  readonly ends?: readonly NodeId[];
  /** How many nodes they hold. */
  readonly size: number;
}

/** Finds the next node of some sort. Asked about many overlapping ranges, it lists all such nodes once. */
export class Scanner {
  private budget: number;
  private all: readonly NodeId[] | undefined = undefined;
  private ranges: Ranges | undefined = undefined;

  constructor(
    private readonly tree: Tree,
    private readonly pattern: NodePattern,
    private readonly accepts: (node: NodeId) => boolean,
    /** Gives ranges that hold all such nodes. It may build an index, so it is called only where that pays. */
    private narrow?: () => Ranges | undefined,
  ) {
    this.budget = walkingBudget(tree);
  }

  /** The first from `from` up to `end`. If there is none, `end` or more. */
  next(from: NodeId, end: NodeId): NodeId {
    const { tree, all } = this;
    if (all !== undefined) return all[countBelow(all, from)] ?? end;
    if (end - from > FEW_NODES && this.narrow !== undefined && isMuchQueried(tree)) {
      this.ranges = this.narrow();
      this.narrow = undefined;
    }
    const node = this.ranges === undefined ? this.walk(from, end) : this.walkRanges(this.ranges, from, end);
    if (this.budget < 0) this.all = allFitting(tree, this.pattern, this.accepts);
    return node;
  }

  private walk(from: NodeId, end: NodeId): NodeId {
    const { tree, pattern, accepts } = this;
    let node = tree.nextFit(from, end, pattern);
    while (node < end && !accepts(node)) node = tree.nextFit(node + 1, end, pattern);
    this.budget -= node - from;
    return node;
  }

  private walkRanges({ starts, ends }: Ranges, from: NodeId, end: NodeId): NodeId {
    const first = ends === undefined ? countBelow(starts, from) : countBelow(ends, from + 1);
    for (let index = first; index < starts.length && starts[index] < end; index++) {
      const stop = Math.min(end, ends === undefined ? starts[index] + 1 : ends[index]);
      const node = this.walk(Math.max(from, starts[index]), stop);
      if (node < stop) return node;
    }
    return end;
  }
}
