import { isUtf8 } from 'node:buffer';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { UsageError } from '../model/errors.js';
import { charsetOf, encodingOfLabel } from './labels.js';
import { prescan } from './prescan.js';

export interface EncodingReport {
  /** The WHATWG name, in lower case. */
  readonly name: string;
  readonly source: 'override' | 'bom' | 'header' | 'meta' | 'utf-8' | 'default' | 'string';
  /** What each source declared. */
  readonly declared: Readonly<Record<'bom' | 'header' | 'meta', string | null>>;
}

export interface DecodeOptions {
  readonly contentType?: string | null;
  /** An encoding that outranks every declaration. */
  readonly encoding?: string;
}

export interface Decoded {
  /** Valid UTF-8 without a BOM: the bytes as they came, when they are that already. */
  readonly utf8: Uint8Array;
  readonly encoding: EncodingReport;
}

export const ALREADY_DECODED: EncodingReport = {
  name: 'utf-8',
  source: 'string',
  declared: { bom: null, header: null, meta: null },
};

function resolve(bytes: Uint8Array, options: DecodeOptions, isValidUtf8: boolean): EncodingReport {
  const declared = {
    bom: getBOMEncoding(bytes),
    header: encodingOfLabel(charsetOf(options.contentType)),
    meta: prescan(bytes),
  };
  if (options.encoding !== undefined) {
    const name = encodingOfLabel(options.encoding);
    if (name === null) throw new UsageError(`"${options.encoding}" is not the name of an encoding.`);
    return { name, source: 'override', declared };
  }
  for (const source of ['bom', 'header', 'meta'] as const) {
    const name = declared[source];
    if (name !== null) return { name, source, declared };
  }
  return isValidUtf8
    ? { name: 'utf-8', source: 'utf-8', declared }
    : { name: 'windows-1252', source: 'default', declared };
}

export function toUtf8(bytes: Uint8Array, options: DecodeOptions): Decoded {
  const isValidUtf8 = isUtf8(bytes);
  const encoding = resolve(bytes, options, isValidUtf8);
  if (encoding.name === 'utf-8' && isValidUtf8)
    return { utf8: encoding.declared.bom === 'utf-8' ? bytes.subarray(3) : bytes, encoding };
  const text = encoding.name === 'replacement' ? '\ufffd' : new TextDecoder(encoding.name).decode(bytes);
  return { utf8: Buffer.from(text), encoding };
}

/** Reads bytes as a browser would read a page. */
export function decode(bytes: Uint8Array, contentType?: string | null): { text: string; encoding: EncodingReport } {
  const { utf8, encoding } = toUtf8(bytes, { contentType });
  return { text: Buffer.from(utf8.buffer, utf8.byteOffset, utf8.length).toString(), encoding };
}
