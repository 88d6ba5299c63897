/** Tables of data become GitHub's pipe tables. Tables that lay a page out become the blocks inside them. */
import { CELLS, HEADINGS } from '../../html/element-sets.js';
import { isUndisplayed } from '../../page/hidden.js';
import { type Cell, layOut, type Row } from '../../page/table-grid.js';
import { TypeSet } from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { NodeKind } from '../../tree/layout.js';
import type { NodeId } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';

const PAGE_PARTS = HEADINGS.with(TypeSet.of([Name.Blockquote, Name.Hr, Name.Pre, Name.Form]));
const LINES = TypeSet.of([Name.P, Name.Br, Name.Li]);
/** In a table with no header, a cell of more lines than this is a part of the page. */
const MAX_LINES = 6;
/** Short rows are filled up unless that would take more than this many empty cells for each real one. */
const MAX_PADDING = 10;

function hasLineEnd(tree: Tree, pre: NodeId): boolean {
  for (let node = pre, end = tree.end(pre); node < end; node++) {
    if (tree.kind(node) === NodeKind.Text ? tree.data(node).trim().includes('\n') : tree.isHtml(node, Name.Br))
      return true;
    if (tree.isHtml(node, Name.Table) || (node > pre && tree.isHtml(node, Name.Pre))) return true;
  }
  return false;
}

/** It stops at the first table inside, so that asking it of nested tables stays linear. */
export function holdsData(tree: Tree, table: NodeId): boolean {
  if (/^(?:presentation|none)$/.test(tree.attributeNamed(table, 'role') ?? '')) return false;
  let hasHeader = false;
  let hasColumns = false;
  let hasPageParts = false;
  let cellsInRow = 0;
  let linesInCell = 0;
  for (let node = table + 1, end = tree.end(table); node < end; node++) {
    if (!tree.isElement(node)) continue;
    const type = tree.type(node);
    if (tree.isHtml(node, Name.Table) || (tree.isHtml(node, Name.Pre) && hasLineEnd(tree, node))) return false;
    if (tree.isHtml(node, Name.Tr)) cellsInRow = 0;
    if (CELLS.has(type)) {
      linesInCell = 0;
      if (++cellsInRow > 1) hasColumns = true;
    }
    hasHeader ||= tree.isHtml(node, Name.Th) || tree.isHtml(node, Name.Thead);
    if (PAGE_PARTS.has(type) || (LINES.has(type) && ++linesInCell > MAX_LINES)) hasPageParts = true;
  }
  return hasHeader || (hasColumns && !hasPageParts);
}

function ruleOf(tree: Tree, cell: Cell | undefined): string {
  if (cell === undefined) return '---';
  const stated = tree.attributeNamed(cell.node, 'align') ?? tree.getAttribute(cell.node, Name.Style) ?? '';
  const side = /(?:^|text-align:\s*)(left|center|right)\b/i.exec(stated)?.[1].toLowerCase();
  return side === 'center' ? ':---:' : side === 'right' ? '---:' : side === 'left' ? ':---' : '---';
}

export interface TableReader {
  /** A cell's Markdown, on one line. */
  readonly read: (cell: NodeId) => string;
  readonly skips: (node: NodeId) => boolean;
  readonly spend: (characters: number) => void;
}

/** Hidden rows and columns are content too, but a hidden cell that only some rows have would shift the others. */
function gridOf(tree: Tree, table: NodeId): Row[] {
  const rows = layOut(tree, table, false, () => '');
  const widths = new Set(rows.map(({ cells }) => cells[cells.length - 1].right));
  const shifts = widths.size > 1 && rows.some(({ cells }) => cells.some(({ node }) => isUndisplayed(tree, node)));
  return shifts ? layOut(tree, table, true, () => '') : rows;
}

/** The rows that hold something. A cell that spans rows is in the first of them only. */
function filledRows(tree: Tree, table: NodeId, { read, skips }: TableReader): Row[] {
  const seen = new Set<NodeId>();
  const withText = (cell: Cell): Cell => {
    seen.add(cell.node);
    const row = tree.parent(cell.node);
    return skips(row) || skips(tree.parent(row)) ? cell : { ...cell, text: read(cell.node).replaceAll('|', '\\|') };
  };
  return gridOf(tree, table)
    .map(({ cells, isInHead }) => ({ cells: cells.filter(({ node }) => !seen.has(node)).map(withText), isInHead }))
    .filter(({ cells }) => cells.some(({ text }) => text !== ''));
}

function namesColumns({ cells, isInHead }: Row, isAlone: boolean): boolean {
  if (isInHead || (cells.at(-1)?.isHeader === true && cells.every(({ isHeader, text }) => isHeader || text === '')))
    return true;
  return !isAlone && cells.every(({ text }) => text === '' || (text.startsWith('**') && text.endsWith('**')));
}

/** A cell that spans is written once, in its first row and column. The result is empty if all of the cells are. */
export function pipeTable(tree: Tree, table: NodeId, reader: TableReader): string {
  const filled = filledRows(tree, table, reader);
  if (filled.length === 0) return '';
  // A column with nothing in it only spaces the others, or has been excluded.
  const starts = new Set<number>();
  for (const { cells } of filled) for (const { left, text } of cells) if (text !== '') starts.add(left);
  const columns = [...starts].toSorted((a, b) => a - b);
  const places = new Map(columns.map((left, place) => [left, place]));
  const cellCount = filled.reduce((count, { cells }) => count + cells.length, 0);
  const pads = filled.length * columns.length <= cellCount * MAX_PADDING;

  const lineOf = (cells: readonly Cell[], width: number): string => {
    let line = '|';
    let written = 0;
    for (const { left, text } of cells) {
      const place = places.get(left);
      if (place === undefined || text === '') continue;
      line += `${' |'.repeat(place - written)} ${text} |`;
      written = place + 1;
    }
    reader.spend(2 * Math.max(written, width));
    return line + ' |'.repeat(Math.max(0, width - written));
  };

  const first = filled[0].cells;
  const hasHeader = namesColumns(filled[0], filled.length === 1);
  const firstByColumn = new Map(first.map((cell) => [cell.left, cell]));
  return [
    lineOf(hasHeader ? first : [], columns.length),
    `| ${columns.map((left) => ruleOf(tree, firstByColumn.get(left))).join(' | ')} |`,
    ...filled.slice(hasHeader ? 1 : 0).map(({ cells }) => lineOf(cells, pads ? columns.length : 0)),
  ].join('\n');
}
