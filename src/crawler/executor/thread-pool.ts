/**
 * Worker threads that take tasks in batches, since a message costs about as much as a small page. Each marks in shared
 * memory which task it is on, so that the task on which it dies can be named. tinypool does neither.
 */
import type { Worker } from 'node:worker_threads';
import { endThread, interruptWhenBlocked } from './interrupter.js';
import { createPulse, type Pulse } from './pulse.js';
import { BEGUN, CLOSING, MARK_COUNT } from './thread-marks.js';
import { threadFor } from './thread-spare.js';

const MAX_BATCH = 32;
/** One to work on, and one to start on while the main thread is busy. */
const BATCHES_PER_THREAD = 2;
/** How long a thread may take to finish its task and close, before it is ended by force. */
const CLOSE_MS = 1000;

/** A thread's first message. A spare that is not wanted gets `null`. */
export interface ThreadData<Setup> {
  readonly setup: Setup;
  /** A spare starts before the project's own code, which may set variables. */
  readonly env: NodeJS.ProcessEnv;
  readonly marks: Int32Array;
  readonly pulse: Pulse;
}

/** A line for the user. After a fatal one the thread is blocked for good, and must be ended. */
export interface ThreadNote {
  readonly note: string;
  readonly isFatal?: boolean;
}

export type ToThread<Task> = { readonly tasks: readonly Task[] } | { readonly close: true };
export type FromThread<Result, Farewell> =
  { readonly results: readonly Result[] } | { readonly farewell: Farewell } | ThreadNote;

interface DownloadRequest<Task, Result> {
  readonly task: Task;
  readonly resolve: (result: Result) => void;
}

interface Thread<Task, Result> {
  readonly worker: Worker;
  readonly marks: Int32Array;
  /** Sent and not yet answered, in order. */
  readonly orders: DownloadRequest<Task, Result>[];
  answered: number;
  readonly exited: Promise<unknown>;
}

export interface PoolOptions<Task> {
  /** A module that calls `serveTasks`. */
  readonly entry: URL;
  readonly size: number;
  readonly setup: unknown;
  readonly onNote: (note: ThreadNote) => void;
  /** A thread has died, perhaps on a task. Its tasks are never answered. */
  readonly onDeath: (cause: Error, task: Task | undefined) => void;
}

export class ThreadPool<Task, Result, Farewell> {
  private readonly threads: Thread<Task, Result>[];
  private readonly queue: DownloadRequest<Task, Result>[] = [];
  private readonly farewells: Farewell[] = [];
  private isDispatchDue: boolean = false;
  private isClosed: boolean = false;

  constructor(private readonly options: PoolOptions<Task>) {
    this.threads = Array.from({ length: options.size }, () => this.spawn());
  }

  run(task: Task): Promise<Result> {
    return new Promise((resolve) => {
      this.queue.push({ task, resolve });
      if (this.isDispatchDue) return;
      this.isDispatchDue = true;
      // After the promise jobs of this turn, which bring the rest of the batch.
      process.nextTick(() => this.dispatch());
    });
  }

  /** Gives what each thread said as it closed. Tasks that are not answered by then never are. */
  async close(): Promise<Farewell[]> {
    this.isClosed = true;
    for (const { worker, marks } of this.threads) {
      Atomics.store(marks, CLOSING, 1);
      worker.postMessage({ close: true } satisfies ToThread<Task>);
    }
    // Only a thread that is still in a task: to end one while it opens or closes lmdb can abort the process.
    const force = setInterval(() => {
      for (const thread of this.threads) if (this.taskOf(thread) !== undefined) endThread(thread.worker);
    }, CLOSE_MS);
    await Promise.all(this.threads.map(({ exited }) => exited));
    clearInterval(force);
    return this.farewells;
  }

  private spawn(): Thread<Task, Result> {
    const { entry, setup, onNote, onDeath } = this.options;
    const marks = new Int32Array(new SharedArrayBuffer(MARK_COUNT * Int32Array.BYTES_PER_ELEMENT));
    const worker = threadFor(entry);
    const pulse = createPulse();
    interruptWhenBlocked(pulse, worker);
    worker.postMessage({ setup, env: { ...process.env }, marks, pulse } satisfies ThreadData<unknown>);
    const exited = new Promise((resolve) => worker.once('exit', resolve));
    const thread: Thread<Task, Result> = { worker, marks, orders: [], answered: 0, exited };
    let cause: Error | undefined;
    worker.on('error', (error: unknown) => (cause = error instanceof Error ? error : new Error(String(error))));
    worker.on('exit', (status) => {
      if (!this.isClosed || cause !== undefined)
        onDeath(cause ?? new Error(`process.exit(${status}) was called`), this.taskOf(thread));
    });
    worker.on('message', (message: FromThread<Result, Farewell>) => {
      if ('note' in message) {
        if (message.isFatal === true) endThread(worker);
        return onNote(message);
      }
      if ('farewell' in message) return void this.farewells.push(message.farewell);
      const orders = thread.orders.splice(0, message.results.length);
      thread.answered += orders.length;
      this.dispatch();
      orders.forEach(({ resolve }, index) => resolve(message.results[index]));
    });
    return thread;
  }

  private taskOf({ marks, orders, answered }: Thread<Task, Result>): Task | undefined {
    const begun = Atomics.load(marks, BEGUN);
    return begun > 0 ? orders.at(begun - 1 - answered)?.task : undefined;
  }

  /** Batches shrink with the queue, so that a few slow tasks still spread over all the threads. */
  private dispatch(): void {
    this.isDispatchDue = false;
    const { queue, threads } = this;
    const size = Math.min(Math.ceil(queue.length / (threads.length * BATCHES_PER_THREAD)), MAX_BATCH);
    while (queue.length > 0 && !this.isClosed) {
      const idlest = threads.reduce((a, b) => (b.orders.length < a.orders.length ? b : a));
      if (idlest.orders.length >= size * BATCHES_PER_THREAD) return;
      const batch = queue.splice(0, size);
      idlest.orders.push(...batch);
      idlest.worker.postMessage({ tasks: batch.map(({ task }) => task) } satisfies ToThread<Task>);
    }
  }
}
