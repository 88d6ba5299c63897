import { setTimeout as sleep } from 'node:timers/promises';
import type { Worker } from 'bullmq';
import { messageOf } from '../../../util/errors.js';
import type { LoadedSpider } from '../../executor/project.js';
import { ThreadPool } from '../../executor/thread-pool.js';
import type { Settings } from '../../spider/settings.js';
import { RECONNECT_MS, type RedisConnection } from '../connection.js';
import type { CoordinatorLock } from '../coordinator-lock.js';
import { HEARTBEAT_MS, lockDurationMs, QUEUE_NAME, type TaskResult } from '../protocol.js';
import type { RunConfig } from '../settings.js';
import { WorkerChannel } from './channel.js';
import { type TaskJob, TaskProcessor } from './task-processor.js';

/** A coordinator that is merely busy lets its lock expire too. */
const MAX_ABSENCES = 60_000 / HEARTBEAT_MS;
/** With `maxStalledCount: 0` a silent worker's job fails, where BullMQ would hand it out again. */
const LOCK_OPTIONS = { maxStalledCount: 0, stalledInterval: 500, lockRenewTime: 1000 };
/** A frozen worker may swallow the call to a job, which then waits until the others look again. */
const POLL_OPTIONS = { drainDelay: 1, runRetryDelay: RECONNECT_MS };
const STOPPED = 'Stopped.';

export interface SessionParts {
  readonly connection: RedisConnection;
  readonly lock: CoordinatorLock;
  readonly session: string;
  readonly config: RunConfig;
  readonly settings: Settings;
  readonly loaded: LoadedSpider;
  readonly onNote: (line: string) => void;
}

/** A worker's service to one coordinator: a BullMQ worker on its queue, and a new copy of the spider. */
export class WorkerSession {
  private readonly channel: WorkerChannel;
  private readonly pool: ThreadPool;
  private readonly processor: TaskProcessor;
  private readonly worker: Worker;
  private readonly active: Set<Promise<TaskResult>> = new Set();
  private end!: (why: string) => void;
  private readonly ended: Promise<string> = new Promise((resolve) => (this.end = resolve));
  private fault: { readonly error: unknown } | undefined;
  private state: 'starting' | 'working' | 'stopping' | 'over' = 'starting';
  private hasSuspect: boolean = false;

  constructor(private readonly parts: SessionParts) {
    const { connection, lock, session, config, settings, loaded } = parts;
    const [prefix, lockDuration] = [lock.prefix(session), lockDurationMs(settings)];
    this.channel = new WorkerChannel(connection, prefix, lockDuration);
    const onNote = (line: string): void => {
      parts.onNote(line);
      void this.channel.report({ kind: 'note', line });
    };
    const onDeath = (cause: string): void =>
      onNote(`The spider's thread has ended, and will be started again: ${cause}`);
    this.pool = new ThreadPool({ ...config, loaded, settings }, { size: 1, overlaps: true, onNote, onDeath });
    this.processor = new TaskProcessor(settings, this.pool, this.channel, (error) => this.fail(error));
    const options = {
      ...LOCK_OPTIONS,
      ...POLL_OPTIONS,
      name: this.channel.id,
      lockDuration,
      concurrency: settings.concurrency,
      autorun: false,
    };
    const take = (job: TaskJob): Promise<TaskResult> => this.take(job);
    this.worker = new connection.bullmq.Worker(QUEUE_NAME, take, { ...connection.queueOptions(prefix), ...options });
    this.worker.on('error', this.channel.complain);
  }

  /** Takes no more jobs, and ends once those that it has are done. */
  stop(): void {
    if (this.state === 'over') return;
    this.state = 'stopping';
    const closed = this.worker.close();
    void Promise.all(this.active)
      .then(() => this.parts.connection.briefly(() => closed))
      .then(() => this.end(STOPPED));
  }

  /** Throws if the worker is unfit to go on, once the coordinator has been told why. */
  async run(): Promise<void> {
    const { connection, lock, session, onNote } = this.parts;
    void this.watchCoordinator();
    this.pool.open().then(
      () => this.state === 'starting' && this.join(),
      (error: unknown) => this.state === 'starting' && this.fail(error),
    );
    const why = await this.ended;
    this.state = 'stopping';
    const closed = this.worker.close(true);
    await Promise.all([connection.briefly(() => closed), this.processor.close()]);
    const changedFields = await this.pool.close().catch((error: unknown) => (this.fail(error), []));
    this.state = 'over';
    await connection.briefly(async () => {
      await this.channel.report({ kind: 'left', changedFields, problem: this.fault && messageOf(this.fault.error) });
      // Otherwise the coordinator clears up, after it has let go of the lock.
      if (why !== STOPPED && (await lock.readHolder())?.session !== session)
        await connection.sweep(lock.prefix(session));
    });
    await this.channel.close();
    if (this.fault !== undefined) throw this.fault.error;
    onNote(`${why} Downloads here: ${this.processor.downloads}. Callbacks: ${this.processor.calls}.`);
  }

  private fail(error: unknown): void {
    this.fault ??= { error };
    this.stop();
  }

  private join(): void {
    const { config, loaded, onNote } = this.parts;
    this.state = 'working';
    this.worker.run().catch((error: unknown) => this.fail(error));
    void this.sendHeartbeat();
    onNote(`Joined a ${config.kind} of "${loaded.spider.name}", taking ${this.worker.concurrency} at a time.`);
  }

  private async take(job: TaskJob): Promise<TaskResult> {
    if (this.hasSuspect || this.state !== 'working') return { kind: 'returned' };
    const result = job.data.isAlone ? this.processAlone(job) : this.processor.process(job);
    this.active.add(result);
    return result.finally(() => this.active.delete(result));
  }

  private async processAlone(job: TaskJob): Promise<TaskResult> {
    this.hasSuspect = true;
    this.worker.concurrency = 1;
    await Promise.all(this.active);
    await this.channel.reportProgress(job, { kind: 'alone' });
    const result = await this.processor.process(job);
    this.hasSuspect = false;
    this.worker.concurrency = this.parts.settings.concurrency;
    return result;
  }

  /** While Redis is down no read ends, so that doesn't count as the coordinator's absence. */
  private async watchCoordinator(): Promise<void> {
    const { connection, lock, session } = this.parts;
    // One that has gone before it could hear of this worker is not waited for.
    for (let absences = MAX_ABSENCES; this.state !== 'over'; await sleep(HEARTBEAT_MS)) {
      await this.sendHeartbeat();
      const holder = await lock.readHolder().catch(connection.complain);
      absences = holder === undefined ? absences + 1 : 0;
      if (absences > MAX_ABSENCES) this.end('The coordinator has gone.');
      if (holder === undefined) continue;
      if (holder.session !== session) this.end('Another coordinator has taken over.');
      else if (holder.hasEnded) this.end('The run has ended.');
      else this.channel.coordinatorUntil = holder.heldUntil;
    }
  }

  private sendHeartbeat(): Promise<void> {
    return this.channel.report({ kind: 'heartbeat', slots: this.state === 'working' ? this.worker.concurrency : 0 });
  }
}
