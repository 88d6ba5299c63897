/** A body as it is stored: a codec byte, and what that codec needs. */
import { hash } from 'node:crypto';
import { createRequire } from 'node:module';
import type * as Zstd from '@toondepauw/node-zstd';
import type * as Snappy from 'snappy';
import { asBuffer } from '../../document/encoding/bytes.js';

const enum Codec {
  None,
  /** Only format 1 writes it. */
  Snappy,
  Zstd,
  /** The dictionary's hash, and then a frame. With no frame, the body is the dictionary itself. */
  ZstdWithDictionary,
}

/** Where zstd does the work that can be waited for. Only a thread that exists for it does that itself. */
export type CodecThread = 'libuv' | 'own';

const LEVEL = 3;
/** A codec byte and a SHA-256. */
export const DICTIONARY_HEADER_BYTES = 33;
/** To pack less than this takes less time than to hand it to another thread. */
const LEAST_BYTES_FOR_THREAD = 8 * 1024;
/** RFC 8878, section 5: zstd reads bytes that begin so as a trained dictionary, and fails if they are not one. */
const DICTIONARY_MAGIC = 0xec30a437;
/** About what zstd's tables for one dictionary take. */
export const ENCODER_BYTES: number = 512 * 1024;

/** Each codec loads when it is first needed. */
const load = createRequire(import.meta.url);
let zstd: typeof Zstd | undefined;
let snappy: typeof Snappy | undefined;
let plainEncoder: Zstd.Encoder | undefined;
let plainDecoder: Zstd.Decoder | undefined;

function loadZstd(): typeof Zstd {
  return (zstd ??= load('@toondepauw/node-zstd') as typeof Zstd);
}

export function hashOfBody(body: Uint8Array): string {
  return hash('sha256', body, 'base64url');
}

export function canBeDictionary(body: Uint8Array): boolean {
  return body.length >= 8 && asBuffer(body).readUInt32LE() !== DICTIONARY_MAGIC;
}

/** A page's body, against which others are packed. */
export class Dictionary {
  readonly header: Buffer;
  private encoding: { readonly encoder: Zstd.Encoder; readonly ballast: Buffer } | undefined;
  private decoding: Zstd.Decoder | undefined;

  constructor(
    readonly hash: string,
    readonly content: Buffer,
  ) {
    this.header = Buffer.concat([Buffer.of(Codec.ZstdWithDictionary), Buffer.from(hash, 'base64url')]);
  }

  get encoder(): Zstd.Encoder {
    // V8 doesn't see an encoder's memory, and would let dead ones pile up. It does count a buffer that nothing touches.
    this.encoding ??= {
      encoder: new (loadZstd().Encoder)(LEVEL, this.content),
      ballast: Buffer.allocUnsafeSlow(ENCODER_BYTES),
    };
    return this.encoding.encoder;
  }

  get decoder(): Zstd.Decoder {
    return (this.decoding ??= new (loadZstd().Decoder)(this.content));
  }
}

function chooseEncoder(dictionary: Dictionary | undefined): Zstd.Encoder {
  return dictionary?.encoder ?? (plainEncoder ??= new (loadZstd().Encoder)(LEVEL));
}

function joinPacked(body: Uint8Array, frame: Buffer, dictionary: Dictionary | undefined): Buffer {
  const header = dictionary?.header ?? Buffer.of(Codec.Zstd);
  return Buffer.concat(header.length + frame.length < body.length ? [header, frame] : [Buffer.of(Codec.None), body]);
}

export function packBodySync(body: Uint8Array, dictionary?: Dictionary): Buffer {
  if (body.length === 0) return Buffer.of(Codec.None);
  return joinPacked(body, chooseEncoder(dictionary).encodeSync(asBuffer(body)), dictionary);
}

/** Packs on one of libuv's threads, which reads the body where it lies. */
export async function packBody(body: Uint8Array, dictionary?: Dictionary): Promise<Buffer> {
  if (body.length < LEAST_BYTES_FOR_THREAD) return packBodySync(body, dictionary);
  return joinPacked(body, await chooseEncoder(dictionary).encode(asBuffer(body)), dictionary);
}

/** The hash of the dictionary that a packed body needs, if it needs one. */
export function readDictionaryHash(packed: Uint8Array): string | undefined {
  if (packed[0] !== Codec.ZstdWithDictionary) return undefined;
  return asBuffer(packed).toString('base64url', 1, DICTIONARY_HEADER_BYTES);
}

/** Gives the body, or else the zstd frame that it is in. */
export function openBody(
  packed: Uint8Array,
  dictionary: Dictionary | undefined,
): Buffer | [Zstd.Decoder, frame: Buffer] {
  const bytes = asBuffer(packed);
  const codec: Codec = bytes[0];
  if (codec === Codec.ZstdWithDictionary && dictionary !== undefined) {
    const frame = bytes.subarray(DICTIONARY_HEADER_BYTES);
    return frame.length === 0 ? Buffer.from(dictionary.content) : [dictionary.decoder, frame];
  }
  const content = bytes.subarray(1);
  if (codec === Codec.None) return content;
  if (codec === Codec.Zstd) return [(plainDecoder ??= new (loadZstd().Decoder)()), content];
  if (codec !== Codec.Snappy) throw new Error(`A body with codec ${codec} can't be unpacked`);
  return (snappy ??= load('snappy') as typeof Snappy).uncompressSync(content, { copyOutputData: true }) as Buffer;
}

/** Node frees what zstd gives only when the event loop turns, so a long loop over bodies must let it turn. */
export function unpackBody(packed: Uint8Array, dictionary?: Dictionary): Buffer {
  const opened = openBody(packed, dictionary);
  return Array.isArray(opened) ? opened[0].decodeSync(opened[1]) : opened;
}
