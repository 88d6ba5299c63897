import { dirname } from 'node:path';
import { type Database, type Key, open, type RootDatabase, type TransactionFlags } from 'lmdb';
import { storeError } from './errors.js';

/** lmdb's ABORTABLE, SYNCHRONOUS_COMMIT and NO_SYNC_FLUSH: the system has the bytes, and the disk gets them later. */
const COMMIT_WITHOUT_SYNC: TransactionFlags = 0x1 | 0x2 | 0x1_0000;
const SYNC_EVERY_MS = 1000;

interface Write {
  readonly run: () => void;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

type Syncable = RootDatabase & { sync(done: (error?: Error) => void): void };

/**
 * One lmdb file. The writes of an event turn share one transaction, made on this thread: lmdb's own write thread
 * prints a failed commit and then hides its cause.
 */
export class Environment {
  private readonly root: Syncable;
  private queue: Write[] = [];
  private syncTimer: NodeJS.Timeout | undefined;
  private lastSync: Promise<void> = Promise.resolve();
  /** After one failed batch all fail, because what is in memory no longer matches the file. */
  private failure: Error | undefined;

  constructor(private readonly path: string) {
    const options = { path, eventTurnBatching: false, permissionsMode: 0o600 };
    this.root = open(options) as Syncable;
  }

  table<Value, TableKey extends Key>(name: string, encoding: 'json' | 'string' | 'binary'): Database<Value, TableKey> {
    return this.root.openDB<Value, TableKey>({ name, encoding });
  }

  /** Runs `action` in a transaction of its own, at once. */
  writeNow<Result>(action: () => Result): Result {
    try {
      const result = this.root.transactionSync(action, COMMIT_WITHOUT_SYNC);
      this.syncTimer ??= setTimeout(() => void this.synced().catch(() => {}), SYNC_EVERY_MS).unref();
      return result;
    } catch (error) {
      throw storeError(dirname(this.path), error);
    }
  }

  /** Runs `action` in the next batch, and resolves once that is committed. */
  write<Result>(action: () => Result): Promise<Result> {
    return new Promise((resolve, reject) => {
      let result: Result;
      const write = { run: () => void (result = action()), resolve: () => resolve(result), reject };
      if (this.queue.push(write) === 1) setImmediate(() => this.commitBatch());
    });
  }

  /** Resolves once all commits so far are on the disk. */
  synced(): Promise<void> {
    clearTimeout(this.syncTimer);
    this.syncTimer = undefined;
    const sync = (): Promise<void> =>
      new Promise((resolve, reject) => {
        this.root.sync((error) =>
          error ? reject((this.failure ??= storeError(dirname(this.path), error))) : resolve(),
        );
      });
    return (this.lastSync = this.lastSync.then(sync, sync));
  }

  async close(): Promise<void> {
    this.commitBatch();
    // A failure here has already stopped the run, or else loses only what a resume does again.
    await (this.syncTimer === undefined ? this.lastSync : this.synced()).catch(() => {});
    await this.root.close();
  }

  private commitBatch(): void {
    const batch = this.queue;
    if (batch.length === 0) return;
    this.queue = [];
    try {
      if (this.failure !== undefined) throw this.failure;
      this.writeNow(() => batch.forEach((write) => write.run()));
    } catch (error) {
      this.failure ??= error as Error;
      for (const write of batch) write.reject(error);
      return;
    }
    for (const write of batch) write.resolve();
  }
}
