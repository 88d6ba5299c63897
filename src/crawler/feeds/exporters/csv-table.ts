/** Reads a CSV file as a person or a spreadsheet left it, so that new rows can follow its ways. */
import { BOM, openText, Undecodable } from '../../../document/encoding/text-file.js';
import type { OutputSettings } from '../settings.js';
import { findHeader, guessHeader, isBlankRow } from './csv-header.js';
import { filledWidth, type CsvRow, readRows } from './csv-rows.js';
import { type FileContent, AppendError } from './exporter.js';

export interface Table {
  readonly encoding: string;
  readonly hasBom: boolean;
  readonly delimiter: string;
  readonly lineBreak: string;
  /** Empty if the file has no header yet. */
  readonly columns: readonly string[];
  /** The indexes of the columns whose numbers have a decimal comma. */
  readonly decimalCommas: ReadonlySet<number>;
  /** The header's index among the rows, and the index after the last row that isn't blank. */
  readonly headerAt: number;
  readonly endAt: number;
  /** Until the fields are known, any rows of a title count too. */
  readonly records: number;
  rows(): AsyncIterable<CsvRow>;
}

const SAMPLE_LENGTH = 256 * 1024;
/** Before three digits, the mark may as well separate thousands, so it shows nothing. */
const DECIMAL = /^-?\d[\d.,]*([.,])(?:\d{1,2}|\d{4,})$/;

async function* readWithoutBom(old: FileContent, encoding: string): AsyncGenerator<string> {
  let isStart = true;
  for await (const text of (await openText(old(), encoding)).texts) {
    yield isStart && text.startsWith(BOM) ? text.slice(1) : text;
    isStart = false;
  }
}

async function readSample(texts: AsyncIterable<string>): Promise<string> {
  let sample = '';
  for await (const text of texts) {
    sample += text;
    if (sample.length >= SAMPLE_LENGTH) break;
  }
  return sample;
}

/** What the cells below the header show about each column, by its index. */
class ColumnSurvey {
  readonly filled: Set<number> = new Set();
  private readonly withCommas: Set<number> = new Set();
  private readonly withPoints: Set<number> = new Set();

  get decimalCommas(): Set<number> {
    return new Set([...this.withCommas].filter((index) => !this.withPoints.has(index)));
  }

  take({ cells }: CsvRow): void {
    for (const [index, cell] of cells.entries()) {
      if (cell === '') continue;
      this.filled.add(index);
      const mark = DECIMAL.exec(cell)?.[1];
      if (mark !== undefined) (mark === ',' ? this.withCommas : this.withPoints).add(index);
    }
  }
}

/** One column without a name may hold data, as pandas' index does. A lone name with blanks after it is a title. */
function checkHeader({ cells, text }: CsvRow, filled: ReadonlySet<number>): void {
  const names = cells.filter((name) => name !== '');
  const unnamed = [...filled].filter((index) => cells[index] === '');
  if (unnamed.length > 1 || (names.length === 1 && unnamed[0] > 0 && !text.includes('""')))
    throw new AppendError("its first row doesn't name every column. Remove any title above the header.");
  const seen = new Set<string>();
  const repeated = names.find((name) => seen.size === seen.add(name).size);
  if (repeated !== undefined) throw new AppendError(`its header names the column ${JSON.stringify(repeated)} twice.`);
}

async function readIn(
  old: FileContent,
  named: string,
  settings: OutputSettings,
  fields: readonly string[],
): Promise<Table> {
  const { encoding, hasBom, texts } = await openText(old(), named);
  const sample = (await readSample(texts)).slice(Number(hasBom));
  if (/^\s*(?:\[\s*)?\{\s*"|^\s*<\?xml /.test(sample)) throw new AppendError('it holds JSON or XML, not CSV.');
  const guess = guessHeader(sample, settings.csvDelimiter);
  const { delimiter, index: headerAt } = fields.length === 0 ? guess : findHeader(sample, guess, fields);
  const isSettled = fields.length > 0 || !guess.mayBeTitle;
  const rows = (): AsyncIterable<CsvRow> => readRows(readWithoutBom(old, encoding), delimiter);
  const survey = new ColumnSurvey();
  let header: CsvRow | undefined;
  let [count, endAt, records] = [0, 0, 0];
  for await (const row of rows()) {
    count++;
    if (isBlankRow(row) || count <= headerAt) continue;
    if (header === undefined) {
      header = row;
    } else if (isSettled && filledWidth(row) > header.cells.length) {
      throw new AppendError(`its row ${count} has more cells than its header. Remove any title above the header.`);
    } else {
      records++;
      survey.take(row);
    }
    endAt = count;
  }
  const columns = header?.cells ?? [];
  if (header !== undefined && isSettled) checkHeader(header, survey.filled);
  const { decimalCommas } = survey;
  return {
    encoding,
    hasBom,
    delimiter,
    lineBreak: header?.lineBreak || '\n',
    columns,
    decimalCommas,
    headerAt,
    endAt,
    records,
    rows,
  };
}

/** `fields` are those of the items to append, once they are known. They show which row is the header. */
export async function readTable(
  old: FileContent,
  settings: OutputSettings,
  fields: readonly string[] = [],
): Promise<Table> {
  try {
    return await readIn(old, 'utf-8', settings, fields);
  } catch (error) {
    if (!(error instanceof Undecodable)) throw error;
    if (settings.csvLegacyEncoding !== null) return readIn(old, settings.csvLegacyEncoding, settings, fields);
    // A wrong guess would garble the old rows or the new ones, and a few names are too little to guess from.
    throw new AppendError(
      'it is in a legacy encoding, not UTF-8. Save it as "CSV UTF-8", or name its encoding, as in ' +
        '-s csvLegacyEncoding=windows-1252, and weir will convert it.',
    );
  }
}
