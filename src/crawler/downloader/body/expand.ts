/** Runs one of Node's decompressors under a limit, and tells how its stream ended. */
import type { Transform } from 'node:stream';
import zlib from 'node:zlib';
import { codeOf } from '../../../util/errors.js';

export interface Expanded {
  readonly end: 'whole' | 'cut-short' | 'corrupt' | 'too-large';
  /** As far as it got. */
  readonly size: number;
  /** None if it was only measured. */
  readonly pieces: readonly Buffer[];
  /** What follows a whole stream. */
  readonly rest: Buffer;
}

export interface Limit {
  readonly bytes: number;
  /** `inline` is on this thread, which for an ordinary page is cheaper than the trip to another. */
  readonly mode: 'inline' | 'keep' | 'measure';
}

export interface Decompressor {
  readonly inline: (bytes: Buffer, options: zlib.ZlibOptions) => unknown;
  readonly stream: (options: zlib.ZlibOptions) => Transform & zlib.Zlib;
}

export const RAW_DEFLATE: Decompressor = { inline: zlib.inflateRawSync, stream: zlib.createInflateRaw };
export const ZLIB: Decompressor = { inline: zlib.inflateSync, stream: zlib.createInflate };
export const BROTLI: Decompressor = { inline: zlib.brotliDecompressSync, stream: zlib.createBrotliDecompress };

const newer: typeof zlib & {
  zstdDecompressSync?: Decompressor['inline'];
  createZstdDecompress?: Decompressor['stream'];
} = zlib;
/** Node has it from 22.15 on. */
export const ZSTD: Decompressor | undefined = newer.zstdDecompressSync &&
  newer.createZstdDecompress && { inline: newer.zstdDecompressSync, stream: newer.createZstdDecompress };

const NOTHING = Buffer.alloc(0);

export function stopped(end: Expanded['end'], bytes: Buffer = NOTHING): Expanded {
  return { end, size: bytes.length, pieces: [bytes], rest: NOTHING };
}

function classifyError(error: unknown): Expanded['end'] {
  const code = codeOf(error);
  return code === 'ERR_BUFFER_TOO_LARGE' ? 'too-large' : code === 'Z_BUF_ERROR' ? 'cut-short' : 'corrupt';
}

function expandInline(decompressor: Decompressor, bytes: Buffer, limit: number): Expanded {
  try {
    const options = { info: true, maxOutputLength: Math.max(limit, 1), chunkSize: 64 * 1024 };
    const { buffer, engine } = decompressor.inline(bytes, options) as { buffer: Buffer; engine: zlib.Zlib };
    if (buffer.length > limit) return stopped('too-large');
    return { ...stopped('whole', buffer), rest: bytes.subarray(engine.bytesWritten) };
  } catch (error) {
    return stopped(classifyError(error));
  }
}

function expandOffThread(decompressor: Decompressor, bytes: Buffer, limit: Limit): Promise<Expanded> {
  return new Promise((resolve) => {
    const stream = decompressor.stream({ chunkSize: 256 * 1024 });
    const pieces: Buffer[] = [];
    let size = 0;
    const finish = (end: Expanded['end']): void => {
      resolve({ end, size, pieces, rest: end === 'whole' ? bytes.subarray(stream.bytesWritten) : NOTHING });
      stream.destroy();
    };
    stream.on('data', (piece: Buffer) => {
      if (limit.mode === 'keep') pieces.push(piece);
      size += piece.length;
      if (size > limit.bytes) finish('too-large');
    });
    stream.on('end', () => finish('whole'));
    stream.on('error', (error) => finish(classifyError(error)));
    stream.end(bytes);
  });
}

/** Inline, a stream that is not whole gives no bytes at all. */
export async function expand(decompressor: Decompressor, bytes: Buffer, limit: Limit): Promise<Expanded> {
  return limit.mode === 'inline'
    ? expandInline(decompressor, bytes, limit.bytes)
    : expandOffThread(decompressor, bytes, limit);
}
