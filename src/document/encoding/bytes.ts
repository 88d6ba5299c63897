import { isUtf8 } from 'node:buffer';
import { codecs } from './codecs.js';

/** The same memory, with Buffer's native searches. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Decodes by the Encoding Standard, which Node's own TextDecoder departs from. A BOM is kept. */
export function decodeAs(name: string, bytes: Uint8Array): string {
  if (name === 'replacement') return bytes.length === 0 ? '' : '\ufffd';
  return new (codecs().TextDecoder)(name, { ignoreBOM: true }).decode(bytes);
}

export function countReplacements(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\ufffd'); at !== -1; at = text.indexOf('\ufffd', at + 1)) count++;
  return count;
}

/** A header has a character for each byte, and those bytes are most often UTF-8. */
export function decodeHeader(value: string): string {
  const bytes = Buffer.from(value, 'latin1');
  return isUtf8(bytes) ? bytes.toString() : value;
}
