import type { NodeId } from '../tree/records.js';

/** A selector, bound to one tree. What it remembers about that tree's nodes lives and dies with it. */
export type Matcher = (element: NodeId) => boolean;

export const ALWAYS: Matcher = () => true;
export const NEVER: Matcher = () => false;

export function allOf(matchers: readonly Matcher[]): Matcher {
  const needed = matchers.filter((matches) => matches !== ALWAYS);
  const [first = ALWAYS, second] = needed;
  if (needed.length < 2) return first;
  if (needed.length === 2) return (element) => first(element) && second(element);
  return (element) => needed.every((matches) => matches(element));
}

export function anyOf(matchers: readonly Matcher[]): Matcher {
  return matchers.length === 1 ? matchers[0] : (element) => matchers.some((matches) => matches(element));
}

const PAGE_BITS = 10;
const PAGE_MASK = (1 << PAGE_BITS) - 1;

/** What a memo gives for a node that it wasn't told about. */
export const UNKNOWN = 0;

/** An integer for each node. Memory is taken a page at a time, so a query on one card pays for that card alone. */
export class NodeMemo {
  private readonly pages: (Int32Array | undefined)[] = [];

  get(node: NodeId): number {
    const page = this.pages[node >> PAGE_BITS];
    return page === undefined ? UNKNOWN : page[node & PAGE_MASK];
  }

  set(node: NodeId, value: number): void {
    (this.pages[node >> PAGE_BITS] ??= new Int32Array(PAGE_MASK + 1))[node & PAGE_MASK] = value;
  }
}
