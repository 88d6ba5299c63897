import type { Keyv } from 'keyv';
import type { Cache } from '../model/seams.js';
import type { Snapshot } from '../model/visit.js';
import { unpackBody } from './body-codec.js';
import { Packer } from './packer.js';

export type SnapshotRecord = Omit<Snapshot, 'body'> & { readonly bodyHash: string };

/** Snapshots by run and exchange, in any keyv store. Equal bodies are stored once, under their SHA-256. */
export class PageCache implements Cache {
  private readonly packer: Packer = new Packer();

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
    return packed && { ...rest, body: unpackBody(packed) };
  }

  async put(run: number, exchange: string, { body, ...rest }: Snapshot): Promise<void> {
    const { hash, bytes } = await this.packer.pack(body);
    const record: SnapshotRecord = { ...rest, bodyHash: hash };
    const isNew = !(await this.keyv.has(`body:${hash}`));
    // A record whose body never came counts as missing, so the two need no transaction.
    await Promise.all([
      isNew ? this.keyv.set(`body:${hash}`, Buffer.from(bytes.buffer)) : Promise.resolve(),
      this.keyv.set(`page:${run}:${exchange}`, Buffer.from(JSON.stringify(record))),
    ]);
  }

  close(): void {
    this.packer.close();
  }
}
