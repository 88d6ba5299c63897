import { hash, subtle } from 'node:crypto';
import { compress, compressSync, uncompressSync } from 'snappy';

/** The first byte of a stored body. */
const enum Codec {
  None,
  Snappy,
}

/** V8 then knows of the memory, and frees it with no turn of the event loop. */
const IN_NODE_MEMORY = { copyOutputData: true };
/** A smaller body takes longer to hand to another thread than to pack. */
const LEAST_BYTES_FOR_THREAD = 16 * 1024;

export interface PackedBody {
  /** Of the body as it came. */
  readonly hash: string;
  readonly bytes: Uint8Array;
}

export function hashOfBody(body: Uint8Array): string {
  return hash('sha256', body, 'base64url');
}

// Deflate is a quarter smaller at its fastest, but takes four times as long to pack, and twice as long to unpack.
function withCodec(body: Uint8Array, compressed: Uint8Array): Uint8Array {
  const [codec, content] = compressed.length < body.length ? [Codec.Snappy, compressed] : [Codec.None, body];
  return Buffer.concat([Uint8Array.of(codec), content]);
}

export function packBody(body: Uint8Array): PackedBody {
  return { hash: hashOfBody(body), bytes: withCodec(body, compressSync(body, IN_NODE_MEMORY)) };
}

/** Does the work on libuv's threads. */
export async function packBodyAsync(body: Uint8Array): Promise<PackedBody> {
  if (body.length < LEAST_BYTES_FOR_THREAD) return packBody(body);
  const [digest, compressed] = await Promise.all([subtle.digest('SHA-256', body), compress(body, IN_NODE_MEMORY)]);
  return { hash: Buffer.from(digest).toString('base64url'), bytes: withCodec(body, compressed) };
}

export function unpackBody(packed: Uint8Array): Uint8Array {
  const content = packed.subarray(1);
  return packed[0] === Codec.None ? content : (uncompressSync(content, IN_NODE_MEMORY) as Buffer);
}
