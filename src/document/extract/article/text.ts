/** Blocks as plain text. */
import { Name } from '../../tree/known-names.js';
import { type Block, type Box, type Layout, Piece } from './layout.js';

/** Stands for a `<br>` while other white space is collapsed. */
const BREAK = '\u2028';
const LOOSE_SPACE = /[ \t\n\f\r\u00a0]{2,}|[\t\n\f\r\u00a0]/g;
const SPACED_BREAK = new RegExp(` ?${BREAK} ?`, 'g');

/** A text on one line, with single spaces. */
export function toLine(text: string): string {
  return text.trim().replace(/\s{2,}|[^\S ]/g, ' ');
}

function joinPieces({ tree, pieces }: Layout, { firstPiece, endPiece }: Block | Box): string {
  let text = '';
  for (let at = firstPiece; at < endPiece; at++) {
    const piece: Piece = pieces[at];
    text += piece >= 0 ? tree.data(piece) : piece === Piece.Space ? ' ' : piece === Piece.Break ? BREAK : '\n';
  }
  return text;
}

export function readLine(layout: Layout, part: Block | Box): string {
  return toLine(joinPieces(layout, part));
}

export function readBlock(layout: Layout, block: Block): string {
  const text = joinPieces(layout, block);
  if (block.isPreformatted) return text.replace(/^\n+/, '').trimEnd();
  const collapsed = text.trim().replace(LOOSE_SPACE, ' ');
  return block.breaks === 0 ? collapsed : collapsed.replace(SPACED_BREAK, '\n');
}

function isCell(box: Box | null): boolean {
  return box !== null && (box.name === Name.Td || box.name === Name.Th) && box.end === box.first + 1;
}

/** The table cell that holds this block and no other. */
function findCell({ holder }: Block): Box | null {
  return isCell(holder) ? holder : isCell(holder.parent) ? holder.parent : null;
}

function separator(before: Block, after: Block): string {
  const left = findCell(before);
  const right = findCell(after);
  if (left === null || right === null) {
    return before.holder.name === Name.Li && after.holder.name === Name.Li ? '\n' : '\n\n';
  }
  if (left.parent === right.parent) return '\t'.repeat(Math.max(1, after.column - before.column));
  return `\n${'\t'.repeat(Math.max(0, after.column - 1))}`;
}

export function joinBlocks(layout: Layout, chosen: readonly number[]): string {
  const { blocks } = layout;
  const parts: string[] = [];
  for (let order = 0; order < chosen.length; order++) {
    if (order > 0) parts.push(separator(blocks[chosen[order - 1]], blocks[chosen[order]]));
    parts.push(readBlock(layout, blocks[chosen[order]]));
  }
  return parts.join('');
}
