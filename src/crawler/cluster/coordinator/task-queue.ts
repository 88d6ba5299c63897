import { EventEmitter } from 'node:events';
import type { Queue, QueueEventsProducer } from 'bullmq';
import type { TemporaryFile } from '../../model/response.js';
import type { RedisConnection } from '../connection.js';
import { nameFileList, receiveFile } from '../file-relay.js';
import {
  type Grant,
  MAX_EVENTS,
  nameLinkChannel,
  QUEUE_NAME,
  type NumberedTask,
  type RemoteTask,
  type TaskMessage,
  type TaskProgress,
  type TaskResult,
  type WorkerReport,
} from '../protocol.js';
import { EventReader } from './event-reader.js';

/** BullMQ must never run a job again by itself, and a job may hold a password, so none is kept. */
const JOB_OPTIONS = { attempts: 1, removeOnComplete: true, removeOnFail: true };
/** So that a killed coordinator leaves no pages behind. */
const EVENTS_LIFE_MS = 60_000;
const MOST_TASKS_PER_JOB = 64;
/** A job that has this much of pages and request bodies takes no more tasks. */
const FULL_JOB_CHARACTERS = 2 ** 20;

/** Any part of a task that is `lost` may have been done, or may yet be. A `withdrawn` one never reached Redis. */
export type TaskEnd =
  TaskResult | { readonly kind: 'lost'; readonly cause: string; readonly isToBlame: boolean } | { kind: 'withdrawn' };

interface Entry {
  readonly finish: (end: TaskEnd) => void;
  isAlone: boolean;
}

function measureTask(task: RemoteTask): number {
  const { body } = 'download' in task ? task.download : task.request;
  const page = 'page' in task ? task.page.base64 : '';
  return page.length + (typeof body === 'string' ? body : (body?.base64 ?? '')).length;
}

/**
 * The coordinator's end of the BullMQ queue. It adds no more tasks than the workers have slots, so none waits in Redis.
 * A job costs more than all else that a task needs here, so tasks that come together share one.
 */
export class TaskQueue extends EventEmitter<{
  progress: [id: string, TaskProgress];
  report: [worker: string, WorkerReport];
  stop: [];
}> {
  /** No more downloads are granted, and nothing that may never come is waited for. */
  isStopping: boolean = false;
  private workerSlots: readonly number[] = [];
  private slots: number = 0;
  private readonly waiting: { readonly task: NumberedTask; readonly finish: Entry['finish'] }[] = [];
  private readonly inRedis: Map<string, Entry> = new Map();
  /** The ids of each job's tasks. */
  private readonly jobs: Map<string, readonly string[]> = new Map();
  /** The answers to the event that is being read. */
  private readonly grants: Grant[] = [];
  private readonly producer: QueueEventsProducer;
  /** Made with the first job, so that a coordinator that never had a worker has no key that lasts. */
  private queue: Queue<NumberedTask[]> | undefined;
  private readonly events: EventReader;
  private isDispatchDue: boolean = false;
  private lastTaskId: number = 0;
  private isAbandoned: boolean = false;

  constructor(
    private readonly connection: RedisConnection,
    private readonly prefix: string,
    private readonly onFreeSlot: () => void,
  ) {
    super();
    this.producer = new connection.bullmq.QueueEventsProducer(QUEUE_NAME, connection.queueOptions(prefix));
    this.producer.on('error', connection.complain);
    this.events = new EventReader(connection, prefix, {
      onMessages: (worker, messages) => this.hear(worker, messages),
      onReport: (worker, report) => this.emit('report', worker, report),
      onJobEnd: (jobId, cause) => this.endJob(jobId, cause),
    });
  }

  /** How many more tasks could start at once. It is negative if some are waiting. */
  get freeSlots(): number {
    return this.slots - this.inRedis.size - this.waiting.length;
  }

  /** Takes the slots of each worker. */
  setSlots(workerSlots: readonly number[]): void {
    this.workerSlots = workerSlots;
    this.slots = workerSlots.reduce((sum, slots) => sum + slots, 0);
    this.dispatchSoon();
    if (this.slots > 0) this.onFreeSlot();
  }

  add(task: RemoteTask): { readonly id: string; readonly end: Promise<TaskEnd> } {
    const id = `t${++this.lastTaskId}`;
    if (this.isAbandoned) return { id, end: Promise.resolve({ kind: 'withdrawn' }) };
    const end = new Promise<TaskEnd>((finish) => this.waiting.push({ task: { id, ...task }, finish }));
    this.dispatchSoon();
    return { id, end };
  }

  /** For a listener to `progress`. It goes to the worker that asked. */
  answer(grant: Grant): void {
    this.grants.push(grant);
  }

  /** A Redis user with no right to channels loses only speed. */
  announce(links: string): void {
    const { redis } = this.connection;
    if (redis.status === 'ready') redis.publish(nameLinkChannel(this.prefix), links).catch(() => {});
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
    await Promise.all([redis.xtrim(events, 'MINID', this.events.lastEventId), redis.pexpire(events, EVENTS_LIFE_MS)]);
  }

  /**
   * Finds the jobs that Redis has lost. One that is gone may only have ended, so their ids go round through the events,
   * and arrive after any result.
   */
  async findLostJobs(): Promise<void> {
    const ids = [...this.jobs.keys()];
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
    for (const { finish } of this.waiting.splice(0)) finish({ kind: 'withdrawn' });
    this.setSlots([Infinity]);
    for (const id of this.jobs.keys()) this.endJob(id, 'the run was stopped');
  }

  async close(): Promise<void> {
    this.events.close();
    // In a large database a sweep may not get to the jobs in time.
    await this.connection.briefly(() => this.queue?.obliterate({ force: true }));
  }

  private dispatchSoon(): void {
    if (this.isDispatchDue || this.waiting.length === 0) return;
    this.isDispatchDue = true;
    setImmediate(() => this.dispatch());
  }

  private dispatch(): void {
    const { inRedis, workerSlots } = this;
    this.isDispatchDue = false;
    const due = this.waiting.splice(0, Math.max(this.slots - inRedis.size, 0));
    // Small enough for the smallest worker to take several, and for every worker to get some.
    const share = Math.min(Math.min(...workerSlots) / 4, (inRedis.size + due.length) / (2 * workerSlots.length));
    const most = Math.min(Math.max(Math.floor(share), 1), MOST_TASKS_PER_JOB);
    let [batch, characters]: [NumberedTask[], number] = [[], 0];
    for (const { task, finish } of due) {
      inRedis.set(task.id, { finish, isAlone: false });
      if (task.isAlone) this.addJob([task]);
      else if (batch.push(task) === most || (characters += measureTask(task)) >= FULL_JOB_CHARACTERS) {
        this.addJob(batch);
        [batch, characters] = [[], 0];
      }
    }
    if (batch.length > 0) this.addJob(batch);
  }

  private addJob(tasks: NumberedTask[]): void {
    const ids = tasks.map(({ id }) => id);
    this.jobs.set(ids[0], ids);
    this.connection.gatherWrites();
    // A job that Redis refuses is found to be lost.
    (this.queue ??= this.openQueue()).add('tasks', tasks, { jobId: ids[0] }).catch(this.connection.complain);
  }

  private hear(worker: string, messages: readonly TaskMessage[]): void {
    for (const [id, message] of messages) {
      const { kind } = message;
      if (kind === 'ready' || kind === 'sent' || kind === 'page') this.emit('progress', id, message);
      else if (kind !== 'alone') this.finish(id, message);
      else Object.assign(this.inRedis.get(id) ?? {}, { isAlone: true });
    }
    if (this.grants.length === 0) return;
    const { connection, prefix } = this;
    connection.gatherWrites();
    connection.redis.rpush(`${prefix}:${worker}`, JSON.stringify(this.grants.splice(0))).catch(connection.complain);
  }

  private finish(id: string, end: TaskEnd): void {
    const entry = this.inRedis.get(id);
    if (entry === undefined) return;
    this.inRedis.delete(id);
    entry.finish(end);
    this.dispatchSoon();
    this.onFreeSlot();
  }

  /** Those of its tasks that have not ended are lost. */
  private endJob(jobId: string, cause: string): void {
    for (const id of this.jobs.get(jobId) ?? []) {
      const entry = this.inRedis.get(id);
      if (entry !== undefined) this.finish(id, { kind: 'lost', cause, isToBlame: entry.isAlone });
    }
    this.jobs.delete(jobId);
  }

  private openQueue(): Queue<NumberedTask[]> {
    const { connection, prefix } = this;
    const options = { defaultJobOptions: JOB_OPTIONS, streams: { events: { maxLen: MAX_EVENTS } } };
    const queue = new connection.bullmq.Queue<NumberedTask[]>(QUEUE_NAME, {
      ...connection.queueOptions(prefix),
      ...options,
    });
    return queue.on('error', connection.complain);
  }
}
