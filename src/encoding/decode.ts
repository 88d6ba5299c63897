import { isUtf8 } from 'node:buffer';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { UsageError } from '../model/errors.js';
import { charsetOf, encodingOfLabel } from './labels.js';
import { prescan } from './prescan.js';
import type { DecodeOptions, EncodingReport } from './report.js';

export type { DecodeOptions, EncodingReport };

export interface Decoded {
  /** Valid UTF-8 without a BOM: the bytes as they came, when they are that already. */
  readonly utf8: Uint8Array;
  /** The WHATWG name, in lower case. It costs nothing, unlike the report. */
  readonly name: string;
  readonly encoding: EncodingReport;
}

export const ALREADY_DECODED: EncodingReport = {
  name: 'utf-8',
  source: 'string',
  declared: { bom: null, header: null, meta: null, xml: null },
  replacements: 0,
  mojibake: 0,
  likely: null,
  doubtful: false,
};

/** For a page that was given as text. */
export function alreadyDecoded(utf8: Uint8Array): Decoded {
  return { utf8, name: 'utf-8', encoding: ALREADY_DECODED };
}

function resolve(
  bytes: Uint8Array,
  options: DecodeOptions,
  isValidUtf8: boolean,
): Pick<EncodingReport, 'name' | 'source' | 'declared'> {
  const declared = {
    bom: getBOMEncoding(bytes),
    header: encodingOfLabel(charsetOf(options.contentType)),
    meta: prescan(bytes),
    xml: null,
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
  const encoding = { ...ALREADY_DECODED, ...resolve(bytes, options, isValidUtf8) };
  const { name } = encoding;
  if (encoding.name === 'utf-8' && isValidUtf8)
    return { utf8: encoding.declared.bom === 'utf-8' ? bytes.subarray(3) : bytes, name, encoding };
  const text = encoding.name === 'replacement' ? '\ufffd' : new TextDecoder(encoding.name).decode(bytes);
  return { utf8: Buffer.from(text), name, encoding };
}

/** Reads bytes as a browser would read a page. */
export function decode(bytes: Uint8Array, contentType?: string | null): { text: string; encoding: EncodingReport } {
  const { utf8, encoding } = toUtf8(bytes, { contentType });
  return { text: Buffer.from(utf8.buffer, utf8.byteOffset, utf8.length).toString(), encoding };
}
