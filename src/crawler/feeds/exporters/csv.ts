import { BOM, encodeText } from '../../../document/encoding/text-file.js';
import type { OutputSettings } from '../settings.js';
import { CellWriter } from './csv-cells.js';
import { matchColumns } from './csv-header.js';
import { readTable, type Table } from './csv-table.js';
import type { Batches, FileContent, AppendTarget, Exporter } from './exporter.js';
import { fieldsOf, listColumns } from './fields.js';
import type { Warnings } from './warnings.js';

const CHUNK_LENGTH = 1024 * 1024;

/** The old rows as they were, with a cell more for each added heading. */
async function* oldRows(table: Table, added: readonly string[]): AsyncGenerator<string> {
  const { delimiter, headerAt, endAt } = table;
  const width = table.columns.length + added.length;
  let [index, text] = [0, ''];
  for await (const row of table.rows()) {
    if (index === endAt) break;
    text += row.text;
    if (index === headerAt) text += added.map((heading) => delimiter + heading).join('');
    else if (index > headerAt && added.length > 0 && row.text !== '')
      text += delimiter.repeat(Math.max(width - row.cells.length, 0));
    text += row.lineBreak || table.lineBreak;
    index++;
    if (text.length < CHUNK_LENGTH) continue;
    yield text;
    text = '';
  }
  yield text;
}

/** Reads the items twice: once for the header, which needs every field, and once for the rows. */
export class Csv implements Exporter {
  constructor(private readonly settings: OutputSettings) {}

  async open(old: FileContent): Promise<AppendTarget> {
    const { records } = await readTable(old, this.settings);
    return { records, write: (batches, warnings, all) => this.write(old, batches, warnings, all) };
  }

  private async *write(old: FileContent, batches: Batches, warnings: Warnings, all?: Batches): AsyncGenerator<Buffer> {
    const { fields } = await listColumns(batches, 'CSV');
    // The items since a pause may share no field with the header that the earlier ones were given.
    const table = await readTable(
      old,
      this.settings,
      all === undefined ? fields : (await listColumns(all, 'CSV')).fields,
    );
    const isLegacy = !table.encoding.startsWith('utf-');
    if (isLegacy) warnings.onFile(`it was converted from ${table.encoding} to UTF-8, with a byte order mark`);
    if (table.hasBom || isLegacy || this.settings.csvBom) yield encodeText(BOM, table.encoding);
    for await (const text of this.texts(table, fields, batches, warnings)) yield encodeText(text, table.encoding);
  }

  private async *texts(table: Table, fields: string[], batches: Batches, warnings: Warnings): AsyncGenerator<string> {
    const { columns, lineBreak } = table;
    const writer = new CellWriter(table.delimiter, this.settings.csvEscapeFormulas, warnings);
    const places = matchColumns(columns, fields, this.settings.csvEscapeFormulas);
    const added = fields.filter((field) => !places.has(field));
    for (const [index, field] of added.entries()) places.set(field, columns.length + index);
    const headings = added.map((field) => writer.cell(field, field));
    if (columns.length > 0) {
      for (const field of added) warnings.onField('newColumn', field);
      yield* oldRows(table, headings);
    } else if (headings.length > 0) {
      yield writer.row(headings) + lineBreak;
    }
    const cells: string[] = Array.from({ length: columns.length + added.length }, () => '');
    for await (const batch of batches()) {
      let text = '';
      for (const item of batch) {
        const values = fieldsOf(item);
        cells.fill('');
        for (const field of Object.keys(values)) {
          const index = places.get(field) as number;
          cells[index] = writer.cell(values[field], field, table.decimalCommas.has(index));
        }
        text += writer.row(cells) + lineBreak;
        // Rows of many empty cells are far longer than their items.
        if (text.length < CHUNK_LENGTH) continue;
        yield text;
        text = '';
      }
      yield text;
    }
  }
}
