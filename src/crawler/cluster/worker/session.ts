import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { QueueEventsProducer, Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import { messageOf } from '../../../util/errors.js';
import { within } from '../../../util/timeouts.js';
import type { LoadedSpider } from '../../executor/project.js';
import { ThreadPool } from '../../executor/thread-pool.js';
import type { Settings } from '../../spider/settings.js';
import { RECONNECT_MS, type RedisConnection } from '../connection.js';
import type { CoordinatorLock, LockHolder } from '../coordinator-lock.js';
import {
  type Grant,
  HEARTBEAT_MS,
  lockDurationMs,
  MAX_EVENTS,
  QUEUE_NAME,
  type RemoteTask,
  type TaskResult,
  type WorkerReport,
} from '../protocol.js';
import type { RunConfig } from '../settings.js';
import { type TaskJob, TaskProcessor } from './task-processor.js';

/** A coordinator that is merely busy lets its lock expire too. */
const MAX_ABSENCES = 60_000 / HEARTBEAT_MS;
/** With `maxStalledCount: 0` a silent worker's job fails, where BullMQ would hand it out again. */
const WORKER_OPTIONS = {
  maxStalledCount: 0,
  stalledInterval: 500,
  lockRenewTime: 1000,
  drainDelay: 1,
};
const GRANTS_PER_READ = 256;
const DISMISSED =
  'This worker was silent for too long, or Redis lost its jobs, so the coordinator has given its work to others.';

export interface SessionParts {
  readonly connection: RedisConnection;
  readonly lock: CoordinatorLock;
  readonly session: string;
  readonly config: RunConfig;
  readonly settings: Settings;
  readonly loaded: LoadedSpider;
  readonly onNote: (line: string) => void;
}

/** A worker's service to one coordinator, under a name that is never used again. */
export class WorkerSession {
  private readonly id: string = `${hostname().replaceAll(/[^\w.-]/g, '_')}-${process.pid}-${randomBytes(4).toString('hex')}`;
  private readonly prefix: string;
  private readonly events: QueueEventsProducer;
  private readonly pool: ThreadPool;
  private readonly processor: TaskProcessor;
  private readonly active: Set<Promise<TaskResult>> = new Set();
  /** By their locks' tokens, the downloads that have asked to send. */
  private readonly asking: Map<string | undefined, (grant: Grant) => void> = new Map();
  private end!: (why: string) => void;
  private readonly ended: Promise<string> = new Promise((resolve) => (this.end = resolve));
  private worker: Worker<RemoteTask, TaskResult> | undefined;
  private holder: LockHolder | undefined;
  private fault: { readonly error: unknown } | undefined;
  private state: 'starting' | 'working' | 'stopping' | 'over' = 'starting';
  private hasSuspect: boolean = false;

  constructor(private readonly parts: SessionParts) {
    const { connection, lock, session, config, settings, loaded } = parts;
    this.prefix = lock.prefix(session);
    this.events = new connection.bullmq.QueueEventsProducer(QUEUE_NAME, connection.queueOptions(this.prefix));
    this.events.on('error', connection.complain);
    const onNote = (line: string): void => {
      parts.onNote(line);
      void this.report({ worker: this.id, kind: 'note', line });
    };
    const onDeath = (cause: string): void =>
      onNote(`The spider's thread has ended, and will be started again: ${cause}`);
    this.pool = new ThreadPool({ ...config, loaded, settings }, { size: 1, overlaps: true, onNote, onDeath });
    this.processor = new TaskProcessor({
      settings,
      executor: this.pool,
      askToSend: (job) => this.askToSend(job),
      hasCoordinator: () => performance.now() < (this.holder?.heldUntil ?? 0),
      report: (job, progress) =>
        this.publish({
          eventName: 'progress',
          jobId: job.id,
          data: JSON.stringify(progress),
        }),
      onFault: (error) => this.fail(error),
    });
  }

  /** Takes no more jobs, and ends once those that it has are done. */
  stop(): void {
    if (this.state === 'over') return;
    this.state = 'stopping';
    const closed = this.worker?.close();
    void Promise.allSettled(this.active)
      .then(() => this.parts.connection.briefly(() => closed))
      .then(() => this.end('Stopped.'));
  }

  /** Throws if the worker is unfit to go on, once the coordinator has been told why. */
  async run(): Promise<void> {
    const { connection, lock, session, onNote } = this.parts;
    const grants = connection.redis.duplicate().on('error', connection.complain);
    void this.watchCoordinator();
    void this.readGrants(grants);
    this.pool.open().then(
      () => this.join(),
      (error: unknown) => this.state === 'starting' && this.fail(error),
    );
    const why = await this.ended;
    this.state = 'stopping';
    await connection.briefly(() => this.worker?.close(true));
    await this.processor.close();
    const changedFields = await this.pool.close().catch((error: unknown) => (this.fail(error), []));
    this.state = 'over';
    grants.disconnect();
    const problem = this.fault && messageOf(this.fault.error);
    await connection.briefly(async () => {
      await this.report({
        worker: this.id,
        kind: 'left',
        changedFields,
        problem,
      });
      // Otherwise the coordinator clears up, after it has let go of the lock.
      if (why !== 'Stopped.' && (await lock.readHolder())?.session !== session) await connection.sweep(this.prefix);
    });
    await this.events.close();
    if (this.fault !== undefined) throw this.fault.error;
    onNote(`${why} Downloads here: ${this.processor.downloads}. Callbacks: ${this.processor.calls}.`);
  }

  private fail(error: unknown): void {
    this.fault ??= { error };
    this.stop();
  }

  private join(): void {
    const { connection, settings, config, loaded, onNote } = this.parts;
    if (this.state !== 'starting') return;
    const { concurrency } = settings;
    const timing = {
      lockDuration: lockDurationMs(settings),
      runRetryDelay: RECONNECT_MS,
    };
    const options = {
      ...connection.queueOptions(this.prefix),
      ...WORKER_OPTIONS,
      ...timing,
      concurrency,
    };
    const worker: Worker<RemoteTask, TaskResult> = new connection.bullmq.Worker(
      QUEUE_NAME,
      (job) => this.take(worker, job),
      options,
    );
    this.worker = worker.on('error', (error) => this.complain(error));
    this.state = 'working';
    void this.sendHeartbeat();
    onNote(`Joined a ${config.kind} of "${loaded.spider.name}", taking ${concurrency} at a time.`);
  }

  private async take(worker: Worker<RemoteTask, TaskResult>, job: TaskJob): Promise<TaskResult> {
    if (this.hasSuspect || this.state !== 'working') return { kind: 'returned' };
    const result = job.data.isAlone ? this.processAlone(worker, job) : this.processor.process(job);
    this.active.add(result);
    return result.finally(() => this.active.delete(result));
  }

  private async processAlone(worker: Worker<RemoteTask, TaskResult>, job: TaskJob): Promise<TaskResult> {
    this.hasSuspect = true;
    worker.concurrency = 1;
    try {
      await Promise.allSettled(this.active);
      await job.updateProgress({ kind: 'alone' });
      return await this.processor.process(job);
    } finally {
      this.hasSuspect = false;
      worker.concurrency = this.parts.settings.concurrency;
    }
  }

  private async askToSend(job: TaskJob): Promise<number | undefined> {
    const patienceMs = lockDurationMs(this.parts.settings);
    const beginBy = performance.now() + patienceMs;
    const answer = new Promise<Grant>((resolve) => this.asking.set(job.token, resolve));
    job
      .updateProgress({ kind: 'ready', worker: this.id, token: job.token })
      .catch((error: unknown) => this.complain(error));
    const grant = await within(patienceMs, answer);
    this.asking.delete(job.token);
    return grant?.isGranted === true && performance.now() < beginBy ? grant.time : undefined;
  }

  private async readGrants(redis: Redis): Promise<void> {
    const key = `${this.prefix}:${this.id}`;
    while (this.state !== 'over') {
      const [first, others] = await Promise.all([redis.blpop(key, 1), redis.lpop(key, GRANTS_PER_READ)]).catch(() =>
        sleep(RECONNECT_MS, []),
      );
      for (const json of [...(first?.slice(1) ?? []), ...(others ?? [])]) {
        const grant = JSON.parse(json) as Grant;
        this.asking.get(grant.token)?.(grant);
      }
    }
  }

  /** While Redis is down no read ends, so that doesn't count as the coordinator's absence. */
  private async watchCoordinator(): Promise<void> {
    const { connection, lock, session } = this.parts;
    // One that has gone before it could hear of this worker is not waited for.
    for (let absences = MAX_ABSENCES; this.state !== 'over'; await sleep(HEARTBEAT_MS)) {
      const [, holder] = await Promise.all([this.sendHeartbeat(), lock.readHolder().catch(connection.complain)]);
      absences = holder === undefined ? absences + 1 : 0;
      if (absences > MAX_ABSENCES) this.end('The coordinator has gone.');
      if (holder === undefined) continue;
      if (holder.session !== session) this.end('Another coordinator has taken over.');
      else if (holder.hasEnded) this.end('The run has ended.');
      else this.holder = holder;
    }
  }

  private sendHeartbeat(): Promise<void> {
    const slots = this.state === 'working' ? (this.worker?.concurrency ?? 0) : 0;
    return this.report({ worker: this.id, kind: 'heartbeat', slots });
  }

  private report(report: WorkerReport): Promise<void> {
    return this.publish({ eventName: 'report', json: JSON.stringify(report) });
  }

  private publish<Event extends { eventName: string }>(event: Event): Promise<void> {
    return this.events.publishEvent(event, MAX_EVENTS).catch(this.parts.connection.complain);
  }

  /** BullMQ gives a numeric code to the errors about a job or a lock that is gone. */
  private complain(error: unknown): void {
    const { connection } = this.parts;
    const isGone = typeof (error as { code?: unknown }).code === 'number' || messageOf(error).includes('renew lock');
    if (isGone) connection.noteSparingly(DISMISSED);
    else connection.complain(error);
  }
}
