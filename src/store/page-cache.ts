import { hash } from 'node:crypto';
import { promisify } from 'node:util';
import { brotliCompress, brotliDecompressSync, constants } from 'node:zlib';
import type { Keyv } from 'keyv';
import type { Cache } from '../model/seams.js';
import type { Snapshot } from '../model/visit.js';

/** The first byte of a stored body. */
const enum Codec {
  None,
  Brotli,
}

const compress = promisify(brotliCompress);
/** To finish in the first step saves a round trip to the thread pool. */
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 }, flush: constants.BROTLI_OPERATION_FINISH };

export type SnapshotRecord = Omit<Snapshot, 'body'> & { readonly bodyHash: string };

function hashOf(body: Uint8Array): string {
  return hash('sha256', body, 'base64url');
}

async function pack(body: Uint8Array): Promise<Buffer> {
  const compressed = await compress(body, BROTLI);
  return Buffer.concat(
    compressed.length < body.length ? [Buffer.of(Codec.Brotli), compressed] : [Buffer.of(Codec.None), body],
  );
}

function unpack(packed: Buffer): Buffer {
  return packed[0] === Codec.Brotli ? brotliDecompressSync(packed.subarray(1)) : packed.subarray(1);
}

/** Snapshots by run and exchange, in any keyv store. Equal bodies are stored once, under their SHA-256. */
export class PageCache implements Cache {
  constructor(private readonly keyv: Keyv<Buffer>) {}

  /** A snapshot without its body. */
  async record(run: number, exchange: string): Promise<SnapshotRecord | undefined> {
    const stored = await this.keyv.get(`page:${run}:${exchange}`);
    return stored && (JSON.parse(stored.toString()) as SnapshotRecord);
  }

  async get(run: number, exchange: string): Promise<Snapshot | undefined> {
    const record = await this.record(run, exchange);
    if (record === undefined) return undefined;
    const { bodyHash, ...rest } = record;
    const packed = await this.keyv.get(`body:${bodyHash}`);
    return packed && { ...rest, body: unpack(packed) };
  }

  async put(run: number, exchange: string, { body, ...rest }: Snapshot): Promise<void> {
    const record: SnapshotRecord = { ...rest, bodyHash: hashOf(body) };
    const bodyKey = `body:${record.bodyHash}`;
    const packed = (await this.keyv.has(bodyKey)) ? undefined : await pack(body);
    // A record whose body never came counts as missing, so the two need no transaction.
    await Promise.all([
      packed && this.keyv.set(bodyKey, packed),
      this.keyv.set(`page:${run}:${exchange}`, Buffer.from(JSON.stringify(record))),
    ]);
  }
}
