/** A loop over rows may put a query to the whole page for each row. Then queries share their work, and not before. */
import { RecentMap } from '../../util/recent-map.js';
import type { NodeRef } from './node-ref.js';
import { perTree } from './per-tree.js';
import type { Tree } from './tree.js';

/** An index of attribute values costs about as much as this many searches of the page. */
const BINDINGS_BEFORE_SHARING = 64;
const SHARED_PARTS = 64;

/** Whether so many queries were bound to the tree that more are to be expected. */
export function isMuchQueried(tree: Tree): boolean {
  return tree.bindings > BINDINGS_BEFORE_SHARING;
}

const sharedParts = perTree(() => new RecentMap<unknown>(SHARED_PARTS));

/** What `make` gave when a query on this tree last asked for this name. */
export function shared<Part>(tree: Tree, name: string, make: () => Part): Part {
  const parts = sharedParts(tree);
  let part = parts.get(name) as Part | undefined;
  if (part === undefined) parts.set(name, (part = make()));
  return part;
}

/** Keeps a result once it is asked for twice in a row, so that a query that is put once holds nothing. */
export function keepingRepeats<Result>(
  run: (from: readonly NodeRef[]) => Result,
): (from: readonly NodeRef[]) => Result {
  let last: readonly NodeRef[] = [];
  let kept: Result | undefined;
  return (from) => {
    if (from === last || (from.length === 1 && last.length === 1 && from[0] === last[0])) return (kept ??= run(from));
    last = from;
    kept = undefined;
    return run(from);
  };
}
