/** Text nodes that are made of several ranges of the source. */
import { Head, NodeField, NodeKind, TextForm } from './layout.js';
import type { NodeId, TextPiece } from './records.js';

export const JOINED_HEAD: number = (TextForm.Joined << Head.KindBits) | NodeKind.Text;

export class TextPieces {
  /** The pieces of each joined text. */
  readonly lists: TextPiece[][] = [];

  /** The ranges of a text or a comment. */
  of(nodes: Int32Array, text: NodeId): readonly TextPiece[] {
    const at = text * NodeField.Stride;
    const form: TextForm = nodes[at + NodeField.Head] >> Head.KindBits;
    const start = nodes[at + NodeField.Start];
    return form === TextForm.Joined ? this.lists[start] : [{ start, end: nodes[at + NodeField.End], form }];
  }

  append(nodes: Int32Array, text: NodeId, piece: TextPiece): void {
    const at = text * NodeField.Stride;
    const form: TextForm = nodes[at + NodeField.Head] >> Head.KindBits;
    if (form === TextForm.Joined) this.lists[nodes[at + NodeField.Start]].push(piece);
    else if (form === piece.form && nodes[at + NodeField.End] === piece.start) nodes[at + NodeField.End] = piece.end;
    else this.join(nodes, text, [...this.of(nodes, text), piece]);
  }

  /** Gives a copied node a list of its own, if it is a joined text. */
  unshare(nodes: Int32Array, copy: NodeId): void {
    if (nodes[copy * NodeField.Stride + NodeField.Head] === JOINED_HEAD)
      this.join(nodes, copy, [...this.of(nodes, copy)]);
  }

  private join(nodes: Int32Array, text: NodeId, pieces: TextPiece[]): void {
    const at = text * NodeField.Stride;
    nodes[at + NodeField.Head] = JOINED_HEAD;
    nodes[at + NodeField.Start] = this.lists.push(pieces) - 1;
  }
}
