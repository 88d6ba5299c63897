import { constants } from 'node:os';
import { dirname } from 'node:path';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { isMainThread } from 'node:worker_threads';
import { type Database, type Key, openAsClass, type RootDatabase, type RootDatabaseOptionsWithPath } from 'lmdb';
import * as lmdb from 'lmdb';
import { Batch } from './batch.js';
import { ProcessIdClash, storeError } from './errors.js';
import { MOST_READERS, reserveLockOf } from './lmdb-file.js';
import { type OpenLock, sleepSync } from './open-lock.js';

/** What lmdb-js has beneath its declared interface. */
interface Native {
  readonly Txn: new (env: unknown, flags: number) => { readonly address: number };
  readonly resetTxn: (address: number) => void;
}

interface RootClass {
  new (name: null, options: object): RootDatabase;
  readonly prototype: RootDatabase;
}

const READ_ONLY = 0x20000;

/**
 * Lists this process as a reader for as long as the result is kept, with no response held. Gives nothing if a process
 * with the same id is listed, as one in another container can be. An ordinary read would spin for 10 s, and then crash.
 */
function registerReader(root: lmdb.RootDatabase): object | undefined {
  const { Txn, resetTxn } = (lmdb as unknown as { nativeAddon: Native }).nativeAddon;
  try {
    const transaction = new Txn((root as unknown as { env: unknown }).env, READ_ONLY);
    resetTxn(transaction.address);
    return transaction;
  } catch (error) {
    if (error instanceof Error && 'code' in error && error.code === constants.errno.EAGAIN) return undefined;
    throw error;
  }
}

/** The live processes that have the file open, in whichever container. LMDB holds a file lock on the id of each. */
function listReaders(root: lmdb.RootDatabase): number[] {
  root.readerCheck();
  return Array.from(root.readerList().matchAll(/^ *(\d+) /gm), ([, pid]) => Number(pid));
}

/** Each transaction costs a sync and several wake-ups, so when writes come thick they begin at least this far apart. */
const GATHER_MS = 12;
/** A batch up to this size is one page's, and the next page may be waiting for it. */
const SMALL_BATCH = 3;

interface Write {
  readonly run: () => void;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

const OPEN_TRIES = 20;

/**
 * The last process to close a file destroys the mutexes in its lock file. One that opens it just then has waited for that
 * process, takes it for a user who stays, and gets the dead mutexes. They are made anew once all such have let go. The
 * class is the only way to let go, since `open()` throws and leaves the file open.
 */
function openRoot(options: RootDatabaseOptionsWithPath): RootDatabase {
  for (let tries = 1; ; tries++) {
    const Root = openAsClass({ ...options }) as unknown as RootClass;
    try {
      return new Root(null, { ...options, isRoot: true });
    } catch (error) {
      void Root.prototype.close.call({ isRoot: true });
      if (tries === OPEN_TRIES || (error as { code?: unknown }).code !== constants.errno.EINVAL) throw error;
      // lmdb has printed a complaint itself, and has not ended its line.
      if (options.readOnly !== true) process.stderr.write('\n');
      sleepSync(Math.random() * 10 * tries);
    }
  }
}

/** lmdb would close its files at an exit, under the thread that is writing them. Node waits for that thread anyway. */
function openWithoutExitHook(options: RootDatabaseOptionsWithPath): RootDatabase {
  const others = process.listeners('exit');
  const root = openRoot(options);
  if (isMainThread) for (const hook of process.listeners('exit')) if (!others.includes(hook)) process.off('exit', hook);
  return root;
}

/** A failed commit tells its cause through a promise. */
async function causeOf(error: unknown): Promise<unknown> {
  if (!(error instanceof Error && 'commitError' in error)) return error;
  return Promise.resolve(error.commitError).catch((cause: unknown) => cause);
}

/**
 * One lmdb file. Writes gather while a transaction is being committed, and share the next one. lmdb's own thread
 * commits and syncs, so the event loop never waits for the disk.
 */
export class Environment {
  /** Takes the changes that the actions of `write` make. */
  readonly batch: Batch;
  private readonly root: RootDatabase;
  private readonly reader: object | undefined;
  private readonly queue: Write[] = [];
  private committing: Promise<void> | undefined;
  /** After one failed batch all fail, because what is in memory no longer matches the file. */
  private failure: Error | undefined;

  /** Only a prune, which is alone, and a thread of a process that has the file open may go without `lock`. */
  constructor(
    readonly path: string,
    access: 'read' | 'write' = 'write',
    private readonly lock?: OpenLock,
  ) {
    reserveLockOf(path);
    // With batching by event turn, a full disk kills the process instead of failing the write.
    const options = { path, eventTurnBatching: false, permissionsMode: 0o600, readOnly: access === 'read' };
    const open = (): RootDatabase => openWithoutExitHook({ ...options, maxReaders: MOST_READERS });
    this.root = lock === undefined ? open() : lock.open(open);
    this.reader = registerReader(this.root);
    if (this.reader === undefined) {
      void this.root.close();
      throw new ProcessIdClash(dirname(path));
    }
    this.batch = new Batch(this.root, lock);
  }

  table<Value, TableKey extends Key>(name: string, encoding: 'json' | 'string' | 'binary'): Database<Value, TableKey> {
    return this.whileNoneOpens(() => this.root.openDB<Value, TableKey>({ name, encoding }));
  }

  /** A table of JSON in which rows of an older format are brought up to date as they are read. */
  upgradedTable<Value, TableKey extends Key>(
    name: string,
    upgrade: (row: object) => object,
  ): Database<Value, TableKey> {
    const encoder = {
      encode: (value: object): string => JSON.stringify(value),
      // lmdb lends a larger buffer, whose `length` it has overridden.
      decode: (bytes: Buffer): object => upgrade(JSON.parse(bytes.toString('utf8', 0, bytes.length)) as object),
    };
    const options = { name, encoder };
    return this.whileNoneOpens(() => this.root.openDB<Value, TableKey>(options));
  }

  /** Whether a live process with this id has the file open, in any container. */
  isOpenIn(pid: number): boolean {
    return listReaders(this.root).includes(pid);
  }

  /** Runs `action` in a transaction of its own, and waits for the disk. */
  writeNow<Result>(action: () => Result): Result {
    try {
      return this.whileNoneOpens(() => this.root.transactionSync(action));
    } catch (error) {
      throw storeError(dirname(this.path), error);
    }
  }

  /** Runs `action` when all earlier batches are committed. Once this resolves, its changes survive the process. */
  write<Result>(action: () => Result): Promise<Result> {
    return new Promise((resolve, reject) => {
      let result: Result;
      this.queue.push({ run: () => void (result = action()), resolve: () => resolve(result), reject });
      this.committing ??= this.commitAll();
    });
  }

  /** Refuses all further writes, and gives the error that they meet. */
  fail(cause: unknown): Error {
    return (this.failure ??= storeError(dirname(this.path), cause));
  }

  /** Resolves once all commits so far are on the disk. */
  async synced(): Promise<void> {
    if (this.failure !== undefined) throw this.failure;
    await this.root.flushed;
  }

  async close(): Promise<void> {
    await this.committing;
    // After a failed commit, lmdb may wait for a sync that never comes.
    const closed = this.root.close();
    if (this.failure === undefined) await closed;
    else closed.catch(() => {});
  }

  private whileNoneOpens<Result>(commit: () => Result): Result {
    return this.lock === undefined ? commit() : this.lock.commitNow(commit);
  }

  private async commitAll(): Promise<void> {
    do {
      await setImmediate();
      const writes = this.queue.splice(0);
      const nextAt = performance.now() + GATHER_MS;
      try {
        if (this.failure !== undefined) throw this.failure;
        for (const write of writes) write.run();
        await this.batch.commit();
        for (const write of writes) write.resolve();
        const isThick = writes.length > SMALL_BATCH || this.queue.length > 0;
        if (isThick && performance.now() < nextAt) await sleep(nextAt - performance.now());
      } catch (error) {
        const failure = this.fail(await causeOf(error));
        for (const write of [...writes, ...this.queue.splice(0)]) write.reject(failure);
      }
    } while (this.queue.length > 0);
    this.committing = undefined;
  }
}
