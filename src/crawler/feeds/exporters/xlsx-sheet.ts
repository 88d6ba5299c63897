/** The worksheet of an Excel file, in SpreadsheetML (ECMA-376). */
import { formatCount } from '../../../util/printable.js';
import type { Batches } from './exporter.js';
import { fieldsOf, listColumns, type Value } from './fields.js';
import type { Warnings } from './warnings.js';

export const SHEET_NAMESPACE = 'http://schemas.openxmlformats.org/spreadsheetml/2006/main';

/** Style 1 has the Text format, so that a cell stays text when it is edited. Style 2 is also bold. */
export const STYLES =
  `<styleSheet xmlns="${SHEET_NAMESPACE}">` +
  '<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>' +
  '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>' +
  '<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>' +
  '<cellXfs count="4"><xf numFmtId="0" xfId="0"/><xf numFmtId="49" xfId="0" applyNumberFormat="1"/>' +
  '<xf numFmtId="49" fontId="1" xfId="0" applyNumberFormat="1" applyFont="1"/>' +
  '<xf numFmtId="1" xfId="0" applyNumberFormat="1"/></cellXfs>' +
  '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>';
const [TEXT_STYLE, HEADING_STYLE, DIGITS_STYLE] = [1, 2, 3];

const MAX_ROWS = 1_048_576;
const MAX_CELL_LENGTH = 32_767;
/** Excel keeps 15 digits of a number, and shows one of 12 or more as 1.23E+11 unless it has a format. */
const [FIRST_ROUNDED, FIRST_ABBREVIATED] = [1e15, 1e11];
const FROZEN_HEADER =
  '<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>';

/** What XML can't hold is written `_x0001_`, so an underscore that starts such a text is written that way too. */
const SPECIAL = /[&<>\r\0-\x08\v\f\x0e-\x1f\ufffe\uffff]|_(?=x[\da-fA-F]{4}[_\0-\x1f\ufffe\uffff])/g;
const REFERENCES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '\r': '&#13;' };

function escapeChar(char: string): string {
  return REFERENCES[char] ?? `_x${char.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`;
}

/** A, B, ... Z, AA and so on. */
function nameColumn(index: number): string {
  return (index < 26 ? '' : nameColumn(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}

function writeCell(place: string, value: Value, field: string, warnings: Warnings, style: number = TEXT_STYLE): string {
  if (value === null) return '';
  if (typeof value === 'boolean') return `<c r="${place}" t="b"><v>${Number(value)}</v></c>`;
  if (typeof value === 'number') {
    const whole = Number.isSafeInteger(value) ? Math.abs(value) : 0;
    if (whole < FIRST_ROUNDED)
      return `<c r="${place}"${whole < FIRST_ABBREVIATED ? '' : ` s="${DIGITS_STYLE}"`}><v>${value}</v></c>`;
    warnings.onField('longInteger', field);
  }
  const text = typeof value === 'string' ? warnings.wellFormed(value, field) : JSON.stringify(value);
  if (text.length > MAX_CELL_LENGTH) {
    throw new RangeError(
      `the field ${JSON.stringify(field.slice(0, 60))} has ${formatCount(text.length)} characters in cell ${place}, ` +
        "and Excel's limit is 32,767. Name a .jsonl file instead, or shorten the field in a transform",
    );
  }
  const escaped = text.replace(SPECIAL, escapeChar);
  return `<c r="${place}" s="${style}" t="inlineStr"><is><t xml:space="preserve">${escaped}</t></is></c>`;
}

/** The fields in the order that they first appear, and the number of rows with the header. */
export async function measureSheet(batches: Batches): Promise<{ fields: string[]; rows: number }> {
  const { fields, items } = await listColumns(batches, 'Excel', MAX_ROWS - 1);
  if (items < MAX_ROWS) return { fields, rows: items + 1 };
  throw new RangeError(
    "Excel's limit is 1,048,576 rows, and with the header there would be more. Name a .csv or .sqlite file instead",
  );
}

/** Text stands in its cell and not in a shared table, so memory doesn't grow with the items. */
export async function* writeSheet(
  { fields, rows }: Awaited<ReturnType<typeof measureSheet>>,
  batches: Batches,
  warnings: Warnings,
): AsyncGenerator<string> {
  const places = new Map(fields.map((field, index) => [field, index]));
  const letters = fields.map((_, index) => nameColumn(index));
  const headings = fields.map((field, index) => writeCell(`${letters[index]}1`, field, field, warnings, HEADING_STYLE));
  yield (
    `<worksheet xmlns="${SHEET_NAMESPACE}"><dimension ref="A1:${letters.at(-1) ?? 'A'}${rows}"/>${FROZEN_HEADER}` +
    `<sheetFormatPr defaultColWidth="18" defaultRowHeight="15"/><sheetData><row r="1">${headings.join('')}</row>`
  );
  let row = 1;
  for await (const batch of batches()) {
    let text = '';
    for (const item of batch) {
      const values = fieldsOf(item);
      text += `<row r="${++row}">`;
      // Excel refuses cells that are out of order.
      const columns = Object.keys(values).map((field) => places.get(field) as number);
      for (const index of columns.toSorted((a, b) => a - b))
        text += writeCell(`${letters[index]}${row}`, values[fields[index]], fields[index], warnings);
      text += '</row>';
    }
    yield text;
  }
  yield '</sheetData></worksheet>';
}
