import type { Cache, CachedResponse, RequestRecord, StoredResponse } from '../model/response.js';
import { type CodecThread, hashOfBody, readDictionaryHash, unpackBody } from './body-codec.js';
import { BodyStore, type ByteStore, type ReadSync } from './body-store.js';
import { packedBodyOf, packedResponse } from './packed-response.js';
import { buildResponse, encodeRecord, pageKey, parseRecord, type ResponseRecord } from './page-record.js';
import { nameSite } from './site-dictionaries.js';
import { UnpackQueue } from './unpack-queue.js';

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

/** Responses by run and fingerprint, in any keyv store. Equal bodies are stored once. What is damaged is missing. */
export class PageCache implements Cache {
  readonly bodies: BodyStore;
  private readonly queue: UnpackQueue;

  constructor(
    readonly bytes: ByteStore,
    private readonly read?: ReadSync,
    thread: CodecThread = 'libuv',
  ) {
    this.bodies = new BodyStore(bytes, read, thread);
    this.queue = new UnpackQueue(thread);
  }

  /** A response without its body. */
  async record(run: number, fingerprint: string): Promise<ResponseRecord | undefined> {
    const key = pageKey(run, fingerprint);
    return parseRecord(key, await this.bytes.get(key));
  }

  async get(
    run: number,
    fingerprint: string,
    reserve?: (bytes: number) => Promise<void>,
  ): Promise<CachedResponse | undefined> {
    const record = await this.record(run, fingerprint);
    if (record === undefined) return undefined;
    if (reserve !== undefined) await reserve(record.bodyLength);
    const body = await this.bodies.get(record.bodyHash);
    return body && buildResponse(record, body);
  }

  /**
   * As `get`, with no promise. Gives nothing for a page in a `pageStore`. Memory is given back only when the event loop
   * turns, so the caller lets it turn every few hundred pages.
   */
  getSync(run: number, fingerprint: string): CachedResponse | undefined {
    const record = this.recordSync(run, fingerprint);
    const body = record && this.bodies.getSync(record.bodyHash, unpackBody);
    return record && body && buildResponse(record, body);
  }

  /** As `getSync`, for a page that is not yet due, which is unpacked with others. Gives nothing if its size is refused. */
  async getAhead(
    run: number,
    fingerprint: string,
    admits: (bytes: number) => boolean,
  ): Promise<CachedResponse | undefined> {
    const record = this.recordSync(run, fingerprint);
    if (record === undefined || !admits(record.bodyLength)) return undefined;
    const body = await this.bodies.getSync(record.bodyHash, (packed, dictionary) =>
      this.queue.add(packed, dictionary, record.bodyLength),
    );
    return body && buildResponse(record, body);
  }

  /** As `get`, for a page that another machine will read. */
  async getPacked(run: number, fingerprint: string): Promise<StoredResponse | undefined> {
    const record = await this.record(run, fingerprint);
    const bytes = record && (await this.bodies.getPacked(record.bodyHash));
    if (record === undefined || bytes === undefined) return undefined;
    const { bodyHash: hash, bodyLength: length, request: _, ...head } = record;
    if (readDictionaryHash(bytes) === undefined) return packedResponse(head, { hash, bytes, length });
    const body = await this.bodies.unpack(bytes);
    return body && { ...head, body };
  }

  async put(run: number, fingerprint: string, response: StoredResponse, request?: RequestRecord): Promise<void> {
    const { url, status, headers, declaredCharset, fetchedAt, rendering } = response;
    const packed = packedBodyOf(response);
    const bodyHash = packed?.hash ?? hashOfBody(response.body);
    const bodyLength = (packed ?? response.body).length;
    const record = { bodyHash, bodyLength, url, status, headers, declaredCharset, fetchedAt, rendering, request };
    const key = pageKey(run, fingerprint);
    if (packed === undefined) await this.bodies.put(bodyHash, response.body, nameSite(record));
    else if (packed.isStored !== true) await this.bodies.putPacked(bodyHash, packed.bytes);
    await this.bytes.set(key, encodeRecord(key, record));
  }

  /** Its body stays, since other pages may have it. */
  async forget(run: number, fingerprint: string): Promise<void> {
    await this.bytes.delete(pageKey(run, fingerprint));
  }

  /** What is wrong with a page that was stored. Gives nothing for one that is sound, or that has no record at all. */
  async damageOf(run: number, fingerprint: string): Promise<string | undefined> {
    const key = pageKey(run, fingerprint);
    const value = await this.bytes.get(key);
    if (value === undefined) return undefined;
    const record = parseRecord(key, value);
    return record === undefined ? 'its record fails its checksum' : this.bodies.findDamage(record.bodyHash);
  }

  private recordSync(run: number, fingerprint: string): ResponseRecord | undefined {
    const key = pageKey(run, fingerprint);
    return parseRecord(key, this.read?.(key));
  }
}
