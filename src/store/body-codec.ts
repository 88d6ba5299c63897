import { hash } from 'node:crypto';
import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';

/** The first byte of a stored body. */
const enum Codec {
  None,
  Deflate,
}

export interface PackedBody {
  /** Of the body as it came. */
  readonly hash: string;
  readonly bytes: Uint8Array;
}

export function hashOfBody(body: Uint8Array): string {
  return hash('sha256', body, 'base64url');
}

export function packBody(body: Uint8Array): PackedBody {
  // Brotli at the same speed is a little smaller, and takes twice as long to unpack, which a reparse waits for.
  const compressed = deflateRawSync(body, { level: 1 });
  const [codec, content] = compressed.length < body.length ? [Codec.Deflate, compressed] : [Codec.None, body];
  // Not from Node's pool of buffers, so that it can be handed to another thread.
  const bytes = new Uint8Array(1 + content.length);
  bytes[0] = codec;
  bytes.set(content, 1);
  return { hash: hashOfBody(body), bytes };
}

/** Knowing the body's length, it fills one buffer and joins none. */
export function unpackBody(packed: Uint8Array, length: number): Uint8Array {
  const content = packed.subarray(1);
  if (packed[0] === Codec.None) return content;
  return inflateRawSync(content, { chunkSize: Math.max(length + 1, constants.Z_MIN_CHUNK) });
}
