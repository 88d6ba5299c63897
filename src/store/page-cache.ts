import { createHash } from 'node:crypto';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import type { Keyv } from 'keyv';
import { WeirError } from '../model/errors.js';
import type { Fingerprints } from '../model/fingerprint.js';
import type { Cache } from '../model/seams.js';
import type { Snapshot, Visit } from '../model/visit.js';

/** The first byte of a stored body. */
const enum Codec {
  None,
  Brotli,
}

type SnapshotRecord = Omit<Snapshot, 'body'> & { readonly bodyHash: string };

function pack(body: Uint8Array): Buffer {
  const compressed = brotliCompressSync(body, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } });
  return Buffer.concat(
    compressed.length < body.length ? [Buffer.of(Codec.Brotli), compressed] : [Buffer.of(Codec.None), body],
  );
}

function unpack(packed: Buffer): Buffer {
  return packed[0] === Codec.Brotli ? brotliDecompressSync(packed.subarray(1)) : packed.subarray(1);
}

/** Snapshots by run and request. Equal bodies are stored once, under their SHA-256. */
export class PageCache implements Cache {
  constructor(
    private readonly keyv: Keyv<Buffer>,
    private readonly fingerprints: Fingerprints,
  ) {}

  async get(run: number, visit: Visit): Promise<Snapshot | undefined> {
    const stored = await this.keyv.get(this.keyOf(run, visit));
    if (stored === undefined) return undefined;
    const { bodyHash, ...rest } = JSON.parse(stored.toString()) as SnapshotRecord;
    const packed = await this.keyv.get(`body:${bodyHash}`);
    if (packed === undefined) throw new WeirError(`The store has lost the body of ${rest.url}.`);
    return { ...rest, body: unpack(packed) };
  }

  async put(run: number, visit: Visit, { body, ...rest }: Snapshot): Promise<void> {
    const record: SnapshotRecord = { ...rest, bodyHash: createHash('sha256').update(body).digest('base64url') };
    const bodyKey = `body:${record.bodyHash}`;
    if (!(await this.keyv.has(bodyKey))) await this.keyv.set(bodyKey, pack(body));
    await this.keyv.set(this.keyOf(run, visit), Buffer.from(JSON.stringify(record)));
  }

  private keyOf(run: number, visit: Visit): string {
    return `page:${run}:${this.fingerprints.ofRequest(visit)}`;
  }
}
