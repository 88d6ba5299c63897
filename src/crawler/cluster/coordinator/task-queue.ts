import { EventEmitter } from 'node:events';
import type { Queue, QueueEvents, QueueEventsListener, QueueEventsProducer } from 'bullmq';
import PQueue from 'p-queue';
import type { TemporaryFile } from '../../model/response.js';
import { type RedisConnection, SILENT_SOCKET_MS } from '../connection.js';
import { nameFileList, receiveFile } from '../file-relay.js';
import {
  type Grant,
  MAX_EVENTS,
  QUEUE_NAME,
  type RemoteTask,
  type TaskProgress,
  type TaskResult,
  type WorkerReport,
} from '../protocol.js';

/** BullMQ must never run a job again by itself, and a job may hold a password, so none is kept. */
const JOB_OPTIONS = { attempts: 1, removeOnComplete: true, removeOnFail: true };
/** So that a killed coordinator leaves no pages behind. */
const EVENTS_LIFE_MS = 60_000;

/** Any part of a task that is `lost` may have been done, or may yet be. A `withdrawn` one never reached Redis. */
export type TaskEnd =
  TaskResult | { readonly kind: 'lost'; readonly cause: string; readonly isToBlame: boolean } | { kind: 'withdrawn' };

interface CustomEvents extends QueueEventsListener<TaskResult> {
  report: (event: { worker: string; json: string }, id: string) => void;
  missing: (event: { json: string }, id: string) => void;
}

/** The coordinator's end of the BullMQ queue. It adds no more jobs than the workers have slots, so none waits in Redis. */
export class TaskQueue extends EventEmitter<{
  progress: [id: string, TaskProgress];
  report: [worker: string, WorkerReport];
  stop: [];
}> {
  /** No more downloads are granted, and nothing that may never come is waited for. */
  isStopping: boolean = false;
  private readonly limit: PQueue = new PQueue({ autoStart: false });
  private readonly inRedis: Map<string, { readonly finish: (end: TaskEnd) => void; isAlone: boolean }> = new Map();
  private readonly producer: QueueEventsProducer;
  /** Made with the first job, so that a coordinator that never had a worker has no key that lasts. */
  private queue: Queue<RemoteTask> | undefined;
  private events: QueueEvents<TaskResult>;
  private lastEventId: string = '0';
  private lastTaskId: number = 0;
  private isAbandoned: boolean = false;

  constructor(
    private readonly connection: RedisConnection,
    private readonly prefix: string,
    private readonly onFreeSlot: () => void,
  ) {
    super();
    this.limit.on('next', onFreeSlot);
    this.producer = new connection.bullmq.QueueEventsProducer(QUEUE_NAME, connection.queueOptions(prefix));
    this.producer.on('error', connection.complain);
    this.events = this.listen();
    connection.redis.on('ready', this.listenAgain);
  }

  /** How many more tasks could start at once. It is negative if some are waiting. */
  get freeSlots(): number {
    return (this.limit.isPaused ? 0 : this.limit.concurrency) - this.limit.pending - this.limit.size;
  }

  setSlots(slots: number): void {
    if (slots === 0) return this.limit.pause();
    this.limit.concurrency = slots;
    this.limit.start();
    this.onFreeSlot();
  }

  add(task: RemoteTask): { readonly id: string; readonly end: Promise<TaskEnd> } {
    const id = `t${++this.lastTaskId}`;
    return { id, end: this.isAbandoned ? this.run(id, task) : this.limit.add(() => this.run(id, task)) };
  }

  answer(worker: string, grant: Grant): void {
    this.connection.gatherWrites();
    this.connection.redis.rpush(`${this.prefix}:${worker}`, JSON.stringify(grant)).catch(this.connection.complain);
  }

  /** Takes the large file that a task's worker has downloaded. */
  receiveFile(
    task: { id: string; end: Promise<TaskEnd> },
    file: TemporaryFile,
    folder: string,
  ): Promise<TemporaryFile> {
    return receiveFile(this.connection.redis, nameFileList(this.prefix, task.id), file, folder, task.end);
  }

  /** Events hold pages and cookies, so those that were read leave Redis at once. */
  async trimEvents(): Promise<void> {
    const [{ redis }, { events }] = [this.connection, this.producer.keys];
    await Promise.all([redis.xtrim(events, 'MINID', this.lastEventId), redis.pexpire(events, EVENTS_LIFE_MS)]);
  }

  /**
   * Finds the jobs that Redis has lost. One that is gone may only have ended, so their ids go round through the events,
   * and arrive after any result.
   */
  async findLostJobs(): Promise<void> {
    const ids = [...this.inRedis.keys()];
    if (ids.length === 0) return;
    const present = new Set(await this.queue?.getRanges(['wait', 'active'], 0, -1));
    const missing = ids.filter((id) => !present.has(id));
    await this.producer.publishEvent({ eventName: 'missing', json: JSON.stringify(missing) }, MAX_EVENTS);
  }

  stop(): void {
    this.isStopping = true;
    this.emit('stop');
  }

  /** Ends every task. */
  abandon(): void {
    this.stop();
    this.isAbandoned = true;
    this.setSlots(Infinity);
    for (const id of this.inRedis.keys()) this.lose(id, 'the run was stopped');
  }

  async close(): Promise<void> {
    this.connection.redis.off('ready', this.listenAgain);
    this.events.close().catch(() => {});
    // In a large database a sweep may not get to the jobs in time.
    await this.connection.briefly(() => this.queue?.obliterate({ force: true }));
  }

  private run(id: string, task: RemoteTask): Promise<TaskEnd> {
    if (this.isAbandoned) return Promise.resolve({ kind: 'withdrawn' });
    this.connection.gatherWrites();
    // A job that Redis refuses is found to be lost.
    (this.queue ??= this.openQueue()).add('task', task, { jobId: id }).catch(this.connection.complain);
    return new Promise((finish) => this.inRedis.set(id, { finish, isAlone: false }));
  }

  private finish(id: string, end: TaskEnd): void {
    this.inRedis.get(id)?.finish(end);
    this.inRedis.delete(id);
  }

  private lose(id: string, cause: string): void {
    this.finish(id, { kind: 'lost', cause, isToBlame: this.inRedis.get(id)?.isAlone ?? false });
  }

  private openQueue(): Queue<RemoteTask> {
    const { connection, prefix } = this;
    const options = { defaultJobOptions: JOB_OPTIONS, streams: { events: { maxLen: MAX_EVENTS } } };
    const queue = new connection.bullmq.Queue<RemoteTask>(QUEUE_NAME, {
      ...connection.queueOptions(prefix),
      ...options,
    });
    return queue.on('error', connection.complain);
  }

  /** An event's id is a time by its server's clock, so after a failover the last one that was read means nothing. */
  private readonly listenAgain = (): void => {
    this.events.close().catch(() => {});
    this.lastEventId = '0';
    this.events = this.listen();
  };

  private listen(): QueueEvents<TaskResult> {
    const { connection, prefix } = this;
    const options = { ...connection.queueOptions(prefix), lastEventId: '0', blockingTimeout: SILENT_SOCKET_MS - 5000 };
    return new connection.bullmq.QueueEvents<TaskResult>(QUEUE_NAME, options)
      .on('error', connection.complain)
      .on('progress', ({ jobId, data }) => {
        const [progress, task] = [data as TaskProgress, this.inRedis.get(jobId)];
        if (progress.kind === 'alone' && task !== undefined) task.isAlone = true;
        this.emit('progress', jobId, progress);
      })
      .on('completed', ({ jobId, returnvalue }) => this.finish(jobId, returnvalue))
      .on('stalled', ({ jobId }) => this.lose(jobId, 'its worker fell silent'))
      .on('failed', ({ jobId }) => this.lose(jobId, 'Redis did not take its result'))
      .on<CustomEvents, 'missing'>('missing', ({ json }) => {
        for (const id of JSON.parse(json) as string[]) this.lose(id, 'Redis lost it');
      })
      .on<CustomEvents, 'report'>('report', ({ worker, json }, id) => {
        this.lastEventId = id;
        this.emit('report', worker, JSON.parse(json) as WorkerReport);
      });
  }
}
