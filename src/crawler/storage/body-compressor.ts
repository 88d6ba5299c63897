import { Worker } from 'node:worker_threads';
import { ownFile } from '../../util/own-files.js';
import { packBody, type PackedBody } from './body-codec.js';

/** To pack this much takes about as long as to start a thread. */
const BYTES_BEFORE_THREAD = 4 * 1024 * 1024;

/** How long bodies gather when they come thick. */
const GATHER_MS = 8;

interface Task {
  readonly body: Uint8Array;
  readonly resolve: (packed: PackedBody) => void;
}

/**
 * Hashes and compresses bodies on a thread, in batches. To hand over each body alone costs this thread nearly as much
 * as to do the work.
 */
export class BodyCompressor {
  private bytesSeen: number = 0;
  private thread: Worker | undefined;
  private isBusy: boolean = false;
  /** Until the thread has loaded, and once it is lost, bodies are packed here. */
  private isThreadReady: boolean = false;
  private readonly gathered: Task[] = [];
  private readonly sent: Task[][] = [];

  pack(body: Uint8Array): Promise<PackedBody> {
    this.bytesSeen += body.length;
    if (this.bytesSeen >= BYTES_BEFORE_THREAD) this.thread ??= this.startThread();
    if (!this.isThreadReady) return Promise.resolve(packBody(body));
    return new Promise((resolve) => {
      if (this.gathered.push({ body, resolve }) > 1) return;
      if (this.isBusy || this.sent.length > 0) setTimeout(() => this.send(), GATHER_MS);
      else setImmediate(() => this.send());
    });
  }

  close(): void {
    // To end a thread while it loads a native module can abort the process.
    this.thread?.postMessage(null);
  }

  private send(): void {
    this.isBusy = this.gathered.length > 1;
    this.sent.push(this.gathered.slice());
    const copies = this.gathered.splice(0).map(({ body }) => new Uint8Array(body));
    if (this.thread === undefined || !this.isThreadReady) return this.carryOnHere();
    this.thread.ref();
    this.thread.postMessage(
      copies,
      copies.map(({ buffer }) => buffer),
    );
  }

  private startThread(): Worker {
    const thread = new Worker(ownFile('dist/threads/packer.js'), { execArgv: [] });
    thread.on('message', (packed: readonly PackedBody[]) => {
      this.isThreadReady = true;
      this.sent.shift()?.forEach(({ resolve }, index) => resolve(packed[index]));
      if (this.sent.length === 0) thread.unref();
    });
    return thread.on('error', () => this.carryOnHere());
  }

  private carryOnHere(): void {
    this.isThreadReady = false;
    for (const { body, resolve } of this.sent.splice(0).flat()) resolve(packBody(body));
  }
}
