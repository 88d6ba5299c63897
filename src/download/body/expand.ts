/** Runs one of Node's decompressors under a limit, and tells how its stream ended. */
import type { Transform } from 'node:stream';
import zlib from 'node:zlib';
import { codeOf } from '../faults.js';

export interface Expanded {
  readonly end: 'whole' | 'cut-short' | 'corrupt' | 'too-large';
  /** As far as it got. They are joined only if they are wanted, which those of a bomb are not. */
  readonly pieces: readonly Buffer[];
  /** What follows a whole stream. */
  readonly rest: Buffer;
}

export interface Limit {
  readonly bytes: number;
  /** Expand on this thread. For an ordinary page that is cheaper than the trip to another. */
  readonly inline: boolean;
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

export function stopped(end: Expanded['end'], pieces: readonly Buffer[] = []): Expanded {
  return { end, pieces, rest: NOTHING };
}

export function sizeOf(pieces: readonly Buffer[]): number {
  return pieces.reduce((size, piece) => size + piece.length, 0);
}

function endOf(error: unknown): Expanded['end'] {
  const code = codeOf(error);
  return code === 'ERR_BUFFER_TOO_LARGE' ? 'too-large' : code === 'Z_BUF_ERROR' ? 'cut-short' : 'corrupt';
}

function expandInline(decompressor: Decompressor, bytes: Buffer, limit: number): Expanded {
  try {
    const options = { info: true, maxOutputLength: Math.max(limit, 1), chunkSize: 64 * 1024 };
    const { buffer, engine } = decompressor.inline(bytes, options) as { buffer: Buffer; engine: zlib.Zlib };
    if (buffer.length > limit) return stopped('too-large');
    return { end: 'whole', pieces: [buffer], rest: bytes.subarray(engine.bytesWritten) };
  } catch (error) {
    return stopped(endOf(error));
  }
}

function expandOffThread(decompressor: Decompressor, bytes: Buffer, limit: number): Promise<Expanded> {
  return new Promise((resolve) => {
    const stream = decompressor.stream({ chunkSize: 256 * 1024 });
    const pieces: Buffer[] = [];
    let size = 0;
    const finish = (expanded: Expanded): void => {
      resolve(expanded);
      stream.destroy();
    };
    stream.on('data', (piece: Buffer) => {
      pieces.push(piece);
      size += piece.length;
      if (size > limit) finish(stopped('too-large', pieces));
    });
    stream.on('end', () => finish({ end: 'whole', pieces, rest: bytes.subarray(stream.bytesWritten) }));
    stream.on('error', (error) => finish(stopped(endOf(error), pieces)));
    stream.end(bytes);
  });
}

/** Only off the thread does a stream that is not whole give any pieces. */
export async function expand(decompressor: Decompressor, bytes: Buffer, limit: Limit): Promise<Expanded> {
  return (limit.inline ? expandInline : expandOffThread)(decompressor, bytes, limit.bytes);
}
