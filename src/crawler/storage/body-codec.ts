import { hash } from 'node:crypto';
import { compressSync, uncompressSync } from 'snappy';

/** The first byte of a stored body. */
const enum Codec {
  None,
  Snappy,
}

/** V8 then knows of the memory, and frees it with no turn of the event loop. */
const IN_NODE_MEMORY = { copyOutputData: true };

export interface PackedBody {
  /** Of the body as it came. */
  readonly hash: string;
  readonly bytes: Uint8Array;
}

export function hashOfBody(body: Uint8Array): string {
  return hash('sha256', body, 'base64url');
}

export function packBody(body: Uint8Array): PackedBody {
  // Deflate is a quarter smaller at its fastest, but takes four times as long to pack, and twice as long to unpack.
  const compressed = compressSync(body, IN_NODE_MEMORY);
  const [codec, content] = compressed.length < body.length ? [Codec.Snappy, compressed] : [Codec.None, body];
  // Not from Node's pool of buffers, so that it can be handed to another thread.
  const bytes = new Uint8Array(1 + content.length);
  bytes[0] = codec;
  bytes.set(content, 1);
  return { hash: hashOfBody(body), bytes };
}

export function unpackBody(packed: Uint8Array): Uint8Array {
  const content = packed.subarray(1);
  return packed[0] === Codec.None ? content : (uncompressSync(content, IN_NODE_MEMORY) as Buffer);
}
