import { randomUUID } from 'node:crypto';
import { labelledDigest } from './digest.js';

const END_OF_RECORD = Buffer.from('\r\n\r\n');

export function newRecordId(): string {
  return `<urn:uuid:${randomUUID()}>`;
}

/** One record of WARC 1.1. Its length and its block's digest are added to `fields`, and those with no value left out. */
export function warcRecord(
  fields: Readonly<Record<string, string | undefined>>,
  ...block: readonly Uint8Array[]
): Buffer {
  const length = block.reduce((sum, piece) => sum + piece.length, 0);
  const all = { ...fields, 'WARC-Block-Digest': labelledDigest(...block), 'Content-Length': String(length) };
  const lines = Object.entries<string | undefined>(all).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}: ${value.replaceAll(/[\r\n]/g, ' ')}\r\n`,
  );
  return Buffer.concat([Buffer.from(`WARC/1.1\r\n${lines.join('')}\r\n`), ...block, END_OF_RECORD]);
}
