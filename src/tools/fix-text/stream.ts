/** Repairs a file as it streams by. What needs no repair comes out byte for byte, even where it isn't valid text. */
import { isUtf8 } from 'node:buffer';
import { codecs } from '../../document/encoding/codecs.js';
import { Document } from '../../document/encoding/document.js';
import { guessEncoding } from '../../document/encoding/guess.js';
import { isUtf16 } from '../../document/encoding/labels.js';
import { fixText } from '../../document/encoding/repair/fix-text.js';
import { utf16Of } from '../../document/encoding/signs.js';
import { UsageError } from '../../util/errors.js';
import { type LineFormat, formatOfText, type Repairer, repairLine } from './lines.js';

export interface RepairOptions {
  /** Found from the text when it is left out. */
  readonly format?: LineFormat;
  /** The WHATWG name of a legacy encoding to convert the file from. */
  readonly encoding?: string;
  readonly onRepair: (line: number, before: string, after: string) => void;
}

/** Carries bytes as a string with no loss, so that they can be cut into lines before they are read. */
interface Carrier {
  readonly unitBytes: number;
  pack(bytes: Buffer): string;
  unpack(units: string): Buffer;
  /** `null` for units that aren't text. */
  read(units: string): string | null;
  write(text: string): string;
}

const UTF8: Carrier = {
  unitBytes: 1,
  pack: (bytes) => bytes.toString('latin1'),
  unpack: (units) => Buffer.from(units, 'latin1'),
  read(units) {
    const bytes = Buffer.from(units, 'latin1');
    return isUtf8(bytes) ? bytes.toString() : null;
  },
  write: (text) => Buffer.from(text).toString('latin1'),
};

function utf16Carrier(name: string): Carrier {
  const inOrder = (bytes: Buffer): Buffer => (name === 'utf-16be' ? Buffer.from(bytes).swap16() : bytes);
  return {
    unitBytes: 2,
    pack: (bytes) => inOrder(bytes).toString('utf16le'),
    unpack: (units) => inOrder(Buffer.from(units, 'utf16le')),
    read: (units) => units,
    write: (text) => text,
  };
}

const HEAD_BYTES = 64;
const SAMPLE_UNITS = 8192;
const LINE = /([^\r\n]*)(\r\n?|\n|$)/g;
const MAY_NEED_REPAIR = /[^\0-\x7f]|\\u/;
/** Zip (as in .xlsx), the older Office files, Parquet and PDF, and the BOM of UTF-32. */
const BINARY_SIGNATURE = /^(?:PK\x03\x04|\xd0\xcf\x11\xe0|PAR1[^ -~]|%PDF-|\xff\xfe\0\0|\0\0\xfe\xff)/;

/** The first chunk holds enough to tell the file's encoding. */
async function* withLongHead(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let head: Buffer | null = Buffer.alloc(0);
  for await (const chunk of chunks) {
    if (head === null) yield chunk;
    else if ((head = Buffer.concat([head, chunk])).length >= HEAD_BYTES) {
      yield head;
      head = null;
    }
  }
  if (head !== null) yield head;
}

async function* converted(chunks: AsyncIterable<Buffer>, encoding: string): AsyncGenerator<Buffer> {
  const decoder = new (codecs().TextDecoder)(encoding, { fatal: true });
  const decode = (chunk?: Buffer): Buffer => {
    try {
      return Buffer.from(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch {
      throw new UsageError(`The input holds bytes that are not ${encoding}. Name another encoding, or none.`);
    }
  };
  for await (const chunk of chunks) yield decode(chunk);
  yield decode();
}

export class FileRepair {
  lines = 0;
  repairedLines = 0;
  repairedValues = 0;
  /** Lines that were copied unread, for not being UTF-8. */
  readonly unread = { lines: 0, first: 0, sample: '' };
  private carrier = UTF8;
  private format: LineFormat | undefined;

  constructor(private readonly options: RepairOptions) {
    this.format = options.format;
  }

  /** What the unread lines seem to be in. */
  get likelyEncoding(): string {
    return guessEncoding(UTF8.unpack(this.unread.sample))?.name ?? 'windows-1252';
  }

  async *run(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    const { encoding } = this.options;
    // Without it, a spreadsheet would read the converted file in the old encoding.
    if (encoding !== undefined && this.format === 'csv') yield Buffer.from('\ufeff');
    let isFirst = true;
    let oddByte: Buffer = Buffer.alloc(0);
    let unfinished = '';
    for await (let chunk of withLongHead(encoding === undefined ? input : converted(input, encoding))) {
      if (isFirst) {
        const bom = this.begin(chunk);
        yield bom;
        chunk = chunk.subarray(bom.length);
        isFirst = false;
      }
      if (oddByte.length > 0) chunk = Buffer.concat([oddByte, chunk]);
      const whole = chunk.length - (chunk.length % this.carrier.unitBytes);
      oddByte = chunk.subarray(whole);
      const units = this.carrier.pack(chunk.subarray(0, whole));
      // A carriage return at the very end may be half of a CRLF.
      const cut = Math.max(units.lastIndexOf('\n'), units.slice(0, -1).lastIndexOf('\r')) + 1;
      if (cut > 0) yield this.repairLines(unfinished + units.slice(0, cut));
      unfinished = cut > 0 ? units.slice(cut) : unfinished + units;
    }
    yield Buffer.concat([this.repairLines(unfinished), oddByte]);
  }

  /** Chooses the carrier, and gives the BOM. */
  private begin(head: Buffer): Buffer {
    const { bom, content } = new Document(head, null);
    const name = bom ?? utf16Of(head) ?? 'utf-8';
    if (BINARY_SIGNATURE.test(head.toString('latin1', 0, 8)))
      throw new UsageError('The input is not text in UTF-8 or UTF-16. Save it as CSV, JSON Lines or plain text.');
    if (isUtf16(name)) this.carrier = utf16Carrier(name);
    return head.subarray(0, head.length - content.length);
  }

  private repairLines(units: string): Buffer {
    if (/\S/.test(units)) this.format ??= formatOfText(units);
    const repaired = units.replaceAll(LINE, (whole: string, line: string, end: string) => {
      if (whole !== '') this.lines++;
      return MAY_NEED_REPAIR.test(line) ? this.repairUnits(line) + end : whole;
    });
    return this.carrier.unpack(repaired);
  }

  private repairUnits(units: string): string {
    const line = this.carrier.read(units);
    if (line === null) {
      if (this.unread.lines++ === 0) this.unread.first = this.lines;
      if (this.unread.sample.length < SAMPLE_UNITS) this.unread.sample += `${units}\n`;
      return units;
    }
    const repaired = repairLine(line, this.format ?? 'text', this.repairValue);
    if (repaired === line) return units;
    this.repairedLines++;
    return this.carrier.write(repaired);
  }

  private readonly repairValue: Repairer = (value, isAllowed) => {
    const repaired = fixText(value);
    if (repaired === value || isAllowed?.(repaired) === false) return value;
    this.repairedValues++;
    this.options.onRepair(this.lines, value, repaired);
    return repaired;
  };
}
