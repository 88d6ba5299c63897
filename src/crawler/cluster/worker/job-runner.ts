import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Job, Worker } from 'bullmq';
import PQueue from 'p-queue';
import { RECONNECT_MS, type RedisConnection } from '../connection.js';
import { type NumberedTask, QUEUE_NAME, type TaskResult } from '../protocol.js';
import type { WorkerChannel } from './channel.js';

/** With `maxStalledCount: 0` a silent worker's job fails, where BullMQ would hand it out again. */
const LOCK_OPTIONS = { maxStalledCount: 0, stalledInterval: 500 };
const LOCK_RENEWAL_MS = 1000;
/** A frozen worker may swallow the call to a job, which then waits until the others look again. */
const DRAIN_DELAY_SECONDS = 1;
const RETURNED: TaskResult = { kind: 'returned' };

type TaskJob = Job<readonly NumberedTask[]>;

export interface RunnerParts {
  readonly connection: RedisConnection;
  readonly prefix: string;
  readonly channel: WorkerChannel;
  readonly concurrency: number;
  readonly lockDuration: number;
  /** It doesn't throw. The token is new each time that a task is taken. */
  readonly process: (task: NumberedTask, token: string) => Promise<TaskResult>;
}

/**
 * Takes jobs while it has a free slot, and runs their tasks. BullMQ's own loop counts jobs, and one job may fill many
 * slots. The tasks of the last job that don't fit wait here.
 */
export class JobRunner {
  private readonly worker: Worker<readonly NumberedTask[]>;
  private readonly limit: PQueue;
  /** By their locks' tokens. */
  private readonly jobs: Map<string, TaskJob> = new Map();
  /** Every call for a job, until that job has ended. */
  private readonly calls: Set<Promise<unknown>> = new Set();
  private readonly name: string = randomBytes(4).toString('hex');
  private lastToken: number = 0;
  private lastJobSize: number = 1;
  /** Slots that are kept for the jobs that have been called for. */
  private reserved: number = 0;
  private state: 'starting' | 'working' | 'stopping' | 'closed' = 'starting';
  private hasSuspect: boolean = false;
  private wake: () => void = () => {};

  constructor(private readonly parts: RunnerParts) {
    const { connection, prefix, channel, concurrency, lockDuration } = parts;
    const options = { ...LOCK_OPTIONS, drainDelay: DRAIN_DELAY_SECONDS, name: channel.id, lockDuration };
    this.worker = new connection.bullmq.Worker(QUEUE_NAME, null, { ...connection.queueOptions(prefix), ...options });
    this.worker.on('error', channel.complain);
    this.limit = new PQueue({ concurrency }).on('next', () => this.wake());
  }

  /** How many tasks it takes at once. */
  get slots(): number {
    if (this.state !== 'working') return 0;
    return this.hasSuspect ? 1 : this.parts.concurrency;
  }

  /** Ends when the runner is stopped. */
  async run(): Promise<void> {
    this.state = 'working';
    void this.renewLocks();
    await this.worker.startStalledCheckTimer();
    while (this.state === 'working') {
      if (this.hasFreeSlot) await this.callForJob(true);
      else await new Promise<void>((resolve) => (this.wake = resolve));
    }
  }

  /** Begins no more tasks, and resolves once those that were begun have ended and the others are given back. */
  async stop(): Promise<void> {
    if (this.state !== 'closed') this.state = 'stopping';
    await this.limit.onIdle();
    await this.parts.connection.briefly(async () => {
      while (this.calls.size > 0) await Promise.all(this.calls);
    });
  }

  close(): Promise<void> {
    this.state = 'closed';
    this.wake();
    return this.worker.close(true);
  }

  private get hasFreeSlot(): boolean {
    const { limit } = this;
    return (
      this.state === 'working' && !this.hasSuspect && limit.pending + limit.size + this.reserved < limit.concurrency
    );
  }

  /** Resolves once a job has been begun, or none has come. */
  private async callForJob(block: boolean): Promise<void> {
    const [token, slots] = [`${this.name}:${++this.lastToken}`, this.lastJobSize];
    this.reserved += slots;
    const taken: Promise<TaskJob | undefined> = this.worker.getNextJob(token, { block }).catch((error: unknown) => {
      this.parts.channel.complain(error);
      return sleep(RECONNECT_MS, undefined);
    });
    const call = taken.then((job) => job && this.runJob(job, token)).finally(() => this.calls.delete(call));
    this.calls.add(call);
    await taken;
    this.reserved -= slots;
    this.wake();
  }

  private async runJob(job: TaskJob, token: string): Promise<void> {
    const { channel } = this.parts;
    // BullMQ leaves a stalled job for the next worker to fail.
    if (job.deferredFailure) {
      await job.moveToFailed(new Error('stalled'), token, false).catch(channel.complain);
      return;
    }
    this.lastJobSize = job.data.length;
    this.jobs.set(token, job);
    await Promise.all(
      job.data.map(async (task) => channel.send(task.id, await this.runTask(task, `${token}:${task.id}`))),
    );
    this.jobs.delete(token);
    if (this.state === 'closed') return;
    // Beside the main loop's call, so that a distant Redis doesn't limit a worker to one job for each round trip.
    if (this.hasFreeSlot) void this.callForJob(false);
    await job.moveToCompleted(null, token, false).catch(channel.complain);
  }

  private async runTask(task: NumberedTask, token: string): Promise<TaskResult> {
    const { channel, process } = this.parts;
    const run = (): Promise<TaskResult> | TaskResult => (this.state === 'working' ? process(task, token) : RETURNED);
    if (this.hasSuspect) return RETURNED;
    if (!task.isAlone) return this.limit.add(run);
    this.hasSuspect = true;
    await this.limit.onIdle();
    await channel.send(task.id, { kind: 'alone' });
    const result = await this.limit.add(run);
    this.hasSuspect = false;
    this.wake();
    return result;
  }

  private async renewLocks(): Promise<void> {
    const { jobs, worker, parts } = this;
    for (; this.state !== 'closed'; await sleep(LOCK_RENEWAL_MS, undefined, { ref: false })) {
      const ids = Array.from(jobs.values(), ({ id = '' }) => id);
      if (ids.length > 0)
        await worker.extendJobLocks(ids, [...jobs.keys()], parts.lockDuration).catch(parts.channel.complain);
    }
  }
}
