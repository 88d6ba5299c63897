import { setImmediate } from 'node:timers/promises';
import type { ThreadPool } from '../executor/thread-pool.js';
import type { Finish } from './order.js';

/** The main thread works for this long before it looks at the threads' results. */
const SLICE_MS = 3;
/** Two batches, so that a thread has the next at hand. */
const TASKS_PER_THREAD = 64;
/**
 * When threads pay. `warmUpMs` is what the first pages take beyond their due, until the code is compiled. A thread takes
 * so long to start that less than `workMs` is sooner done without it.
 */
const WORTH_THREADS = { warmUpMs: 200, pageMs: 0, workMs: 600 };
/** One other core is busy unpacking and compiling already, so a thread there gains less. */
const WORTH_ONE_THREAD = { warmUpMs: 400, pageMs: 0.4, workMs: 3000 };

export interface SharedTask {
  readonly runHere: () => Promise<Finish>;
  /** Gives `null` for a request that only the main thread can deal with. */
  readonly runOn: ((pool: ThreadPool) => Promise<Finish | null>) | undefined;
}

interface Pending extends SharedTask {
  readonly resolve: (finish: Finish) => void;
  readonly reject: (error: unknown) => void;
}

/** Runs a `parallel` spider's callbacks on the main thread, and starts threads to help once there is work enough. */
export class WorkSharing {
  /** The main thread takes from the front, where the requests are due soonest. */
  private readonly waiting: Pending[] = [];
  private pool: ThreadPool | undefined;
  private isPoolOpen: boolean = false;
  private isWorking: boolean = false;
  private isClosed: boolean = false;
  private onThreads: number = 0;
  private done: number = 0;
  private busyMs: number = 0;

  /** `expected` is about how many tasks there will be. */
  constructor(
    private readonly threads: number,
    private readonly expected: number,
    private readonly startPool: () => ThreadPool,
  ) {}

  add({ runHere, runOn }: SharedTask): Promise<Finish> {
    return new Promise((resolve, reject) => this.push({ runHere, runOn, resolve, reject }));
  }

  /** Gives the names of the state that the threads' copies of the spider have changed. */
  async close(): Promise<string[]> {
    this.isClosed = true;
    return (await this.pool?.close()) ?? [];
  }

  private push(task: Pending): void {
    this.waiting.push(task);
    if (!this.isWorking) void this.work();
  }

  private async work(): Promise<void> {
    this.isWorking = true;
    while (this.waiting.length > 0 && !this.isClosed) {
      await setImmediate();
      this.feedThreads();
      const start = performance.now();
      for (let task; performance.now() - start < SLICE_MS && !this.isClosed && (task = this.waiting.shift());) {
        await task.runHere().then(task.resolve, task.reject);
        this.done++;
      }
      this.busyMs += performance.now() - start;
      if (this.pool === undefined && this.needsThreads()) this.openPool();
    }
    this.isWorking = false;
  }

  private needsThreads(): boolean {
    const least = this.threads === 1 ? WORTH_ONE_THREAD : WORTH_THREADS;
    const pageMs = (this.busyMs - least.warmUpMs) / this.done;
    // Early on, a little more warming up than usual would pass for slow pages.
    if (this.isClosed || this.busyMs < 2 * least.warmUpMs || pageMs < least.pageMs) return false;
    return pageMs * Math.max(this.expected - this.done, this.waiting.length) >= least.workMs;
  }

  private openPool(): void {
    this.pool = this.startPool();
    // Whoever starts the pool deals with a failure.
    this.pool.open().then(
      () => ((this.isPoolOpen = true), this.feedThreads()),
      () => {},
    );
  }

  private feedThreads(): void {
    const { pool, threads, waiting } = this;
    if (pool === undefined || !this.isPoolOpen || this.isClosed) return;
    const share = Math.floor(((waiting.length + this.onThreads) * threads) / (threads + 1));
    const count = Math.min(share, threads * TASKS_PER_THREAD) - this.onThreads;
    // A few more tasks are not worth a message while the threads have plenty.
    if (count <= 0 || count < this.onThreads / 2) return;
    for (const task of waiting.splice(-count)) {
      if (task.runOn === undefined) waiting.unshift(task);
      else this.send(task, task.runOn(pool));
    }
  }

  private send(task: Pending, result: Promise<Finish | null>): void {
    this.onThreads++;
    result.then((finish) => {
      if (finish !== null) task.resolve(finish);
      else this.push({ ...task, runOn: undefined });
      if (--this.onThreads === 0) this.feedThreads();
    }, task.reject);
  }
}
