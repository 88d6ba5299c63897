/**
 * The text of elements, for queries that compare it. Reading it from each of many nested elements would be quadratic,
 * so once that has cost a few passes over the page, all of the page's text is joined and an element's is a slice.
 */
import { NodeKind } from './layout.js';
import { perTree } from './per-tree.js';
import type { NodeId } from './records.js';
import { countBelow } from './sorted.js';
import type { Tree } from './tree.js';

const PASSES_BEFORE_JOINING = 2;
/** About how many characters are read in the time that one node takes. */
const CHARS_PER_NODE = 8;
const SPACE = 0x20;

function collapseSpace(text: string): string {
  return text.replaceAll(/[\t\n\r][ \t\n\r]*| [ \t\n\r]+/g, ' ');
}

/** XPath's `normalize-space()`. */
export function normalizeSpace(text: string): string {
  const collapsed = collapseSpace(text);
  return collapsed.slice(collapsed.startsWith(' ') ? 1 : 0, collapsed.endsWith(' ') ? -1 : undefined);
}

class JoinedText {
  readonly text: string;
  /** By node: how much of the text comes before it. */
  private readonly offsets: Int32Array;

  constructor(
    private readonly tree: Tree,
    private readonly normalizes: boolean,
  ) {
    const pieces: string[] = [];
    this.offsets = new Int32Array(tree.size + 1);
    for (let node = 0, length = 0; node < tree.size; node++) {
      let piece = tree.kind(node) === NodeKind.Text ? tree.data(node) : '';
      if (normalizes && piece !== '') {
        piece = collapseSpace(piece);
        if (piece.startsWith(' ') && pieces.at(-1)?.endsWith(' ') === true) piece = piece.slice(1);
      }
      if (piece !== '') pieces.push(piece);
      this.offsets[node + 1] = length += piece.length;
    }
    this.text = pieces.join('');
  }

  start(node: NodeId): number {
    const start = this.offsets[node];
    return this.normalizes && this.text.charCodeAt(start) === SPACE ? start + 1 : start;
  }

  end(node: NodeId): number {
    const end = this.offsets[this.tree.end(node)];
    return this.normalizes && this.text.charCodeAt(end - 1) === SPACE ? end - 1 : end;
  }

  occurrences(part: string): number[] {
    const starts: number[] = [];
    for (let at = this.text.indexOf(part); at !== -1; at = this.text.indexOf(part, at + 1)) starts.push(at);
    return starts;
  }
}

class Texts {
  private joined: JoinedText | undefined;
  private budget: number;

  constructor(
    private readonly tree: Tree,
    private readonly normalizes: boolean,
  ) {
    this.budget = PASSES_BEFORE_JOINING * (tree.size + tree.source.bytes.length / CHARS_PER_NODE);
  }

  /** The node's string-value. It may be a slice of the whole page's text, so detach it before giving it out. */
  of(node: NodeId): string {
    const { tree, joined } = this;
    if (joined !== undefined && tree.kind(node) !== NodeKind.Comment) {
      return joined.text.substring(joined.start(node), Math.max(joined.start(node), joined.end(node)));
    }
    const text = tree.textContent(node);
    this.budget -= tree.end(node) - node + text.length / CHARS_PER_NODE;
    if (this.budget < 0) this.joined ??= new JoinedText(tree, this.normalizes);
    return this.normalizes ? normalizeSpace(text) : text;
  }

  /** Makes a test of whether a node's string-value holds `part`. */
  search(part: string): (node: NodeId) => boolean {
    if (part === '') return () => true;
    let searched = 0;
    let starts: number[] | undefined;
    return (node) => {
      const { joined } = this;
      if (joined === undefined || searched <= joined.text.length || this.tree.kind(node) === NodeKind.Comment) {
        const text = this.of(node);
        searched += text.length;
        return text.includes(part);
      }
      starts ??= joined.occurrences(part);
      return starts[countBelow(starts, joined.start(node))] + part.length <= joined.end(node);
    };
  }
}

export const textsOf: (tree: Tree) => Texts = perTree((tree) => new Texts(tree, false));
export const normalizedTextsOf: (tree: Tree) => Texts = perTree((tree) => new Texts(tree, true));
