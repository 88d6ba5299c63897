/** A table's rows by header. */
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { FLAG, optionChecker } from './arguments.js';
import { type Cell, checkSize, layOut, type Row } from './table-grid.js';

export interface TableOptions {
  /** How many rows at the top name the columns. By default, those of `<thead>`, or leading rows of `<th>`. */
  readonly headerRows?: number;
  /** Also read the rows, cells and text that a `hidden` or `style` attribute hides. */
  readonly includeHidden?: boolean;
}

export const checkTableOptions = optionChecker<TableOptions>('table()', {
  headerRows: {
    expected: 'a whole number, 0 or more',
    accepts: (value) => Number.isInteger(value) && Number(value) >= 0,
  },
  includeHidden: FLAG,
});

const MAX_TITLE_ROWS = 5;

/** The corner above the rows' own headers is often an empty `<td>`. */
function namesColumns({ cells }: Row): boolean {
  return (
    cells.some((cell) => cell.isHeader) &&
    cells.every((cell, index) => cell.isHeader || (index === 0 && cell.text === '')) &&
    cells[cells.length - 1].isHeader
  );
}

function hasSpans({ cells }: Row): boolean {
  return cells.some(({ left, right, top, bottom }) => right - left > 1 || bottom - top > 1);
}

function countFilled({ cells }: Row): number {
  return cells.filter(({ text }) => text !== '').length;
}

/** Whether a row above the header is a title, a note or a gap, and names no column or group of columns. */
function isTitle(row: Row, header: Row): boolean {
  const { cells } = row;
  if (cells.some(({ top, bottom }) => bottom - top > 1)) return false;
  if (cells.length === 1) return true;
  if (countFilled(row) >= countFilled(header)) return false;
  const isPadded = cells.every(({ text, right }) => text === '' || right === 1);
  const isPlain = !row.isInHead && !cells.some(({ isHeader }) => isHeader);
  return isPadded || (isPlain && (countFilled(row) === 1 || cells.length < header.cells.length));
}

/** Only rows above a header are titles. `headerRows` says how far down the header reaches. */
function countTitleRows(rows: readonly Row[], headerRows: number | undefined): number {
  const top = rows.slice(0, Math.min(MAX_TITLE_ROWS + 1, headerRows ?? Infinity));
  const headerAt = top.findIndex((row, index) => {
    const isHeader = headerRows !== undefined || row.isInHead || namesColumns(row);
    const above = top.slice(0, index);
    // A last row of <th> below rows of several cells holds their totals.
    if (index === rows.length - 1 && above.some(({ cells }) => cells.length > 1)) return false;
    return (
      index > 0 && isHeader && row.cells.length > 1 && countFilled(row) > 0 && above.every((each) => isTitle(each, row))
    );
  });
  return Math.max(headerAt, 0);
}

function countHeaderRows(rows: readonly Row[]): number {
  let count = 0;
  while (count < rows.length && rows[count].isInHead) count++;
  if (count > 0) return count;
  // Only spans leave something for a further row to name. Without them it is a section's heading, or data.
  while (count < rows.length && namesColumns(rows[count]) && (count === 0 || hasSpans(rows[count - 1]))) count++;
  return count;
}

/** The cell in each of `columns`, if any. */
function cellsAt({ cells }: Row, columns: readonly number[]): (Cell | undefined)[] {
  let at = 0;
  return columns.map((column) => {
    while (at < cells.length && cells[at].right <= column) at++;
    return at < cells.length && cells[at].left <= column ? cells[at] : undefined;
  });
}

function withoutRepeats(names: readonly string[]): string[] {
  const taken = new Set(names);
  const lastNumbers = new Map<string, number>();
  return names.map((name) => {
    let number = lastNumbers.get(name);
    if (number === undefined) {
      lastNumbers.set(name, 1);
      return name;
    }
    while (taken.has(`${name} ${++number}`));
    lastNumbers.set(name, number);
    taken.add(`${name} ${number}`);
    return `${name} ${number}`;
  });
}

function columnNames(header: readonly Row[], columns: readonly number[]): string[] {
  const hasTitle =
    header.length > 1 && header[0].cells.length === 1 && header[0].cells[0].right > columns[columns.length - 1];
  const grid = header.slice(hasTitle ? 1 : 0).map((row) => cellsAt(row, columns));
  return withoutRepeats(
    columns.map((_, index) => {
      const texts = [...new Set(grid.map((row) => row[index]))].map((cell) => cell?.text ?? '');
      return texts.filter((text) => text !== '').join(' ') || `column ${index + 1}`;
    }),
  );
}

export function readTable(tree: Tree, table: NodeId, options: TableOptions): Record<string, string>[] {
  const { headerRows, includeHidden } = options;
  const all = layOut(tree, table, includeHidden !== true);
  const titleRows = countTitleRows(all, headerRows);
  const rows = all.slice(titleRows);
  // A column in which no cell begins holds nothing new, as when colspan=100 stands for "the whole row".
  const starts = new Set<number>();
  for (const { cells } of rows) for (const { left } of cells) starts.add(left);
  const columns = [...starts].toSorted((a, b) => a - b);
  checkSize(tree, rows.length * columns.length);
  const firstRow = headerRows === undefined ? countHeaderRows(rows) : headerRows - titleRows;
  const names = columnNames(rows.slice(0, firstRow), columns);
  return rows
    .slice(firstRow)
    .map((row) => Object.fromEntries(cellsAt(row, columns).map((cell, index) => [names[index], cell?.text ?? ''])));
}
