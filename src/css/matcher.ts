import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';

/** The state of one query on one tree. Compiled selectors keep none. */
export interface Run {
  readonly tree: Tree;
  /** The node that the query was asked of. */
  scope: NodeId;
  /** The element whose `:has()` is being tried. */
  anchor: NodeId;
}

export type Matcher = (run: Run, element: NodeId) => boolean;

export function allOf(matchers: readonly Matcher[]): Matcher {
  if (matchers.length === 0) return () => true;
  return matchers.reduceRight((rest, first) => (run, element) => first(run, element) && rest(run, element));
}

export function anyOf(matchers: readonly Matcher[]): Matcher {
  return matchers.length === 1 ? matchers[0] : (run, element) => matchers.some((matches) => matches(run, element));
}
