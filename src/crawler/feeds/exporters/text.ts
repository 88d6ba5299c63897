import { codecs } from '../../../document/encoding/codecs.js';
import { type FileContent, AppendError } from './exporter.js';

export const BOM = '\ufeff';

const SIGNATURES: readonly (readonly [start: string, kind: string])[] = [
  ['\x1f\x8b', 'compressed with gzip, though its name has no .gz'],
  ['PK\x03\x04', 'a zip archive or an Excel workbook'],
  ['\xd0\xcf\x11\xe0', 'an Excel workbook'],
  ['PAR1\x15', 'a Parquet file'],
  ['\xff\xfe\0\0', 'in UTF-32'],
  ['\0\0\xfe\xff', 'in UTF-32'],
];

export class Undecodable extends AppendError {}

/** The encoding that the first bytes show, and whether they are a byte order mark. Refuses what isn't text. */
export async function sniffEncoding(content: FileContent): Promise<{ encoding: string; hasBom: boolean }> {
  let start = '';
  for await (const chunk of content()) {
    start += chunk.toString('latin1', 0, 256);
    if (start.length >= 256) break;
  }
  const signature = SIGNATURES.find(([bytes]) => start.startsWith(bytes));
  if (signature !== undefined) throw new AppendError(`it is ${signature[1]}.`);
  if (start.startsWith('\xff\xfe')) return { encoding: 'utf-16le', hasBom: true };
  if (start.startsWith('\xfe\xff')) return { encoding: 'utf-16be', hasBom: true };
  if (/^(?:[^\0]\0){2}/.test(start)) return { encoding: 'utf-16le', hasBom: false };
  if (/^(?:\0[^\0]){2}/.test(start)) return { encoding: 'utf-16be', hasBom: false };
  return { encoding: 'utf-8', hasBom: start.startsWith('\xef\xbb\xbf') };
}

/** Keeps a byte order mark, so that lengths add up to the content's. */
export async function* decoded(content: FileContent, encoding: string): AsyncGenerator<string> {
  const decoder = new (codecs().TextDecoder)(encoding, { fatal: true, ignoreBOM: true });
  const decode = (chunk?: Buffer): string => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw new Undecodable(`it is not valid ${encoding.toUpperCase()}.`);
    }
  };
  for await (const chunk of content()) yield decode(chunk);
  yield decode();
}

export async function* utf8Only(content: FileContent): AsyncGenerator<string> {
  const { encoding } = await sniffEncoding(content);
  if (encoding !== 'utf-8') throw new AppendError('it is in UTF-16. Save it as UTF-8.');
  yield* decoded(content, encoding);
}

export function isBlank(text: string): boolean {
  return !/[^\t\n\r \ufeff]/.test(text);
}
