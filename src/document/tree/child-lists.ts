import { NONE } from './layout.js';
import type { NodeId } from './records.js';
import { enlarged } from './scratch.js';

const enum Link {
  FirstChild,
  LastChild,
  Next,
  Previous,
  Stride,
}

const SCRATCH = new Int32Array(Link.Stride << 17);

/** Children as linked lists. Most pages never need them: they exist so that repairs can move nodes. */
export class ChildLists {
  /** Nodes below this id have their links. */
  size: number = 0;
  private links: Int32Array = SCRATCH;

  firstChild(node: NodeId): NodeId {
    return this.links[node * Link.Stride + Link.FirstChild];
  }

  nextSibling(node: NodeId): NodeId {
    return this.links[node * Link.Stride + Link.Next];
  }

  /** Gives the next node its links, as the last child of `parent` unless that is `NONE`. */
  add(parent: NodeId): void {
    const node = this.size++;
    const at = node * Link.Stride;
    if (at === this.links.length) this.links = enlarged(this.links, at * 2);
    const { links } = this;
    links[at + Link.FirstChild] = links[at + Link.LastChild] = links[at + Link.Next] = links[at + Link.Previous] = NONE;
    if (parent !== NONE) this.insert(node, parent, NONE);
  }

  /** Puts an unattached node before `next`, or last if that is `NONE`. */
  insert(node: NodeId, parent: NodeId, next: NodeId): void {
    const previous = this.links[this.backwardLink(parent, next)];
    this.join(parent, previous, node);
    this.join(parent, node, next);
  }

  remove(node: NodeId, parent: NodeId): void {
    const at = node * Link.Stride;
    this.join(parent, this.links[at + Link.Previous], this.links[at + Link.Next]);
  }

  private join(parent: NodeId, previous: NodeId, next: NodeId): void {
    const forwardLink = previous === NONE ? parent * Link.Stride + Link.FirstChild : previous * Link.Stride + Link.Next;
    this.links[forwardLink] = next;
    this.links[this.backwardLink(parent, next)] = previous;
  }

  private backwardLink(parent: NodeId, next: NodeId): number {
    return next === NONE ? parent * Link.Stride + Link.LastChild : next * Link.Stride + Link.Previous;
  }
}
