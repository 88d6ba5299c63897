import { NONE } from '../tree/layout.js';
import type { NodeRef } from '../tree/node-ref.js';
import { isReverse } from './analysis.js';
import type { BoundStep } from './step.js';
import type { Step } from './syntax.js';
import type { NodeSet } from './values.js';

/** Whether all that `steps` lead to lies at or after the node that they start from. */
function goesForward(steps: readonly Step[]): boolean {
  return steps.every(({ axis }, index) =>
    // The parent of a descendant, which is how `//a[1]` is run, is still inside the start.
    axis === 'parent' ? steps[index - 1]?.axis === 'descendant' : !isReverse(axis) && axis !== 'namespace',
  );
}

/**
 * A path whose steps keep only the nodes from which the rest of it leads somewhere. So `following-sibling::dd/a` can
 * stop at the first such `dd`, and doesn't list those that have no link.
 */
export class PrunedPath {
  /** By step: whether a node that it reaches lies before all the results that it leads to. */
  private readonly precedesResults: readonly boolean[];

  constructor(
    steps: readonly Step[],
    private readonly pruned: readonly BoundStep[],
  ) {
    this.precedesResults = steps.map((_, index) => goesForward(steps.slice(index + 1)));
  }

  select(start: NodeSet): NodeSet {
    return this.pruned.reduce((nodes, step) => step.select(nodes), start);
  }

  /** In document order, or `NONE`. */
  first(from: NodeRef): NodeRef {
    const some = this.pruned.reduce((node, step) => (node === NONE ? NONE : step.first(node)), from);
    if (some === NONE || this.pruned.length === 1) return some;
    // Where the nodes of a step nest, a later one may lead to an earlier result.
    const follow = (nodes: NodeSet, step: BoundStep, index: number): NodeSet =>
      this.precedesResults[index] ? step.selectUpTo(nodes, some) : step.select(nodes);
    return this.pruned.reduce(follow, [from])[0];
  }
}
