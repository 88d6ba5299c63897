/** Reads the records of WARC 1.0 and 1.1, plain or gzipped, as a stream. */
import { Break, StreamReader } from './byte-reader.js';
import { matchesDigest } from './digest.js';
import { gunzipMembers } from './gzip-members.js';

const LF = 0x0a;
const LONGEST_HEADER = 1024 * 1024;
const VERSION_LINE = /^WARC\/(?:1\.\d|0\.1[78])\s*$/;
const CUT_SHORT = 'the file ends inside the record';

/** What files that are taken for a WARC start with. */
const OTHER_FORMATS: readonly (readonly [start: RegExp, what: string])[] = [
  [/^PK\x03\x04/, 'a zip or WACZ file. Unpack it, and import the WARC files inside'],
  [/^(?:\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)/, 'compressed with zstd. Decompress it first'],
  [/^(?:BZh|\xfd7zXZ)/, 'compressed with bzip2 or xz. Decompress it first'],
  [/^\x1f\x8b/, 'gzipped twice. Run gunzip on it once'],
  [/^filedesc:/, 'an ARC file. Convert it to WARC first'],
  [/^(?:\xff\xfe|\xfe\xff|W\0A\0|\0W\0A)/, 'UTF-16, as if it had been saved as text, which damages a WARC'],
];

export interface RecordLocation {
  /** Counted from 1. */
  readonly record: number;
  /** In the file: of the record, or of the gzip member that it starts in. */
  readonly offset: number;
}

export interface WarcRecord extends RecordLocation {
  /** By lower-case name. Of a repeated field, the first. */
  readonly fields: ReadonlyMap<string, string>;
  /** Or why there is none. */
  readonly block: Buffer | 'too-large' | 'damaged';
}

/** The records before this place were whole. */
export class BrokenArchive extends Error {
  constructor(
    problem: string,
    readonly place: RecordLocation,
    readonly url: string | undefined,
  ) {
    super(problem);
  }
}

/** WARC 1.0's grammar put URIs in angle brackets, and wget follows it. */
export function uriIn(fields: ReadonlyMap<string, string>, name: string): string | undefined {
  return fields.get(name)?.replace(/^<(.*)>$/s, '$1');
}

/** The first line that isn't blank, or nothing at the end. */
async function firstLine(reader: StreamReader): Promise<Buffer | undefined> {
  for (let line; (line = await reader.through(LF, 1024)).length > 0;) if (/[^\s\0]/.test(line.toString())) return line;
  return undefined;
}

function checkVersion(line: Buffer, isFirst: boolean): void {
  const text = line.toString().trimStart();
  if (line.at(-1) !== LF && /^W(?:A(?:R(?:C(?:\/[\d.\r]*)?)?)?)?$/.test(text)) throw new Break(CUT_SHORT);
  if (VERSION_LINE.test(text)) return;
  if (/^WARC\/\d+\.\d+\s*$/.test(text)) throw new Break(`weir reads WARC 1.0 and 1.1, and this is ${text.trim()}`);
  if (!isFirst) throw new Break('no record starts there');
  const other = OTHER_FORMATS.find(([start]) => start.test(line.toString('latin1')));
  throw new Break(other === undefined ? "it is not a WARC file: it doesn't start with WARC/1.x" : `it is ${other[1]}`);
}

async function readFields(reader: StreamReader, fields: Map<string, string>): Promise<void> {
  let open: string | undefined;
  for (let left = LONGEST_HEADER; ;) {
    const bytes = await reader.through(LF, left);
    left -= bytes.length;
    if (bytes.at(-1) !== LF) throw new Break(left === 0 ? "the record's header has no end" : CUT_SHORT);
    const line = bytes.toString();
    if (/^\r?\n/.test(line)) return;
    if (/^[ \t]/.test(line)) {
      if (open !== undefined) fields.set(open, `${fields.get(open)} ${line.trim()}`.trim());
      continue;
    }
    const colon = line.indexOf(':');
    const name = line.slice(0, Math.max(colon, 0)).trim().toLowerCase();
    open = name === '' || fields.has(name) ? undefined : name;
    if (open !== undefined) fields.set(open, line.slice(colon + 1).trim());
  }
}

async function readBlock(
  reader: StreamReader,
  fields: Map<string, string>,
  most: number,
): Promise<WarcRecord['block']> {
  const written = fields.get('content-length') ?? '';
  if (!/^\d{1,15}$/.test(written)) throw new Break('the record has no valid Content-Length');
  const length = Number(written);
  const block = length > most ? undefined : await reader.take(length);
  if ((block?.length ?? (await reader.skip(length))) < length) throw new Break(CUT_SHORT);
  if (block === undefined) return 'too-large';
  const isSound = matchesDigest(block, fields.get('warc-block-digest'));
  if (isSound === true) return block;
  // With no digest to vouch for it, only the blank line after it shows that the length was right.
  const after = (await reader.peek(4)).toString('latin1');
  if (!'\r\n\r\n'.startsWith(after) && !/^(?:\n\n|(?:\r?\n)?WA|\n$)/.test(after))
    throw new Break("the record doesn't end where its Content-Length says. Were the file's line endings changed?");
  return isSound === false ? 'damaged' : block;
}

/** A block of more than `most` bytes is passed over. Throws a `BrokenArchive` where it can't go on. */
export async function* readWarc(source: AsyncIterable<Buffer>, most: number): AsyncGenerator<WarcRecord> {
  const file = new StreamReader(source);
  try {
    let memberOffset = 0;
    const isGzipped = (await file.peek(2)).equals(Buffer.of(0x1f, 0x8b));
    const reader = isGzipped ? new StreamReader(gunzipMembers(file, (offset) => (memberOffset = offset))) : file;
    for (let record = 1; ; record++) {
      const fields = new Map<string, string>();
      let offset: number | undefined;
      let block: WarcRecord['block'];
      try {
        const line = await firstLine(reader);
        if (line === undefined && record === 1) throw new Break('it is empty');
        if (line === undefined) return;
        offset = isGzipped ? memberOffset : file.offset - line.length;
        checkVersion(line, record === 1);
        await readFields(reader, fields);
        block = await readBlock(reader, fields, most);
      } catch (error) {
        if (!(error instanceof Break)) throw error;
        throw new BrokenArchive(
          error.message,
          { record, offset: offset ?? memberOffset },
          uriIn(fields, 'warc-target-uri'),
        );
      }
      yield { record, offset, fields, block };
    }
  } finally {
    await file.close();
  }
}
