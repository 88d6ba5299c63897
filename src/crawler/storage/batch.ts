import { asBinary, type Database, IF_EXISTS, type Key, type RootDatabase } from 'lmdb';
import type { OpenLock } from './open-lock.js';

const MAX_KEY_BYTES = 1978;
/** The most that lmdb's encoding takes for a number, or for a string beside its characters. */
const BYTES_PER_PART = 12;

interface Change {
  readonly table: Database<unknown>;
  readonly key: Key;
  /** With none, the row is removed. */
  readonly bytes: Uint8Array | undefined;
}

/** A row without which nothing may be written. */
export interface FencingToken {
  readonly table: Database<unknown>;
  readonly key: Key;
  readonly refusal: () => Error;
}

function bytesAtMost(key: Key): number {
  if (!Array.isArray(key)) return BYTES_PER_PART + (typeof key === 'string' ? 3 * key.length : 0);
  let bytes = 0;
  for (const part of key) bytes += bytesAtMost(part);
  return bytes;
}

/**
 * The changes of the next transaction, which no read sees before it is committed. lmdb's thread gets them as a list:
 * if it had to call this one back, a `process.exit()` or an uncaught error just then would hang the process.
 */
export class Batch {
  fencingToken: FencingToken | undefined;
  /** Awaited before each commit, once the earlier writes have ended. */
  barrier: (() => Promise<void>) | undefined;
  private changes: Change[] = [];
  private readonly earlierWrites: Promise<unknown>[] = [];

  constructor(
    private readonly root: RootDatabase,
    private readonly lock: OpenLock | undefined,
  ) {}

  putJson<Value, TableKey extends Key>(table: Database<Value, TableKey>, key: TableKey, value: Value): void {
    this.add(table, key, Buffer.from(JSON.stringify(value)));
  }

  putBytes<TableKey extends Key>(table: Database<string | Buffer, TableKey>, key: TableKey, bytes: Uint8Array): void {
    this.add(table, key, bytes);
  }

  remove<TableKey extends Key>(table: Database<unknown, TableKey>, key: TableKey): void {
    this.add(table, key, undefined);
  }

  /** The batch is not committed before a write elsewhere has ended, and fails if that does. */
  waitFor(write: Promise<unknown>): void {
    write.catch(() => {});
    this.earlierWrites.push(write);
  }

  /** Makes all of the changes or none, and leaves the batch empty. */
  async commit(): Promise<void> {
    const { changes, fencingToken } = this;
    this.changes = [];
    if (this.earlierWrites.length > 0) await Promise.all(this.earlierWrites.splice(0));
    await this.barrier?.();
    const send = (): void => {
      for (const { table, key, bytes } of changes)
        void (bytes === undefined ? table.remove(key) : table.put(key, asBinary(bytes)));
    };
    const write = async (): Promise<void> => {
      if (fencingToken === undefined) await this.root.batch(send);
      else if (!(await fencingToken.table.ifVersion(fencingToken.key, IF_EXISTS, send))) throw fencingToken.refusal();
    };
    await (this.lock?.commit(write) ?? write());
  }

  private add(table: Database<unknown>, key: Key, bytes: Uint8Array | undefined): void {
    // Values are encoded and keys checked now, because a throw while the list is sent would commit a part of it.
    if (bytesAtMost(key) > MAX_KEY_BYTES) throw new Error(`The key ${String(key).slice(0, 80)}... is too long`);
    this.changes.push({ table, key, bytes });
  }
}
