import type { NodeId } from '../tree/records.js';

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
