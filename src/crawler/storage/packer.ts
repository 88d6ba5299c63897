import { Worker } from 'node:worker_threads';
import { ownFile } from '../../util/own-files.js';
import type { RequestRecord, StoredResponse } from '../model/response.js';
import { storeError } from './errors.js';
import type { PageLog } from './page-log.js';

/** A batch's bodies share one slab. */
const SLAB_BYTES = 512 * 1024;
const SLABS = 16;
/** Below this rate, libuv's threads do as well. */
const LEAST_BYTES_A_SECOND = 2 * 2 ** 20;

export interface PackerSetup {
  readonly folder: string;
  readonly memory: SharedArrayBuffer;
}

/** A batch is a list of these as JSON. The thread answers with the log's entries for it, and with `null` once it is ready. */
export type PackerTask = [
  run: number,
  fingerprint: string,
  offset: number,
  length: number,
  head: Omit<StoredResponse, 'body'>,
  request: RequestRecord | null,
];

interface Batch {
  readonly start: number;
  end: number;
  readonly tasks: PackerTask[];
  readonly stored: Promise<void>;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

/**
 * Has one thread hash and pack the pages of a fast crawl, in batches. libuv's threads would each be woken for a page, and
 * would take the main thread's core. Only the main thread writes.
 */
export class Packer {
  private thread: Worker | undefined;
  private memory: Buffer = Buffer.alloc(0);
  /** Their offsets. There are none until the thread is ready, or after it has ended. */
  private freeSlabs: number[] = [];
  private open: Batch | undefined;
  private readonly sent: Batch[] = [];
  private exited: Promise<unknown> | undefined;
  private isClosed: boolean = false;
  private secondEnd: number = 0;
  private bytesInSecond: number = 0;

  constructor(
    private readonly folder: string,
    private readonly log: PageLog,
  ) {}

  /** As `PageCache.put`, with a copy of the body as it is now. Gives nothing if the caller must store the page. */
  put(run: number, fingerprint: string, response: StoredResponse, request?: RequestRecord): Promise<void> | undefined {
    const { url, status, headers, declaredCharset, fetchedAt, rendering, body } = response;
    if (this.isClosed) return undefined;
    if (this.thread === undefined) this.startIfBusy(body.length);
    const batch = body.length <= SLAB_BYTES ? this.findRoom(body.length) : undefined;
    if (batch === undefined) return undefined;
    const head = { url, status, headers, declaredCharset, fetchedAt, rendering };
    batch.tasks.push([run, fingerprint, batch.end, body.length, head, request ?? null]);
    // `set` and `copy` write to shared memory a word at a time.
    if (body.length > 0) this.memory.fill(body, batch.end, (batch.end += body.length));
    return batch.stored;
  }

  async close(): Promise<void> {
    this.send();
    this.isClosed = true;
    this.thread?.ref();
    this.thread?.postMessage(null);
    await this.exited;
  }

  private startIfBusy(bytes: number): void {
    const now = performance.now();
    if (now > this.secondEnd) [this.secondEnd, this.bytesInSecond] = [now + 1000, 0];
    if ((this.bytesInSecond += bytes) < LEAST_BYTES_A_SECOND) return;
    const workerData: PackerSetup = { folder: this.folder, memory: new SharedArrayBuffer(SLABS * SLAB_BYTES) };
    const thread = new Worker(ownFile('dist/threads/packer.cjs'), { workerData, execArgv: [], env: {} });
    this.thread = thread;
    this.memory = Buffer.from(workerData.memory);
    this.exited = new Promise((resolve) => thread.once('exit', resolve));
    thread.on('message', (entries: Uint8Array | null) => {
      if (entries === null) this.freeSlabs = Array.from({ length: SLABS }, (_, index) => index * SLAB_BYTES);
      else this.receive(entries);
    });
    // An error can overtake the thread's last messages, and its exit can't.
    thread.on('error', (error) => thread.once('exit', () => this.fail(error)));
    thread.unref();
  }

  private findRoom(bytes: number): Batch | undefined {
    if (this.open !== undefined && this.open.end + bytes <= this.open.start + SLAB_BYTES) return this.open;
    this.send();
    const start = this.freeSlabs.pop();
    if (start === undefined) return undefined;
    let [resolve, reject]: [Batch['resolve'], Batch['reject']] = [() => {}, () => {}];
    const stored = new Promise<void>((...settle) => ([resolve, reject] = settle));
    setImmediate(() => this.open?.stored === stored && this.send());
    return (this.open = { start, end: start, tasks: [], stored, resolve, reject });
  }

  private send(): void {
    if (this.open === undefined) return;
    this.thread?.postMessage(JSON.stringify(this.open.tasks.splice(0)));
    this.thread?.ref();
    this.sent.push(this.open);
    this.open = undefined;
  }

  private receive(entries: Uint8Array): void {
    const batch = this.sent.shift() as Batch;
    this.freeSlabs.push(batch.start);
    // The watchdog can tell that a callback waits for nothing only if an idle thread lets the process end.
    if (this.sent.length === 0 && !this.isClosed) this.thread?.unref();
    try {
      this.log.setAll(entries);
      batch.resolve();
    } catch (error) {
      batch.reject(error);
    }
  }

  /** If the thread never became ready, nothing is lost, and the caller goes on storing the pages. */
  private fail(error: unknown): void {
    this.send();
    this.freeSlabs = [];
    for (const batch of this.sent.splice(0)) batch.reject(storeError(this.folder, error));
  }
}
