/** The compressed formats, each with what browsers let pass: bytes after the stream, and a missing checksum. */
import { crc32 } from 'node:zlib';
import { BROTLI, type Decompressor, expand, type Expanded, type Limit, RAW_DEFLATE, stopped, ZLIB } from './expand.js';

export type BodyDecoder = (bytes: Buffer, limit: Limit) => Promise<Expanded>;

/** Each member costs a decompressor, and may be empty. */
const MAX_MEMBERS = 100_000;
const MAX_MEMBERS_INLINE = 16;

/** A gzip or zstd body may be several streams, one after another. */
async function allMembers(
  member: BodyDecoder,
  isMember: (bytes: Buffer) => boolean,
  bytes: Buffer,
  limit: Limit,
): Promise<Expanded> {
  const pieces: Buffer[] = [];
  let size = 0;
  for (let count = limit.mode === 'inline' ? MAX_MEMBERS_INLINE : MAX_MEMBERS; count > 0; count--) {
    const expanded = await member(bytes, { ...limit, bytes: limit.bytes - size });
    size += expanded.size;
    // A short piece would keep its decompressor's whole buffer alive.
    const isOneOfMany = pieces.length > 0 && expanded.pieces.length === 1;
    for (const piece of expanded.pieces) pieces.push(isOneOfMany ? Buffer.from(piece) : piece);
    if (expanded.end !== 'whole' || !isMember(expanded.rest)) return { ...expanded, size, pieces };
    bytes = expanded.rest;
  }
  return stopped('too-large');
}

export function isGzip(bytes: Buffer): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b && (bytes[2] ?? 8) === 8;
}

/** RFC 1952, 2.3. It is past the end if the header is cut short. */
function gzipHeaderSize(bytes: Buffer): number {
  const [hasChecksum, hasExtra, hasName, hasComment] = [2, 4, 8, 16].map((bit) => (bytes[3] & bit) !== 0);
  const pastZero = (at: number): number => bytes.indexOf(0, at) + 1 || bytes.length;
  let size = 10;
  if (hasExtra) size += 2 + (bytes[size] | (bytes[size + 1] << 8));
  if (hasName) size = pastZero(size);
  if (hasComment) size = pastZero(size);
  return hasChecksum ? size + 2 : size;
}

/** Node's own gunzip takes what follows the stream for a broken second member. */
const gzipMember: BodyDecoder = async (bytes, limit) => {
  const expanded = await expand(RAW_DEFLATE, bytes.subarray(gzipHeaderSize(bytes)), limit);
  const { pieces, rest } = expanded;
  const canCheck = rest.length >= 8 && limit.mode !== 'measure';
  if (canCheck && rest.readUInt32LE(0) !== pieces.reduce((sum, piece) => crc32(piece, sum), 0))
    return stopped('corrupt');
  return { ...expanded, rest: rest.subarray(8) };
};

export const gzip: BodyDecoder = (bytes, limit) => allMembers(gzipMember, isGzip, bytes, limit);

export function isZlib(bytes: Buffer): boolean {
  return (bytes[0] & 0x8f) === 8 && ((bytes[0] << 8) | bytes[1]) % 31 === 0;
}

/** "deflate" means a zlib stream, but some servers leave out its wrapper, or its checksum. */
export const deflate: BodyDecoder = async (bytes, limit) => {
  if (!isZlib(bytes)) return expand(RAW_DEFLATE, bytes, limit);
  const expanded = await expand(ZLIB, bytes, limit);
  return expanded.end === 'cut-short' ? expand(RAW_DEFLATE, bytes.subarray(2), limit) : expanded;
};

export const brotli: BodyDecoder = (bytes, limit) => expand(BROTLI, bytes, limit);

function isSkippableFrame(bytes: Buffer): boolean {
  return bytes.length >= 4 && bytes.readUInt32LE(0) >>> 4 === 0x184d2a5;
}

export function isZstd(bytes: Buffer): boolean {
  return isSkippableFrame(bytes) || (bytes.length >= 4 && bytes.readUInt32LE(0) === 0xfd2fb528);
}

/** RFC 8878, 3.1. It is past the end if the frame is cut short, which Node's decompressor doesn't report. */
function zstdFrameSize(bytes: Buffer): number {
  if (bytes.length < 8) return Infinity;
  if (isSkippableFrame(bytes)) return 8 + bytes.readUInt32LE(4);
  const flags = bytes[4];
  const isSingleSegment = (flags & 0x20) !== 0;
  const sizeField = [isSingleSegment ? 1 : 0, 2, 4, 8][flags >> 6];
  let at = 5 + (isSingleSegment ? 0 : 1) + [0, 1, 2, 4][flags & 3] + sizeField;
  while (at + 3 <= bytes.length) {
    const block = bytes.readUIntLE(at, 3);
    const isRun = (block & 6) === 2;
    at += 3 + (isRun ? 1 : block >> 3);
    if ((block & 1) === 1) return at + (flags & 4);
  }
  return Infinity;
}

export function zstdWith(decompressor: Decompressor): BodyDecoder {
  const frame: BodyDecoder = async (bytes, limit) => {
    const size = zstdFrameSize(bytes);
    const expanded = await expand(decompressor, bytes.subarray(0, size), limit);
    if (expanded.end !== 'whole') return expanded;
    return { ...expanded, end: size > bytes.length ? 'cut-short' : 'whole', rest: bytes.subarray(size) };
  };
  return (bytes, limit) => allMembers(frame, isZstd, bytes, limit);
}
