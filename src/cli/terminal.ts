import { maskSecrets, maskStrings } from '../util/masking.js';
import { formatCount, printable, visible } from '../util/printable.js';

const SHOWN_ENTRIES = 5;

/** Writes a line of a report to standard output, with secrets masked and control characters spelt out. */
export function print(line: string): void {
  process.stdout.write(`${printable(maskSecrets(line))}\n`);
}

/** The same value to a program, with nothing in it that could drive a terminal or mislead its reader. */
export function visibleJson(value: unknown, indent: number = 0): string {
  return JSON.stringify(value, null, indent).split('\n').map(visible).join('\n');
}

export function printJson(value: unknown): void {
  process.stdout.write(`${visibleJson(maskStrings(value), 2)}\n`);
}

export function printJsonLine(value: unknown): void {
  process.stdout.write(`${visibleJson(maskStrings(value))}\n`);
}

/** Columns of figures are set to the right. */
export function printTable(cells: readonly (readonly string[])[], isFigures: (column: number) => boolean): void {
  const rows = maskStrings(cells);
  const widths = rows[0].map((_, column) => rows.reduce((width, row) => Math.max(width, row[column].length), 0));
  const pad = (cell: string, column: number): string =>
    isFigures(column) ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  for (const row of rows) print(row.map(pad).join('  ').trimEnd());
}

/** Writes a page's own text to standard output: exactly to a pipe or a file, and made harmless to a terminal. */
export function writeData(text: string): void {
  // A lone CR could hide what came before it, and that of a CRLF hides nothing.
  process.stdout.write(process.stdout.isTTY ? printable(text.replaceAll('\r\n', '\n')) : text);
}

/** Writes a line of anything else to standard error. */
export function say(line: string): void {
  process.stderr.write(`${printable(maskSecrets(line))}\n`);
}

/** NO_COLOR wins even over FORCE_COLOR, which Node would prefer. */
export function showsColour(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && !process.env.NO_COLOR && stream.hasColors();
}

/** A word as it must be typed to a POSIX shell, for the commands that weir suggests. */
export function shellWord(word: string): string {
  return /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function size(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return power === 0 ? `${Math.round(bytes)} B` : `${(bytes / 1000 ** power).toFixed(1)} ${'kMGT'[power - 1]}B`;
}

/** The first few entries, unless `--all` was given. */
export function printSome(entries: readonly string[], indent: string, showsAll: boolean): void {
  const shown = showsAll ? entries : entries.slice(0, SHOWN_ENTRIES);
  for (const entry of shown) print(indent + entry);
  if (shown.length < entries.length)
    print(`${indent}and ${formatCount(entries.length - shown.length)} more (--all lists them)`);
}
