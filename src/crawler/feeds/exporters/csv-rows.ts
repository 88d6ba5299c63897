/** Splits CSV into rows, and keeps the text of each, so that an old row is written back exactly as it was. */
import { AppendError } from './exporter.js';

export interface CsvRow {
  /** Without the line break that ends it. */
  readonly text: string;
  /** Each as written, with its quotes. */
  readonly cells: readonly string[];
  /** Empty for a last row that has none. */
  readonly lineBreak: string;
}

/** No spreadsheet holds such a row, so its quote was left open. */
const LONGEST_ROW = 128 * 1024 * 1024;

/** The index after a quoted cell's closing quote, or -1. */
function endOfQuoted(text: string, opening: number): number {
  let quote = text.indexOf('"', opening + 1);
  while (quote !== -1 && text[quote + 1] === '"') quote = text.indexOf('"', quote + 2);
  return quote === -1 ? -1 : quote + 1;
}

function rowAt(text: string, start: number, delimiter: string, isAll: boolean): CsvRow | undefined {
  const cells: string[] = [];
  for (let cell = start; ;) {
    let end = text[cell] === '"' ? endOfQuoted(text, cell) : cell;
    if (end === -1) return undefined;
    while (end < text.length && text[end] !== delimiter && text[end] !== '\n' && text[end] !== '\r') end++;
    // The next chunk may go on with this cell, or with the LF of a CRLF.
    if (!isAll && end >= text.length - 1) return undefined;
    cells.push(text.slice(cell, end));
    if (text[end] !== delimiter) {
      const lineBreak = text.startsWith('\r\n', end) ? '\r\n' : text.charAt(end);
      return { text: text.slice(start, end), cells, lineBreak };
    }
    cell = end + 1;
  }
}

/** The whole rows at the start of `text`, and what is left. Unless `isAll`, more text may follow. */
export function splitRows(text: string, delimiter: string, isAll: boolean): { rows: CsvRow[]; rest: string } {
  const rows: CsvRow[] = [];
  let start = 0;
  while (start < text.length) {
    const row = rowAt(text, start, delimiter, isAll);
    if (row === undefined) break;
    rows.push(row);
    start += row.text.length + row.lineBreak.length;
  }
  return { rows, rest: text.slice(start) };
}

export async function* rowsOf(texts: AsyncIterable<string>, delimiter: string): AsyncGenerator<CsvRow[]> {
  let unsplit = '';
  let leftOver = 0;
  for await (const text of texts) {
    unsplit += text;
    // Waiting for twice the text keeps a long row from being scanned again for each chunk.
    if (unsplit.length < 2 * leftOver) continue;
    const { rows, rest } = splitRows(unsplit, delimiter, false);
    yield rows;
    unsplit = rest;
    leftOver = rest.length;
    if (leftOver > LONGEST_ROW) break;
  }
  const { rows, rest } = splitRows(unsplit, delimiter, true);
  if (rest !== '' || leftOver > LONGEST_ROW) throw new AppendError('it has a quote that is never closed.');
  yield rows;
}

export function unquoted(cell: string): string {
  return /^".*"$/s.test(cell) ? cell.slice(1, -1).replaceAll('""', '"') : cell;
}

export function isEmptyCell(cell: string): boolean {
  return cell === '' || cell === '""';
}

/** The number of cells up to the last that holds something. */
export function filledWidth({ cells }: CsvRow): number {
  return cells.findLastIndex((cell) => !isEmptyCell(cell)) + 1;
}
