import type { ElementType } from '../tree/element-type.js';
import { NONE } from '../tree/layout.js';
import type { NodeId } from '../tree/records.js';
import { isMuchQueried, shared } from '../tree/repeats.js';
import type { Tree } from '../tree/tree.js';
import { ALWAYS, type Matcher, NodeMemo, UNKNOWN } from './matcher.js';
import type { NthSelector } from './syntax.js';

const UNCOUNTED = -1;

/** Makes a reader of an element's position among the siblings that count. It numbers a whole family at once. */
function positions(tree: Tree, { among, fromEnd }: NthSelector, isCounted: Matcher): (element: NodeId) => number {
  const memo = new NodeMemo();
  const numberFamily = (parent: NodeId): void => {
    const family: NodeId[] = [];
    for (let child = tree.firstElementChild(parent); child !== NONE; child = tree.nextElementSibling(child)) {
      family.push(child);
    }
    if (fromEnd) family.reverse();
    const countsByType = among === 'type' ? new Map<ElementType, number>() : null;
    let count = 0;
    for (const child of family) {
      if (countsByType !== null) count = countsByType.get(tree.type(child)) ?? 0;
      memo.set(child, isCounted(child) ? ++count : UNCOUNTED);
      countsByType?.set(tree.type(child), count);
    }
  };
  return (element) => {
    if (memo.get(element) === UNKNOWN) numberFamily(tree.parent(element));
    return memo.get(element);
  };
}

/** For a selector that counts all siblings, or those of one type. */
export function sharedPositions(tree: Tree, nth: NthSelector): (element: NodeId) => number {
  return shared(tree, `positions ${nth.among === 'type'} ${nth.fromEnd}`, () => positions(tree, nth, ALWAYS));
}

export function bindNth(tree: Tree, nth: NthSelector, isCounted: Matcher): Matcher {
  const { step, offset } = nth;
  if (step === 0 && offset === 1 && nth.among === 'all') {
    return nth.fromEnd
      ? (element) => tree.nextElementSibling(element) === NONE
      : (element) => tree.previousElementSibling(element) === NONE;
  }
  const isShared = typeof nth.among === 'string' && isMuchQueried(tree);
  const positionOf = isShared ? sharedPositions(tree, nth) : positions(tree, nth, isCounted);
  return (element) => {
    const position = positionOf(element);
    if (position === UNCOUNTED) return false;
    return step === 0 ? position === offset : (position - offset) % step === 0 && (position - offset) / step >= 0;
  };
}
