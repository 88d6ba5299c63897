/** The one reader of local text files. Nothing is guessed: a byte order mark decides, or else the caller does. */
import { codecs } from './codecs.js';
import { bomOf } from './document.js';
import { isUtf16 } from './labels.js';

export const BOM = '\ufeff';

/** Only to refuse them by name: gzip, Excel's workbooks, Parquet, PDF, UTF-32, and UTF-16 with no byte order mark. */
const NOT_TEXT = /^(?:\x1f\x8b|PK\x03\x04|\xd0\xcf\x11\xe0|PAR1\x15|%PDF-|\xff\xfe\0\0|\0\0\xfe\xff|\0?(?:[^\0]\0){2})/;
const HEAD_BYTES = 16;

/** Its message completes "Can't read FILE: ...". */
export class NotText extends Error {}
/** The file may be text in another encoding. */
export class Undecodable extends NotText {}

/** Only one of `bytes` and `texts` can be read, and only once. Both include the byte order mark. */
export interface TextFile {
  readonly encoding: string;
  readonly hasBom: boolean;
  readonly bytes: AsyncIterable<Buffer>;
  readonly texts: AsyncIterable<string>;
}

async function* decodeChunks(chunks: AsyncIterable<Buffer>, encoding: string): AsyncGenerator<string> {
  // Every output file is read through here, and the codecs take longer to load than a small run takes.
  const decoder = new (encoding === 'utf-8' ? TextDecoder : codecs().TextDecoder)(encoding, {
    fatal: true,
    ignoreBOM: true,
  });
  const decode = (chunk?: Buffer): string => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw new Undecodable(`it is not valid ${encoding.toUpperCase()}.`);
    }
  };
  for await (const chunk of chunks) yield decode(chunk);
  yield decode();
}

export async function openText(chunks: AsyncIterable<Buffer> | Iterable<Buffer>, named = 'utf-8'): Promise<TextFile> {
  const rest = (async function* () {
    yield* chunks;
  })();
  let head = Buffer.alloc(0);
  for (let next; head.length < HEAD_BYTES && !(next = await rest.next()).done;)
    head = Buffer.concat([head, next.value]);
  const marked = bomOf(head);
  const encoding = marked ?? named;
  if (!isUtf16(named) && NOT_TEXT.test(head.toString('latin1', 0, HEAD_BYTES))) {
    await rest.return();
    throw new NotText(
      'it is not text. It may be an Excel workbook, compressed with gzip, in UTF-32, or in UTF-16 with no BOM.',
    );
  }
  const bytes = (async function* () {
    try {
      yield head;
      yield* rest;
    } finally {
      await rest.return();
    }
  })();
  return { encoding, hasBom: marked !== null, bytes, texts: decodeChunks(bytes, encoding) };
}

/** A file that was read as UTF-16 is written so, and any other in UTF-8. */
export function encodeText(text: string, encoding: string): Buffer {
  if (!isUtf16(encoding)) return Buffer.from(text);
  const bytes = Buffer.from(text, 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}
