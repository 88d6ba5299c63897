import { crc32 } from 'node:zlib';
import type { Cache, CachedResponse, RequestRecord, StoredResponse } from '../model/response.js';
import { hashOfBody, unpackBody } from './body-codec.js';
import { BodyCompressor } from './body-compressor.js';
import { headOf, packedBodyOf, packedResponse } from './packed-response.js';

export type ResponseRecord = Omit<CachedResponse, 'body'> & { readonly bodyHash: string; readonly bodyLength: number };

/** The part of keyv that the cache uses. A read or a write that fails must throw. */
export interface ByteStore {
  get(key: string): Promise<Buffer | undefined>;
  set(key: string, value: Buffer): Promise<unknown>;
  delete(key: string): Promise<unknown>;
}

const CHECKSUM_BYTES = 4;

function pageKey(run: number, fingerprint: string): string {
  return `page:${run}:${fingerprint}`;
}

export function bodyKey(hash: string): string {
  return `body:${hash}`;
}

/** The checksum covers the key too, so a value under the wrong key is found out. */
function sealed(key: string, content: Uint8Array): Buffer {
  const value = Buffer.allocUnsafe(content.length + CHECKSUM_BYTES);
  value.set(content);
  value.writeUInt32BE(crc32(content, crc32(key)), content.length);
  return value;
}

function unsealed(key: string, value: Buffer | undefined): Buffer | undefined {
  if (value === undefined || value.length <= CHECKSUM_BYTES) return undefined;
  const content = value.subarray(0, -CHECKSUM_BYTES);
  return crc32(content, crc32(key)) === value.readUInt32BE(content.length) ? content : undefined;
}

export function recordIn(key: string, value: Buffer | undefined): ResponseRecord | undefined {
  const content = unsealed(key, value);
  return content && (JSON.parse(content.toString()) as ResponseRecord);
}

/** A request's response under the first of some runs that has it. */
export async function firstStored(
  cache: Pick<Cache, 'get'>,
  runs: readonly number[],
  fingerprint: string,
): Promise<StoredResponse | undefined> {
  for (const run of runs) {
    const response = await cache.get(run, fingerprint);
    if (response !== undefined) return response;
  }
  return undefined;
}

/**
 * Responses by run and fingerprint, in any keyv store. Equal bodies are stored once, under their SHA-256. What fails its
 * checksum is missing.
 */
export class PageCache implements Cache {
  private readonly compressor: BodyCompressor = new BodyCompressor();

  constructor(private readonly bytes: ByteStore) {}

  /** A response without its body. */
  async record(run: number, fingerprint: string): Promise<ResponseRecord | undefined> {
    const key = pageKey(run, fingerprint);
    return recordIn(key, await this.bytes.get(key));
  }

  async get(
    run: number,
    fingerprint: string,
    reserve?: (bytes: number) => Promise<void>,
  ): Promise<CachedResponse | undefined> {
    const record = await this.record(run, fingerprint);
    if (record === undefined) return undefined;
    const { url, status, headers, declaredCharset, fetchedAt, rendering, request } = record;
    if (reserve !== undefined) await reserve(record.bodyLength);
    const packed = await this.packedBody(record.bodyHash);
    if (packed === undefined) return undefined;
    const body = unpackBody(packed);
    return { url, status, headers, declaredCharset, fetchedAt, body, rendering, request };
  }

  /** As `get`, for a page that another machine will read. */
  async getPacked(run: number, fingerprint: string): Promise<StoredResponse | undefined> {
    const record = await this.record(run, fingerprint);
    if (record === undefined) return undefined;
    const { bodyHash: hash, bodyLength: length, request: _, ...head } = record;
    const bytes = await this.packedBody(hash);
    return bytes && packedResponse(head, { hash, bytes, length });
  }

  async put(run: number, fingerprint: string, response: StoredResponse, request?: RequestRecord): Promise<void> {
    const packed = packedBodyOf(response);
    const { hash, bytes } = packed ?? (await this.compressor.pack(response.body));
    const { length } = packed ?? response.body;
    const record: ResponseRecord = Object.assign({ bodyHash: hash, bodyLength: length }, headOf(response), { request });
    // A damaged copy is written over, which mends it for every run that shares it.
    const isNew = (await this.packedBody(hash)) === undefined;
    // A record whose body never came counts as missing, so the two need no transaction.
    await Promise.all([
      isNew ? this.write(bodyKey(hash), bytes) : Promise.resolve(),
      this.write(pageKey(run, fingerprint), Buffer.from(JSON.stringify(record))),
    ]);
  }

  /** What is wrong with a page that was stored. Gives nothing for one that is sound, or that has no record at all. */
  async damageOf(run: number, fingerprint: string): Promise<string | undefined> {
    const key = pageKey(run, fingerprint);
    const value = await this.bytes.get(key);
    if (value === undefined) return undefined;
    const record = recordIn(key, value);
    if (record === undefined) return 'its record fails its checksum';
    const stored = await this.bytes.get(bodyKey(record.bodyHash));
    if (stored === undefined) return 'its body is gone';
    const packed = unsealed(bodyKey(record.bodyHash), stored);
    const isSound = packed !== undefined && hashOfBody(unpackBody(packed)) === record.bodyHash;
    return isSound ? undefined : 'its body fails its checksum';
  }

  /** The body goes first, because only the record tells which it is. */
  async remove(run: number, fingerprint: string, bodiesInUse: ReadonlySet<string>): Promise<void> {
    const record = await this.record(run, fingerprint);
    if (record !== undefined && !bodiesInUse.has(record.bodyHash)) await this.bytes.delete(bodyKey(record.bodyHash));
    await this.bytes.delete(pageKey(run, fingerprint));
  }

  close(): void {
    this.compressor.close();
  }

  private async packedBody(hash: string): Promise<Buffer | undefined> {
    const key = bodyKey(hash);
    return unsealed(key, await this.bytes.get(key));
  }

  private write(key: string, content: Uint8Array): Promise<unknown> {
    return this.bytes.set(key, sealed(key, content));
  }
}
