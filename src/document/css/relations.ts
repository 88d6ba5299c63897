/** The combinators, in both directions. Each tests any one node once, or a few times at most, however many elements ask about it. */
import { NONE } from '../tree/layout.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { type Matcher, NodeMemo, UNKNOWN } from './matcher.js';
import type { Combinator } from './syntax.js';

const YES = 1;
const NO = 2;
/** In nodes. */
const SMALL_SUBTREE = 24;

/** Makes a search for the first element that matches, from a given one on along `next`. It finds `NONE` from `NONE`. */
export function firstAlong(next: (element: NodeId) => NodeId, matches: Matcher): (start: NodeId) => NodeId {
  // An answer is stored with 2 added, which keeps NONE clear of UNKNOWN.
  const memo = new NodeMemo();
  return (start) => {
    let stop = start;
    while (stop !== NONE && memo.get(stop) === UNKNOWN) {
      if (matches(stop)) memo.set(stop, stop + 2);
      else stop = next(stop);
    }
    const found = stop === NONE ? NONE : memo.get(stop) - 2;
    for (let passed = start; passed !== stop; passed = next(passed)) memo.set(passed, found + 2);
    return found;
  };
}

function someAlong(next: (element: NodeId) => NodeId, matches: Matcher): Matcher {
  const find = firstAlong(next, matches);
  return (element) => find(next(element)) !== NONE;
}

function someAncestor(tree: Tree, matches: Matcher, isCheap: boolean): Matcher {
  const find = firstAlong((element) => tree.parentElement(element), matches);
  const small = isCheap ? SMALL_SUBTREE : 0;
  // The last ancestor that matched settles all that is inside it.
  let holder = NONE;
  let holderEnd = NONE;
  return (element) => {
    if (element > holder && element < holderEnd) return true;
    let stop = tree.parentElement(element);
    // A small subtree has few elements to ask again, which costs less than memory for the answers.
    while (stop !== NONE && tree.end(stop) - stop <= small && !matches(stop)) stop = tree.parentElement(stop);
    if (stop !== NONE && tree.end(stop) - stop > small) stop = find(stop);
    if (stop === NONE) return false;
    holder = stop;
    holderEnd = tree.end(stop);
    return true;
  };
}

function parentMatches(tree: Tree, matches: Matcher): Matcher {
  const memo = new NodeMemo();
  return (element) => {
    const parent = tree.parentElement(element);
    if (parent === NONE) return false;
    if (memo.get(parent) === UNKNOWN) memo.set(parent, matches(parent) ? YES : NO);
    return memo.get(parent) === YES;
  };
}

function someChild(tree: Tree, matches: Matcher): Matcher {
  return (element) => {
    let child = tree.firstElementChild(element);
    while (child !== NONE && !matches(child)) child = tree.nextElementSibling(child);
    return child !== NONE;
  };
}

function someDescendant(tree: Tree, matches: Matcher): Matcher {
  const memo = new NodeMemo();
  return (element) => {
    if (memo.get(element) !== UNKNOWN) return memo.get(element) === YES;
    // Each element that is entered is marked NO, and a match corrects its own ancestors.
    memo.set(element, NO);
    for (let node = element + 1, end = tree.end(element); node < end;) {
      const known = tree.isElement(node) ? memo.get(node) : NO;
      if (known === YES || (tree.isElement(node) && matches(node))) {
        for (let holder = tree.parent(node); holder >= element; holder = tree.parent(holder)) memo.set(holder, YES);
        return true;
      }
      if (known === UNKNOWN) memo.set(node, NO);
      node = known === NO ? tree.end(node) : node + 1;
    }
    return false;
  };
}

function neighbourMatches(next: (element: NodeId) => NodeId, matches: Matcher): Matcher {
  return (element) => {
    const neighbour = next(element);
    return neighbour !== NONE && matches(neighbour);
  };
}

/** Matches the element on the right of `left combinator right`. `isCheap`: `left` may be asked a few times of a node. */
export function after(tree: Tree, left: Matcher, combinator: Combinator, isCheap: boolean): Matcher {
  if (combinator === '>') return parentMatches(tree, left);
  if (combinator === ' ') return someAncestor(tree, left, isCheap);
  return (combinator === '+' ? neighbourMatches : someAlong)((element) => tree.previousElementSibling(element), left);
}

/** Matches the element on the left of `left combinator right`, as `:has()` needs. */
export function before(tree: Tree, combinator: Combinator, right: Matcher): Matcher {
  if (combinator === '>') return someChild(tree, right);
  if (combinator === ' ') return someDescendant(tree, right);
  return (combinator === '+' ? neighbourMatches : someAlong)((element) => tree.nextElementSibling(element), right);
}
