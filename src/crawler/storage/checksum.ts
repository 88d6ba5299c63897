/** Each value of the page cache, and each file of the code cache, ends in a checksum. It covers the key too, so a value under the wrong key is found out. */
import { crc32 } from 'node:zlib';

const CHECKSUM_BYTES = 4;

export function addChecksum(key: string, content: Uint8Array): Buffer {
  const value = Buffer.allocUnsafe(content.length + CHECKSUM_BYTES);
  value.set(content);
  value.writeUInt32BE(crc32(content, crc32(key)), content.length);
  return value;
}

/** Gives nothing for a value that is absent or damaged. */
export function stripChecksum(key: string, value: Buffer | undefined): Buffer | undefined {
  if (value === undefined || value.length <= CHECKSUM_BYTES) return undefined;
  const content = value.subarray(0, -CHECKSUM_BYTES);
  return crc32(content, crc32(key)) === value.readUInt32BE(content.length) ? content : undefined;
}
