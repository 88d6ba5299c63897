/** Blocks as plain text. */
import { detached } from '../../../util/memoize.js';
import { Name } from '../../tree/known-names.js';
import { TextScanner, TextTrait } from '../../tree/text-scanner.js';
import { BYTE_TRAITS } from '../markdown/markdown.js';
import { type Block, type Box, type Layout, Piece } from './layout.js';

/** Stands for a `<br>` while other white space is collapsed. */
const BREAK = '\u2028';
const LOOSE_SPACE = /[ \t\n\f\r\u00a0][ \t\n\f\r\u00a0]+|[\t\n\f\r\u00a0]/g;
const SPACED_BREAK = new RegExp(` ?${BREAK} ?`, 'g');

/** A text on one line, with single spaces. */
export function toLine(text: string): string {
  return text.trim().replace(/\s\s+|[^\S ]/g, ' ');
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

/** What `readBlock` gives. For long texts it is quicker, since most need no search for white space. */
function scanBlock({ pieces }: Layout, texts: TextScanner, { firstPiece, endPiece, breaks }: Block): string {
  let text = '';
  let traits = 0;
  let isSpaced = false;
  for (let at = firstPiece; at < endPiece; at++) {
    const piece: Piece = pieces[at];
    const read = piece >= 0 ? texts.read(piece) : piece === Piece.Break ? BREAK : '';
    const own = piece >= 0 ? texts.traits : read === '' ? TextTrait.SpaceBefore : 0;
    traits |= own;
    isSpaced ||= (own & TextTrait.SpaceBefore) !== 0;
    if (read === '') continue;
    text += isSpaced && text !== '' ? ` ${read}` : read;
    isSpaced = (own & TextTrait.SpaceAfter) !== 0;
  }
  if (breaks > 0 || (traits & TextTrait.Decoded) !== 0) text = text.trim();
  if ((traits & (TextTrait.LooseSpace | TextTrait.NoBreakSpace)) !== 0) text = text.replace(LOOSE_SPACE, ' ');
  return breaks === 0 ? text : text.replace(SPACED_BREAK, '\n');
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

export function joinBlocks(
  layout: Layout,
  chosen: readonly number[],
  texts: TextScanner = new TextScanner(layout.tree, BYTE_TRAITS),
): string {
  const { blocks } = layout;
  const parts: string[] = [];
  for (let order = 0; order < chosen.length; order++) {
    if (order > 0) parts.push(separator(blocks[chosen[order - 1]], blocks[chosen[order]]));
    const block = blocks[chosen[order]];
    parts.push(block.isPreformatted ? readBlock(layout, block) : scanBlock(layout, texts, block));
  }
  // One block may be a slice of the page.
  return parts.length === 1 ? detached(parts[0]) : parts.join('');
}
