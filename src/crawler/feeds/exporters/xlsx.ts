/** An Excel workbook with one sheet: a zip of XML parts. */
import { Readable } from 'node:stream';
import yazl from 'yazl';
import { AppendError, type AppendTarget, type Batches, type Exporter, type FileContent } from './exporter.js';
import type { Warnings } from './warnings.js';
import { measureSheet, SHEET_NAMESPACE, STYLES, writeSheet } from './xlsx-sheet.js';

const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const PACKAGE = 'http://schemas.openxmlformats.org/package/2006';
const RELATIONSHIPS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const SHEET = 'worksheets/sheet1.xml';

function declareType(part: string, type: string): string {
  const contentType = `application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml`;
  return `<Override PartName="/xl/${part}" ContentType="${contentType}"/>`;
}

function relate(...targets: readonly (readonly [type: string, part: string])[]): string {
  const links = targets.map(
    ([type, part], index) => `<Relationship Id="rId${index + 1}" Type="${RELATIONSHIPS}/${type}" Target="${part}"/>`,
  );
  return `<Relationships xmlns="${PACKAGE}/relationships">${links.join('')}</Relationships>`;
}

const FIXED_PARTS: Readonly<Record<string, string>> = {
  '[Content_Types].xml':
    `<Types xmlns="${PACKAGE}/content-types"><Default Extension="xml" ContentType="application/xml"/>` +
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>' +
    `${declareType('workbook.xml', 'sheet.main')}${declareType(SHEET, 'worksheet')}${declareType('styles.xml', 'styles')}</Types>`,
  '_rels/.rels': relate(['officeDocument', 'xl/workbook.xml']),
  'xl/workbook.xml':
    `<workbook xmlns="${SHEET_NAMESPACE}" xmlns:r="${RELATIONSHIPS}"><bookViews><workbookView/></bookViews>` +
    '<sheets><sheet name="items" sheetId="1" r:id="rId1"/></sheets></workbook>',
  'xl/_rels/workbook.xml.rels': relate(['worksheet', SHEET], ['styles', 'styles.xml']),
  'xl/styles.xml': STYLES,
};

/** Reads the items twice: once for the header, and once for the rows. */
export class Xlsx implements Exporter {
  readonly isSealed = true;

  async open(old: FileContent): Promise<AppendTarget> {
    for await (const chunk of old()) {
      if (chunk.length > 0) throw new AppendError("weir doesn't edit a workbook, which may hold your own work.");
    }
    return { records: 0, write: (batches, warnings) => this.write(batches, warnings) };
  }

  private async *write(batches: Batches, warnings: Warnings): AsyncGenerator<Uint8Array> {
    const size = await measureSheet(batches);
    const zip = new yazl.ZipFile();
    const output = zip.outputStream as Readable;
    // With a fixed time, the same items give the same bytes.
    const options = { mtime: new Date(2000, 0), forceDosTimestamp: true };
    for (const [name, xml] of Object.entries(FIXED_PARTS)) zip.addBuffer(Buffer.from(DECLARATION + xml), name, options);
    const sheet = Readable.from(writeSheet(size, batches, warnings), { objectMode: false });
    sheet.unshift(DECLARATION);
    for (const source of [sheet, zip]) source.on('error', (error: Error) => output.destroy(error));
    zip.addReadStream(sheet, `xl/${SHEET}`, options);
    zip.end();
    try {
      yield* output;
    } finally {
      sheet.destroy();
    }
  }
}
