/** Finds a saved CSV file's delimiter and header, which may lie below a title or be missing. */
import { DELIMITERS } from '../settings.js';
import { escapeFormula } from './csv-cells.js';
import { filledWidth, type CsvRow, sampleRows } from './csv-rows.js';
import { AppendError } from './exporter.js';

type Spelling = (name: string) => string;

const asIs: Spelling = (name) => name;
const plain: Spelling = (name) => name.toWellFormed();
const escaped: Spelling = (name) => escapeFormula(plain(name));
const tidied: Spelling = (name) => name.trim().normalize().toLowerCase();

/**
 * The column of each field that the header has. No two fields share one. It tries the heading that would be written
 * now, and then looser ones: a spreadsheet may drop an apostrophe, and a person may change case and spaces.
 */
export function matchColumns(
  columns: readonly string[],
  fields: readonly string[],
  escapesFormulas: boolean,
): Map<string, number> {
  const places = new Map<string, number>();
  const match = (ofField: Spelling, ofColumn: Spelling): void => {
    const taken = new Set(places.values());
    const free = new Map(
      columns.flatMap((name, index) => (taken.has(index) ? [] : [[ofColumn(name), index] as const])),
    );
    for (const field of fields) {
      const index = free.get(ofField(field));
      if (index === undefined || places.has(field)) continue;
      places.set(field, index);
      free.delete(ofField(field));
    }
  };
  for (const spelling of escapesFormulas ? [escaped, plain] : [plain, escaped]) match(spelling, asIs);
  match(tidied, tidied);
  return places;
}

export interface HeaderPlace {
  readonly delimiter: string;
  /** The header's index among the rows. */
  readonly index: number;
}

interface Candidate extends HeaderPlace {
  readonly row: CsvRow;
}

/** Excel's way to name the delimiter, on a line before the header. */
const SEP_LINE = /^"?sep=(.)"?(?:[\r\n]|$)/i;
const MAX_TITLE_ROWS = 20;
/** A number, a price, a date, a URL or a boolean. */
const VALUE = /^\s*(?:[-+\p{Sc}]*\d[\d\s.,:/TZ+%\p{Sc}-]*|https?:\/\/.*|true|false)$/iu;
const IDENTIFIER = /^[a-z_][\w.]*$/;

export function isBlankRow(row: CsvRow): boolean {
  return row.text.trim() === '' && row.cells.length === 1;
}

/** How well a delimiter explains the sample. Anything above 0 splits the header, or else every row below it. */
function fitOf(sample: string, delimiter: string): number {
  const [header, ...body] = sampleRows(sample, delimiter).filter((row) => !isBlankRow(row));
  if (header === undefined) return 0;
  const width = header.cells.length;
  // The header is then a title, and is refused as one, not taken for a table of one column.
  if (width === 1) return body.length > 0 && body.every(({ cells }) => cells.length > 1) ? 0.5 : 0;
  // A quote in the middle of a heading shows that a quoted one was split.
  if (header.cells.some((cell) => cell.includes('"') && !header.text.includes(`"${cell.replaceAll('"', '""')}"`)))
    return 0.75;
  const even = body.filter(({ cells }) => cells.length === width).length;
  return 1 + (even + 1) / (body.length + 1) + width / 1e6;
}

function delimiterOf(sample: string, preferred: string): string {
  const named = SEP_LINE.exec(sample)?.[1];
  if (named !== undefined) return named;
  // The comma is last, to lose a tie: it is the one that text and numbers often hold.
  const fits = DELIMITERS.toReversed().map((delimiter) => ({ delimiter, fit: fitOf(sample, delimiter) }));
  const best = fits.reduce((soFar, next) => (next.fit > soFar.fit ? next : soFar));
  return best.fit > 0 ? best.delimiter : preferred;
}

function filledCells({ cells }: CsvRow): string[] {
  return cells.filter((cell) => cell !== '');
}

function filledRows(sample: string, delimiter: string): Candidate[] {
  return sampleRows(sample, delimiter)
    .map((row, index) => ({ delimiter, index, row }))
    .slice(SEP_LINE.test(sample) ? 1 : 0)
    .filter(({ row }) => !isBlankRow(row) && (filledWidth(row) > 0 || row.text === '""'));
}

/** A title misleads about the delimiter too, so the rows that may lie below one are split at each. */
function rowsBelowTitle(sample: string, likeliest: string): Candidate[] {
  const delimiters = SEP_LINE.test(sample) ? [likeliest] : [...new Set([likeliest, ...DELIMITERS])];
  return delimiters.flatMap((delimiter) => filledRows(sample, delimiter).slice(1, MAX_TITLE_ROWS + 1));
}

/** Whether the first row differs in kind from those below it, as names do from values. */
function looksLikeHeader([header, ...body]: readonly CsvRow[]): boolean {
  const names = filledCells(header);
  if (names.some((name) => VALUE.test(name))) return false;
  const areIdentifiers = names.every((name) => IDENTIFIER.test(name));
  return header.cells.some((heading, column) => {
    if (heading === '') return false;
    const values = body.map(({ cells }) => cells.at(column) ?? '').filter((value) => value !== '');
    return values.length > 0 && values.every((value) => (areIdentifiers ? !IDENTIFIER.test(value) : VALUE.test(value)));
  });
}

/** The first row, and whether a wider one below it may be the real header. Only the items' fields can settle that. */
export function guessHeader(sample: string, preferred: string): HeaderPlace & { readonly mayBeTitle: boolean } {
  const delimiter = delimiterOf(sample, preferred);
  const first = filledRows(sample, delimiter).at(0);
  if (first === undefined) return { delimiter, index: sampleRows(sample, delimiter).length, mayBeTitle: false };
  const mayBeTitle = rowsBelowTitle(sample, delimiter).some(({ row }) => {
    const names = filledCells(row);
    return names.length > filledCells(first.row).length && !names.every((name) => VALUE.test(name));
  });
  return { delimiter, index: first.index, mayBeTitle };
}

/** The row near the top that names the most fields. */
export function findHeader(sample: string, guess: HeaderPlace, fields: readonly string[]): HeaderPlace {
  const rows = filledRows(sample, guess.delimiter).map(({ row }) => row);
  if (rows.length === 0) return guess;
  const countNamed = ({ cells }: CsvRow): number => matchColumns(cells, fields, true).size;
  let [header, most] = [guess, countNamed(rows[0])];
  const isFirstClear = looksLikeHeader(rows);
  for (const candidate of rowsBelowTitle(sample, guess.delimiter)) {
    const { row, delimiter, index } = candidate;
    const named = countNamed(row);
    if (named === 0 || named < most) continue;
    // One word of a title, or one value among several, may spell a field's name by chance.
    const isBetter =
      (named > most && (named > 1 || filledCells(row).length === 1)) ||
      (header === guess &&
        !isFirstClear &&
        row.text !== rows[0].text &&
        looksLikeHeader(sampleRows(sample, delimiter).slice(index)));
    if (isBetter) [header, most] = [candidate, named];
  }
  if (most > 0 || isFirstClear) return header;
  const some = fields.slice(0, 3).map((field) => JSON.stringify(field.slice(0, 60)));
  throw new AppendError(
    `its first row, ${JSON.stringify(rows[0].text.slice(0, 60))}, names none of the items' fields, such as ` +
      `${some.join(', ')}, so it may be a title or data. Give the file a header that names them.`,
  );
}
