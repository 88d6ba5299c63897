/** Repairs a file as it streams by. What needs no repair comes out byte for byte, even where it isn't valid text. */
import { isUtf8 } from 'node:buffer';
import { guessEncoding } from '../../document/encoding/guess.js';
import { fixText } from '../../document/encoding/repair/fix-text.js';
import { BOM, encodeText, openText } from '../../document/encoding/text-file.js';
import { type LineFormat, formatOfText, type Repairer, repairLine } from './lines.js';

export interface RepairOptions {
  /** Found from the text when it is left out. */
  readonly format?: LineFormat;
  /** The WHATWG name of a legacy encoding to convert the file from. */
  readonly encoding?: string;
  readonly onRepair: (line: number, before: string, after: string) => void;
}

const SAMPLE_BYTES = 8192;
const LINE = /([^\r\n]*)(\r\n?|\n|$)/g;
const MAY_NEED_REPAIR = /[^\0-\x7f]|\\u/;

export class FileRepair {
  lines = 0;
  repairedLines = 0;
  repairedValues = 0;
  /** Lines that were copied unread, for not being UTF-8. */
  readonly unread = { lines: 0, first: 0, sample: '' };
  private format: LineFormat | undefined;

  constructor(private readonly options: RepairOptions) {
    this.format = options.format;
  }

  /** What the unread lines seem to be in. */
  get likelyEncoding(): string {
    return guessEncoding(Buffer.from(this.unread.sample, 'latin1'))?.name ?? 'windows-1252';
  }

  async *run(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    const { encoding, hasBom, bytes, texts } = await openText(input, this.options.encoding);
    // A file is converted only if its encoding was named.
    const target = this.options.encoding === undefined ? encoding : 'utf-8';
    const write = (lines: Buffer): Buffer => (target === 'utf-8' ? lines : encodeText(lines.toString(), target));
    // Without it, a spreadsheet would read the converted file in the old encoding.
    if (hasBom || (target !== encoding && this.format === 'csv')) yield encodeText(BOM, target);
    let skipped = hasBom ? Buffer.byteLength(BOM) : 0;
    let unfinished = '';
    // Lines are cut as UTF-8 with a character for each byte, so that one which isn't valid loses nothing.
    for await (const chunk of encoding === 'utf-8' ? bytes : texts) {
      const raw = Buffer.from(chunk).toString('latin1', skipped);
      skipped = 0;
      // A carriage return at the very end may be half of a CRLF.
      const cut = Math.max(raw.lastIndexOf('\n'), raw.slice(0, -1).lastIndexOf('\r')) + 1;
      if (cut > 0) yield write(this.repairLines(unfinished + raw.slice(0, cut)));
      unfinished = cut > 0 ? raw.slice(cut) : unfinished + raw;
    }
    yield write(this.repairLines(unfinished));
  }

  private repairLines(raw: string): Buffer {
    if (/\S/.test(raw)) this.format ??= formatOfText(raw);
    const repaired = raw.replaceAll(LINE, (whole: string, line: string, end: string) => {
      if (whole !== '') this.lines++;
      return MAY_NEED_REPAIR.test(line) ? this.repairRawLine(line) + end : whole;
    });
    return Buffer.from(repaired, 'latin1');
  }

  private repairRawLine(raw: string): string {
    const bytes = Buffer.from(raw, 'latin1');
    if (!isUtf8(bytes)) {
      if (this.unread.lines++ === 0) this.unread.first = this.lines;
      if (this.unread.sample.length < SAMPLE_BYTES) this.unread.sample += `${raw}\n`;
      return raw;
    }
    const line = bytes.toString();
    const repaired = repairLine(line, this.format ?? 'text', this.repairValue);
    if (repaired === line) return raw;
    this.repairedLines++;
    return Buffer.from(repaired).toString('latin1');
  }

  private readonly repairValue: Repairer = (value, isAllowed) => {
    const repaired = fixText(value);
    if (repaired === value || isAllowed?.(repaired) === false) return value;
    this.repairedValues++;
    this.options.onRepair(this.lines, value, repaired);
    return repaired;
  };
}
