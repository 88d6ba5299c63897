/** Blocks as plain text. */
import { Name } from '../../../tree/known-names.js';
import { type Block, type Box, LINE_BREAK } from './layout.js';

const LOOSE_SPACE = /[ \t\n\f\r\u00a0]{2,}|[\t\n\f\r\u00a0]/g;
const SPACED_BREAK = new RegExp(` ?${LINE_BREAK} ?`, 'g');

/** A text on one line, with single spaces. */
export function toLine(text: string): string {
  return text.replaceAll(/\s+/g, ' ').trim();
}

export function blockText({ text, isPreformatted, breaks }: Block): string {
  if (isPreformatted) return text.replace(/^\n+/, '').trimEnd();
  const collapsed = text.replace(LOOSE_SPACE, ' ').trim();
  return breaks === 0 ? collapsed : collapsed.replace(SPACED_BREAK, '\n');
}

/** The table cell that holds this block and no other. */
function findCell({ holder }: Block): Box | null {
  const isCell = (box: Box | null): boolean =>
    box !== null && (box.name === Name.Td || box.name === Name.Th) && box.end === box.first + 1;
  return isCell(holder) ? holder : isCell(holder.parent) ? holder.parent : null;
}

function separator(before: Block, after: Block): string {
  const [left, right] = [findCell(before), findCell(after)];
  if (left === null || right === null) {
    return before.holder.name === Name.Li && after.holder.name === Name.Li ? '\n' : '\n\n';
  }
  if (left.parent === right.parent) return '\t'.repeat(Math.max(1, after.column - before.column));
  return `\n${'\t'.repeat(Math.max(0, after.column - 1))}`;
}

export function joinBlocks(blocks: readonly Block[]): string {
  return blocks.map((block, at) => (at === 0 ? '' : separator(blocks[at - 1], block)) + blockText(block)).join('');
}

/** The text of a box that lies within one block. */
export function boxText({ text }: Block, { textStart, textEnd }: Box): string {
  return text.slice(textStart, textEnd);
}
