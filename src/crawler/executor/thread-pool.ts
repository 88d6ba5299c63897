/** Runs a spider's callbacks on piscina's threads, for a reparse and for a cluster's worker. */
import { randomUUID } from 'node:crypto';
import { BroadcastChannel, type Worker } from 'node:worker_threads';
import type { Piscina } from 'piscina';
import type { Failure } from '../../document/request/request.js';
import { messageOf, UsageError, WeirError } from '../../util/errors.js';
import type { CallbackOutput, Executor, LinkTest, MetaRefresh } from '../model/executor.js';
import type { LogRecord } from '../model/log.js';
import type { QueuedRequest } from '../model/queued-request.js';
import type { StoredResponse } from '../model/response.js';
import type { Settings } from '../spider/settings.js';
import { headOf, packedBodyOf } from '../storage/packed-response.js';
import { BEAT_MS, createSharedInts } from './heartbeat.js';
import { errorCallbackOf } from './inline-executor.js';
import { LinkAnnouncer } from './known-links.js';
import { decodeOutput, type EncodedOutput } from './output-codec.js';
import { takePiscina } from './piscina.js';
import type { LoadedSpider } from './project.js';
import {
  TASK_NUMBER,
  THREAD_ID,
  type ThreadMessage,
  type ThreadReply,
  type ThreadResult,
  type ThreadSetup,
  type ThreadTask,
} from './thread-messages.js';
import { describeCall, RAISE_ADVICE, Stopwatch } from './watchdog.js';

/** A message costs about as much as a small page. */
const MAX_BATCH = 32;
/** One to work on, and one to start on while the main thread is busy. */
const BATCHES_PER_THREAD = 2;
/** How long a thread may take to finish its task, once the pool closes. */
const CLOSE_MS = 1000;
const MAX_DEATHS_IN_A_ROW = 3;

export interface PoolSpider extends Pick<ThreadSetup, 'args' | 'kind' | 'manifest'> {
  readonly loaded: LoadedSpider;
  readonly settings: Settings;
}

export interface ThreadPoolOptions {
  readonly size: number;
  /**
   * For a cluster's worker: async callbacks overlap as in a crawl, and a dead thread is replaced. Otherwise a thread
   * runs one callback at a time, and a timeout or a death is the end of the run.
   */
  readonly overlaps: boolean;
  readonly onNote: (line: string, entry?: LogRecord) => void;
  /** Told after the calls that the death has rejected, if there were any. */
  readonly onDeath: (cause: string) => void;
}

/** A thread has died, or was ended because it was blocked for `callbackTimeoutMs`. */
export class ThreadCrash extends WeirError {
  /** A throw or an exit may come from a timer that an earlier callback left, so only a block has a culprit. */
  isToBlame: boolean = false;
}

interface PendingTask {
  readonly task: ThreadTask;
  readonly resolve: (result: ThreadResult) => void;
  readonly reject: (error: unknown) => void;
}

interface Batch {
  readonly pending: readonly PendingTask[];
  readonly progress: Int32Array;
}

function unwrap<Value>(reply: ThreadReply<Value>): Value {
  if ('value' in reply) return reply.value;
  throw reply.isUsage ? new UsageError(reply.fault) : new WeirError(reply.fault);
}

function describeDeath(error: unknown, call?: string): string {
  const cause = messageOf(error).replace(/^worker exited with code: (\d+)$/, 'process.exit($1) was called');
  return `A worker thread died${call === undefined ? '' : ` in ${call}`}: ${cause}`;
}

export class ThreadPool implements Executor {
  private readonly piscina: Piscina;
  private readonly setup: ThreadSetup;
  private readonly opened: Promise<unknown>;
  private readonly waiting: PendingTask[] = [];
  private readonly batches: Set<Batch> = new Set();
  private readonly linkChannel: BroadcastChannel = new BroadcastChannel(randomUUID()).unref();
  private readonly links: LinkAnnouncer = new LinkAnnouncer((json) => this.linkChannel.postMessage(json));
  /** Known from the moment at which a thread is ended or dies, until `onDeath` is told. */
  private death: { readonly message: string; readonly culprit?: Batch } | undefined;
  /** How many threads have died since a callback last began. */
  private deathsInARow: number = 0;

  constructor(
    private readonly spider: PoolSpider,
    private readonly options: ThreadPoolOptions,
  ) {
    const { loaded, args, kind, manifest } = spider;
    const { pageStore, ...settings } = { ...spider.settings, extensions: [] };
    const { overlaps } = options;
    const source = { file: loaded.file, name: loaded.spider.name, manifest, env: { ...process.env } };
    const hasPageStore = !overlaps && pageStore !== null;
    const shared = { linkChannel: this.linkChannel.name, closing: createSharedInts() };
    this.setup = { ...source, args, kind, settings, hasPageStore, overlaps, ...shared };
    this.piscina = takePiscina(options.size, this.setup)
      .on('error', (error: unknown) => (this.death = { message: describeDeath(error) }))
      .on('workerDestroy', () => this.noteDeath())
      .on('message', (message: ThreadMessage) => {
        if ('note' in message) options.onNote(message.note, message.entry);
        else if ('beats' in message) this.watchForBlocks(message.threadId, message.beats);
      });
    this.opened = Promise.all(this.onEachThread(options.size, 'open', this.setup));
    this.opened.catch(() => {});
  }

  /** Resolves once the spider is open on each thread. Calls need not wait for this. */
  async open(): Promise<void> {
    await this.opened;
  }

  async run(
    request: QueuedRequest,
    response: StoredResponse,
    isKnown?: LinkTest,
  ): Promise<CallbackOutput | MetaRefresh> {
    const packed = packedBodyOf(response);
    const result = await this.add(packed ? { request, head: headOf(response), packed } : { request, response });
    return Array.isArray(result) ? decodeOutput(result, request, this.links.watch(isKnown)) : (result as MetaRefresh);
  }

  async recover(request: QueuedRequest, failure: Failure): Promise<CallbackOutput> {
    if (errorCallbackOf(this.spider.loaded.spider, request) === undefined) return { items: [], requests: [], failure };
    return decodeOutput((await this.add({ request, failure })) as EncodedOutput, request);
  }

  /**
   * Has the thread itself read the page that one of `runs` stored. Gives a function that makes the output when it is
   * wanted, or `null`, with no callback run, for anything but a plain 2xx page.
   */
  async runStored(
    request: QueuedRequest,
    runs: readonly number[],
    fingerprint: string,
    isKnown?: LinkTest,
  ): Promise<(() => CallbackOutput) | null> {
    const result = await this.add({ request, runs, fingerprint });
    return Array.isArray(result)
      ? (): CallbackOutput => decodeOutput(result, request, this.links.watch(isKnown))
      : null;
  }

  /** Closes each copy of the spider, and gives the names of the state that they changed. Unanswered calls stay so. */
  async close(): Promise<string[]> {
    if (Atomics.exchange(this.setup.closing, 0, 1) !== 0) return [];
    const { piscina, options, spider } = this;
    this.links.close();
    this.linkChannel.close();
    const wasBusy = this.batches.size > 0;
    const limitMs = options.overlaps ? spider.settings.callbackTimeoutMs : CLOSE_MS;
    const force = (): void => {
      // In a reparse, only a thread that is in a task: to end one while it opens or closes lmdb can abort the process.
      for (const thread of piscina.threads)
        if (options.overlaps || this.runningOn(thread).length > 0)
          this.end(thread, 'close() passed callbackTimeoutMs.');
    };
    const timer = limitMs === null ? undefined : setInterval(force, limitMs);
    const closings = await Promise.allSettled(this.onEachThread<string[]>(piscina.threads.length, 'close', null));
    clearInterval(timer);
    await piscina.destroy();
    return closings.flatMap((closing) => {
      if (closing.status === 'fulfilled') return closing.value;
      // A run that closes with tasks in hand has been stopped, or has failed already.
      if (wasBusy && closing.reason instanceof ThreadCrash) return [];
      throw closing.reason;
    });
  }

  private get isClosing(): boolean {
    return this.setup.closing[0] !== 0;
  }

  private onEachThread<Value>(count: number, name: string, task: unknown): Promise<Value>[] {
    return Array.from({ length: count }, () =>
      this.piscina.run(task, { name }).then(unwrap<Value>, (error: unknown) => Promise.reject(this.crash(error))),
    );
  }

  private add(task: ThreadTask): Promise<ThreadResult> {
    return new Promise((resolve, reject) => {
      // After the promise jobs of this turn, which bring the rest of the batch.
      if (this.waiting.push({ task, resolve, reject }) === 1) process.nextTick(() => this.dispatch());
    });
  }

  /** Batches shrink with the queue, so that a few slow tasks still spread over all the threads. */
  private dispatch(): void {
    const { waiting, batches, options } = this;
    const maxBatches = options.overlaps ? Infinity : options.size * BATCHES_PER_THREAD;
    const size = Math.min(Math.max(Math.ceil(waiting.length / maxBatches), 1), MAX_BATCH);
    while (waiting.length > 0 && batches.size < maxBatches && !this.isClosing)
      void this.runBatch({ pending: waiting.splice(0, size), progress: createSharedInts(2) });
  }

  private async runBatch(batch: Batch): Promise<void> {
    const { pending, progress } = batch;
    this.batches.add(batch);
    const reply = (await this.piscina
      .run({ tasks: pending.map(({ task }) => task), progress })
      .catch((error: unknown) => this.crash(error, batch))) as ThreadReply<ThreadResult[]> | ThreadCrash;
    this.batches.delete(batch);
    if (this.isClosing) return;
    const hasBegun = progress[THREAD_ID] !== 0;
    if (hasBegun) this.deathsInARow = 0;
    try {
      if (!(reply instanceof ThreadCrash)) unwrap(reply).forEach((result, index) => pending[index].resolve(result));
      else if (hasBegun || !this.options.overlaps) throw reply;
      else if (this.deathsInARow < MAX_DEATHS_IN_A_ROW) this.waiting.push(...pending);
      else throw new WeirError(`The spider's code keeps ending its thread before any callback runs. ${reply.message}`);
    } catch (error) {
      for (const { reject } of pending) reject(error);
    }
    this.dispatch();
  }

  private crash(error: unknown, batch?: Batch): ThreadCrash {
    const { message, culprit } = (this.death ??= { message: describeDeath(error, batch && this.describeTask(batch)) });
    return Object.assign(new ThreadCrash(message), { isToBlame: culprit !== undefined && culprit === batch });
  }

  private noteDeath(): void {
    this.deathsInARow++;
    setImmediate(() => {
      if (!this.isClosing) this.options.onDeath(this.death?.message ?? describeDeath('process.exit() was called'));
      this.death = undefined;
    });
  }

  /** The thread's own watchdog times the callbacks that wait, but can't act while one blocks it. */
  private watchForBlocks(threadId: number, beats: Int32Array): void {
    const thread = this.piscina.threads.find((each) => each.threadId === threadId);
    if (thread === undefined) return;
    let lastBeats = 0;
    let stopwatch = new Stopwatch();
    const timer = setInterval(() => {
      if (lastBeats !== (lastBeats = Atomics.load(beats, 0))) return void (stopwatch = new Stopwatch());
      const isWorthNaming = stopwatch.add(BEAT_MS);
      const stuck = stopwatch.describe(this.runningOn(thread).map((batch) => this.describeTask(batch) ?? ''));
      if (stopwatch.ms >= (this.spider.settings.callbackTimeoutMs ?? Infinity))
        this.end(thread, `${stuck}. ${RAISE_ADVICE}`);
      else if (isWorthNaming) this.options.onNote(`${stuck}.`);
    }, BEAT_MS).unref();
    thread.once('exit', () => clearInterval(timer));
  }

  private end(thread: Worker, message: string): void {
    const running = this.runningOn(thread);
    this.death = { message, culprit: running.length === 1 ? running[0] : undefined };
    void thread.terminate();
  }

  private runningOn({ threadId }: Worker): Batch[] {
    return [...this.batches].filter(({ progress }) => progress[THREAD_ID] === threadId && progress[TASK_NUMBER] > 0);
  }

  private describeTask({ pending, progress }: Batch): string | undefined {
    const number = Atomics.load(progress, TASK_NUMBER);
    if (number === 0) return undefined;
    const { task } = pending[number - 1];
    const { request } = task;
    const method = 'failure' in task ? (request.onError ?? 'onError') : request.callback;
    return describeCall(this.spider.loaded.spider, { method, request });
  }
}
