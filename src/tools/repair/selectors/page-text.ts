/** Finds texts on a page, whatever white space and markup lie inside them. */
import { isUnread } from '../../../document/page/readable-text.js';
import { NodeKind, NONE } from '../../../document/tree/layout.js';
import { attributeRef, type NodeRef } from '../../../document/tree/node-ref.js';
import { perTree } from '../../../document/tree/per-tree.js';
import { type NodeId, ROOT } from '../../../document/tree/records.js';
import type { Tree } from '../../../document/tree/tree.js';

const MOST_PLACES = 200;

export function squeeze(text: string): string {
  return text.replaceAll(/\s+/g, '');
}

export class PageText {
  /** All that a reader sees, with no white space. */
  private readonly text: string;
  /** By node, where in `text` it starts. */
  private readonly starts: Int32Array;

  constructor(private readonly tree: Tree) {
    const end = tree.end(ROOT);
    const pieces: string[] = [];
    this.starts = new Int32Array(end + 1);
    let [length, unreadUpTo] = [0, 0];
    for (let node = 0; node < end; node++) {
      this.starts[node] = length;
      if (node < unreadUpTo) continue;
      if (tree.isElement(node) && isUnread(tree, node)) unreadUpTo = tree.end(node);
      else if (tree.kind(node) === NodeKind.Text) length += pieces[pieces.push(squeeze(tree.data(node))) - 1].length;
    }
    this.starts[end] = length;
    this.text = pieces.join('');
  }

  /** The squeezed text of the nodes from `from` up to `end`. */
  slice(from: NodeId, end: NodeId = this.tree.end(from)): string {
    return from >= this.starts.length ? '' : this.text.slice(this.starts[from], this.starts[end]);
  }

  /** For each place of a squeezed text among some nodes, the deepest node that holds it all. */
  find(wanted: string, from: NodeId = ROOT, end: NodeId = this.tree.end(from)): NodeId[] {
    const { tree, starts } = this;
    const text = this.slice(from, end);
    const found = new Set<NodeId>();
    for (
      let at = text.indexOf(wanted);
      at !== -1 && wanted !== '' && found.size < MOST_PLACES;
      at = text.indexOf(wanted, at + wanted.length)
    ) {
      const start = starts[from] + at;
      let node = this.nodeAt(start);
      while (starts[tree.end(node)] < start + wanted.length) node = tree.parent(node);
      found.add(node);
    }
    return [...found];
  }

  /** The last node to start at or before an offset is the text that has it. */
  private nodeAt(offset: number): NodeId {
    let [low, high] = [0, this.starts.length - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.starts[middle] <= offset) low = middle;
      else high = middle;
    }
    return low;
  }
}

export const readPageText: (tree: Tree) => PageText = perTree((tree) => new PageText(tree));

export interface PageAttribute {
  readonly ref: NodeRef;
  readonly name: string;
  readonly value: string;
}

export function listAttributes(tree: Tree, element: NodeId): PageAttribute[] {
  const attributes: PageAttribute[] = [];
  for (let at = tree.firstAttribute(element); at !== NONE; at = tree.nextAttribute(at))
    attributes.push({
      ref: attributeRef(tree, element, at),
      name: tree.attributeKey(element, at),
      value: tree.attributeValue(at),
    });
  return attributes;
}

export function listElements(tree: Tree, from: NodeId = ROOT, end: NodeId = tree.end(from)): NodeId[] {
  const elements: NodeId[] = [];
  for (let node = from; node < end; node++) if (tree.isElement(node)) elements.push(node);
  return elements;
}
