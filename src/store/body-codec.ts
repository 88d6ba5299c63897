import { hash } from 'node:crypto';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';

/** The first byte of a stored body. */
const enum Codec {
  None,
  Brotli,
}

const LEAST_WINDOW_BITS = 16;
const MOST_WINDOW_BITS = 22;

export interface PackedBody {
  /** Of the body as it came. */
  readonly hash: string;
  readonly bytes: Uint8Array;
}

export function hashOfBody(body: Uint8Array): string {
  return hash('sha256', body, 'base64url');
}

export function packBody(body: Uint8Array): PackedBody {
  // A window no larger than the body needs is a quarter quicker on an ordinary page.
  const windowBits = Math.min(Math.max(32 - Math.clz32(body.length), LEAST_WINDOW_BITS), MOST_WINDOW_BITS);
  const params = { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_LGWIN]: windowBits };
  const compressed = brotliCompressSync(body, { params });
  const [codec, content] = compressed.length < body.length ? [Codec.Brotli, compressed] : [Codec.None, body];
  // Not from Node's pool of buffers, so that it can be handed to another thread.
  const bytes = new Uint8Array(1 + content.length);
  bytes[0] = codec;
  bytes.set(content, 1);
  return { hash: hashOfBody(body), bytes };
}

export function unpackBody(packed: Uint8Array): Uint8Array {
  return packed[0] === Codec.Brotli ? brotliDecompressSync(packed.subarray(1)) : packed.subarray(1);
}
