import { Worker } from 'node:worker_threads';
import { SYSTEM_CLOCK } from '../../../util/clock.js';
import { messageOf, WeirError } from '../../../util/errors.js';
import { ownFile } from '../../../util/own-files.js';
import { endThread, interruptWhenBlocked } from '../../executor/interrupter.js';
import type { Manifest } from '../../executor/manifest.js';
import { createPulse, type Pulse } from '../../executor/pulse.js';
import type { Settings } from '../../spider/settings.js';
import type { CallbackTask, RunConfig, PortableResult, TaskProgress } from '../protocol.js';
import { Latch } from '../waiting.js';

export interface SpiderLocation {
  readonly file: string;
  readonly name: string;
}

export type SpiderThreadData = SpiderLocation & { readonly pulse: Pulse };

export type Opening = Pick<RunConfig, 'args' | 'kind'> & { readonly settings: Settings };

export type ToSpider =
  | { readonly kind: 'open'; readonly opening: Opening }
  | { readonly kind: 'call'; readonly id: number; readonly call: CallbackTask }
  | { readonly kind: 'close' };

export type FromSpider =
  | { readonly kind: 'loaded'; readonly manifest: Manifest }
  | { readonly kind: 'opened' | 'closed' }
  | { readonly kind: 'begun'; readonly id: number }
  | { readonly kind: 'result'; readonly id: number; readonly result: PortableResult }
  | { readonly kind: 'note'; readonly line: string }
  /** The thread is blocked for good, perhaps by that call. */
  | { readonly kind: 'spin'; readonly cause: string; readonly id?: number }
  | { readonly kind: 'fields'; readonly changed: readonly string[] };

export type CallEnd = Extract<TaskProgress, { kind: 'result' | 'crash' }>;

interface Pending {
  readonly resolve: (end: CallEnd | undefined) => void;
  hasBegun?: boolean;
}

/**
 * One life of the thread that runs callbacks. Whatever they do to it, the worker goes on downloading and answering,
 * and each run gets a new copy of the spider.
 */
export class SpiderThread {
  /** Told if the spider's code ends the thread, once it is open. */
  onDeath: (cause: string) => void = () => {};
  onNote: (line: string) => void = () => {};
  onFields: (changed: readonly string[]) => void = () => {};
  hasBegunAny: boolean = false;
  private readonly worker: Worker;
  private readonly pending: Map<number, Pending> = new Map();
  private readonly death: Latch<string> = new Latch();
  private readonly loaded: Latch<Manifest> = new Latch();
  private readonly opened: Latch = new Latch();
  private readonly closed: Latch = new Latch();
  private state: 'loading' | 'open' | 'closing' | 'dead' = 'loading';
  private timeoutMs: number = Infinity;
  private lastId: number = 0;

  constructor(source: SpiderLocation) {
    const workerData: SpiderThreadData = { ...source, pulse: createPulse() };
    this.worker = new Worker(ownFile('dist/threads/cluster.js'), { workerData });
    interruptWhenBlocked(workerData.pulse, this.worker);
    let cause: string | undefined;
    this.worker.on('message', (message: FromSpider) => this.hear(message));
    this.worker.on('error', (error) => (cause = messageOf(error)));
    this.worker.on('exit', (status) => this.die(cause ?? `process.exit(${status}) was called`));
  }

  get isDead(): boolean {
    return this.state === 'dead';
  }

  /** Of the files as they were when this thread loaded them. */
  manifest(): Promise<Manifest> {
    return this.unlessDead(this.loaded);
  }

  open(opening: Opening): Promise<void> {
    this.timeoutMs = opening.settings.callbackTimeoutMs ?? Infinity;
    this.post({ kind: 'open', opening });
    return this.unlessDead(this.opened);
  }

  /** Gives nothing if the thread died before the callback began. */
  call(call: CallbackTask): Promise<CallEnd | undefined> {
    if (this.isDead) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      this.pending.set(++this.lastId, { resolve });
      this.post({ kind: 'call', id: this.lastId, call });
    });
  }

  /** Calls the spider's `close()` if it was opened, and ends the thread. */
  async close(): Promise<void> {
    const cancel = SYSTEM_CLOCK.after(this.timeoutMs, () => this.die('close() did not end within callbackTimeoutMs'));
    try {
      if (this.state !== 'open') return;
      this.state = 'closing';
      this.post({ kind: 'close' });
      await this.unlessDead(this.closed);
    } finally {
      cancel();
      this.die('the worker stopped');
    }
  }

  private post(message: ToSpider): void {
    this.worker.postMessage(message);
  }

  private unlessDead<Value>(latch: Latch<Value>): Promise<Value> {
    return Promise.race([latch.opened, this.death.opened.then((cause) => Promise.reject(new WeirError(cause)))]);
  }

  private hear(message: FromSpider): void {
    if (this.isDead) return;
    switch (message.kind) {
      case 'loaded':
        return this.loaded.open(message.manifest);
      case 'opened':
        this.state = 'open';
        return this.opened.open();
      case 'closed':
        return this.closed.open();
      case 'fields':
        return this.onFields(message.changed);
      case 'note':
        return this.onNote(message.line);
      case 'spin':
        return this.die(message.cause, message.id);
      case 'begun':
        return this.begin(message.id);
      case 'result':
        this.pending.get(message.id)?.resolve({ kind: 'result', result: message.result });
        this.pending.delete(message.id);
    }
  }

  private begin(id: number): void {
    const pending = this.pending.get(id);
    this.hasBegunAny = true;
    if (pending !== undefined) pending.hasBegun = true;
  }

  private die(cause: string, culprit?: number): void {
    if (this.isDead) return;
    if (this.state === 'open') this.onDeath(cause);
    this.state = 'dead';
    endThread(this.worker);
    this.death.open(cause);
    // A throw or an exit may come from a timer that an earlier callback left, so only a spin has a culprit.
    for (const [id, { resolve, hasBegun }] of this.pending)
      resolve(hasBegun === true ? { kind: 'crash', cause, isToBlame: id === culprit } : undefined);
    this.pending.clear();
  }
}
