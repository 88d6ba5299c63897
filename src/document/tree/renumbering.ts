import type { ChildLists } from './child-lists.js';
import { Head, NodeField, NodeKind, NONE } from './layout.js';
import { type NodeId, ROOT } from './records.js';
import { uninitialized } from './scratch.js';
import type { TextPieces } from './text-pieces.js';

/** Copies the nodes of a repaired tree out in document order, joining texts that became neighbours. */
export class Renumbering {
  readonly ordered: Int32Array;
  size: number = 0;
  /** A node that was detached is never copied, which leaves it the root's id. */
  readonly newIds: Int32Array;

  constructor(
    private readonly nodes: Int32Array,
    private readonly lists: ChildLists,
    private readonly pieces: TextPieces,
  ) {
    this.ordered = uninitialized(lists.size * NodeField.Stride);
    this.newIds = new Int32Array(lists.size);
  }

  /** Appends a document or a fragment with all that is in it. */
  copy(root: NodeId): void {
    const { nodes, lists, ordered, newIds } = this;
    let { size } = this;
    let node = root;
    let followsText = false;
    for (;;) {
      const from = node * NodeField.Stride;
      const kind: NodeKind = nodes[from + NodeField.Head] & Head.KindMask;
      if (kind === NodeKind.Text && followsText) {
        for (const piece of this.pieces.of(nodes, node)) this.pieces.append(ordered, size - 1, piece);
      } else {
        const to = size * NodeField.Stride;
        ordered[to + NodeField.Head] = nodes[from + NodeField.Head];
        ordered[to + NodeField.Parent] = node === root ? NONE : newIds[nodes[from + NodeField.Parent]];
        ordered[to + NodeField.Start] = nodes[from + NodeField.Start];
        ordered[to + NodeField.End] = kind <= NodeKind.Fragment ? size + 1 : nodes[from + NodeField.End];
        newIds[node] = size++;
      }
      followsText = kind === NodeKind.Text;
      if (lists.firstChild(node) !== NONE) {
        node = lists.firstChild(node);
        continue;
      }
      while (node !== root && lists.nextSibling(node) === NONE) {
        node = nodes[node * NodeField.Stride + NodeField.Parent];
        ordered[newIds[node] * NodeField.Stride + NodeField.End] = size;
        followsText = false;
      }
      if (node === root) break;
      node = lists.nextSibling(node);
    }
    this.size = size;
  }
}

/** The same links between the new ids, less those with an end that was left out, and so has the root's id. */
export function translated(
  links: ReadonlyMap<NodeId, NodeId> | undefined,
  newIds: Int32Array,
): Map<NodeId, NodeId> | undefined {
  if (links === undefined) return undefined;
  const kept = new Map<NodeId, NodeId>();
  for (const [from, to] of links) if (newIds[from] !== ROOT && newIds[to] !== ROOT) kept.set(newIds[from], newIds[to]);
  return kept;
}
