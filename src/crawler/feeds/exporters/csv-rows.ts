/** Reads CSV, and keeps the text of each row, so that an old row is written back exactly as it was. */
import { pipeline } from 'node:stream';
import { CsvError, type Info, type Options, parse } from 'csv-parse';
import { parse as parseWhole } from 'csv-parse/sync';
import { AppendError } from './exporter.js';

export interface CsvRow {
  /** Without the line break that ends it. */
  readonly text: string;
  readonly cells: readonly string[];
  /** Empty for a last row that has none. */
  readonly lineBreak: string;
}

interface Parsed {
  readonly record: string[];
  readonly raw: string;
  readonly info: Info;
}

const SAMPLE_ROWS = 200;
const OPTIONS: Options = {
  raw: true,
  info: true,
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
  // No spreadsheet holds such a row, so its quote was left open.
  max_record_size: 128 * 1024 * 1024,
};

function createRowReader(): (parsed: Parsed) => CsvRow {
  let offset = 0;
  return ({ record: cells, raw, info }) => {
    const text = raw.replace(/[\r\n]$/, '');
    // csv-parse leaves the LF of a CRLF out of `raw`.
    const lineBreak = info.bytes - offset > Buffer.byteLength(raw) ? '\r\n' : raw.slice(text.length);
    offset = info.bytes;
    return { text, cells, lineBreak };
  };
}

/** The first rows of a text that may end in the middle of one. */
export function sampleRows(text: string, delimiter: string): CsvRow[] {
  const options = { ...OPTIONS, delimiter, to: SAMPLE_ROWS, skip_records_with_error: true };
  return (parseWhole(text, options) as unknown as Parsed[]).map(createRowReader());
}

export async function* readRows(texts: AsyncIterable<string>, delimiter: string): AsyncGenerator<CsvRow> {
  const toRow = createRowReader();
  try {
    // A failure on either side reaches this loop.
    for await (const parsed of pipeline(texts, parse({ ...OPTIONS, delimiter }), () => {}))
      yield toRow(parsed as Parsed);
  } catch (error) {
    throw error instanceof CsvError ? new AppendError('it has a quote that is never closed.') : error;
  }
}

/** The number of cells up to the last that holds something. */
export function filledWidth({ cells }: CsvRow): number {
  return cells.findLastIndex((cell) => cell !== '') + 1;
}
