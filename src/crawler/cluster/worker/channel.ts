import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Job, QueueEventsProducer } from 'bullmq';
import type { Redis } from 'ioredis';
import { messageOf } from '../../../util/errors.js';
import { within } from '../../../util/timeouts.js';
import { RECONNECT_MS, type RedisConnection } from '../connection.js';
import { nameFileList, sendFile } from '../file-relay.js';
import { type Grant, MAX_EVENTS, QUEUE_NAME, type TaskProgress, type WorkerReport } from '../protocol.js';

const GRANTS_PER_READ = 256;
/** Redis answers nothing while a large page is on its way. */
const UPLOAD_MS = 300_000;
const DISMISSED =
  'This worker was silent for too long, or Redis lost its jobs, so the coordinator has given its work to others.';

/** What a worker tells its coordinator besides a job's result, under a name that is never used again. */
export class WorkerChannel {
  /** By `performance.now()`, until when the coordinator is known to hold its lock. */
  coordinatorUntil: number = 0;
  readonly id: string = `${hostname().replaceAll(/[^\w.-]/g, '_')}-${process.pid}-${randomBytes(4).toString('hex')}`;
  /** By their locks' tokens, the downloads that have asked to send. */
  private readonly asking: Map<string | undefined, (grant: Grant) => void> = new Map();
  private readonly grants: Redis;
  /** Pages have a connection of their own, so that no lock expires behind them on a slow line. */
  private readonly uploads: Redis;
  private readonly reports: QueueEventsProducer;
  private readonly pages: QueueEventsProducer;
  private readonly reconnect: () => void = () => this.uploads.disconnect(true);
  private isClosed: boolean = false;

  constructor(
    private readonly connection: RedisConnection,
    private readonly prefix: string,
    private readonly patienceMs: number,
  ) {
    const { redis, bullmq, complain } = connection;
    const options = connection.queueOptions(prefix);
    this.grants = redis.duplicate().on('error', complain);
    this.uploads = redis.duplicate({ socketTimeout: UPLOAD_MS }).on('error', complain);
    this.reports = new bullmq.QueueEventsProducer(QUEUE_NAME, options).on('error', complain);
    this.pages = new bullmq.QueueEventsProducer(QUEUE_NAME, { ...options, connection: this.uploads });
    this.pages.on('error', complain);
    redis.on('ready', this.reconnect);
    void this.readGrants(`${prefix}:${this.id}`);
  }

  report(report: WorkerReport): Promise<void> {
    const event = { eventName: 'report', worker: this.id, json: JSON.stringify(report) };
    return this.reports.publishEvent(event, MAX_EVENTS).catch(this.complain);
  }

  reportProgress(job: Job, progress: TaskProgress): Promise<void> {
    if (progress.kind !== 'page') return job.updateProgress(progress).catch(this.complain);
    // This needs no job, so the answer to a POST outlasts a Redis that restarts empty.
    const event = { eventName: 'progress', jobId: job.id, data: JSON.stringify(progress) };
    return this.pages.publishEvent(event, MAX_EVENTS).catch(this.complain);
  }

  /** After the job's `page`, which names the file. */
  sendFile(job: Job, path: string): Promise<void> {
    return sendFile(this.uploads, nameFileList(this.prefix, job.id), path, () => this.isClosed).catch(this.complain);
  }

  /** Gives the coordinator's time of day, or nothing if it refuses or doesn't answer in time. */
  async askToSend(job: Job): Promise<number | undefined> {
    const { token = '' } = job;
    const beginBy = performance.now() + this.patienceMs;
    const answer = new Promise<Grant>((resolve) => this.asking.set(token, resolve));
    void this.reportProgress(job, { kind: 'ready', worker: this.id, token });
    const grant = await within(this.patienceMs, answer);
    this.asking.delete(token);
    return grant?.isGranted === true && performance.now() < beginBy ? grant.time : undefined;
  }

  /** BullMQ gives a numeric code to the errors about a job or a lock that is gone. */
  readonly complain = (error: unknown): void => {
    const isGone = typeof (error as { code?: unknown }).code === 'number' || messageOf(error).includes('renew lock');
    if (isGone) this.connection.noteSparingly(DISMISSED);
    else this.connection.complain(error);
  };

  async close(): Promise<void> {
    this.isClosed = true;
    this.connection.redis.off('ready', this.reconnect);
    await Promise.all([this.reports.close(), this.pages.close()]);
    this.grants.disconnect();
    this.uploads.disconnect();
  }

  private async readGrants(key: string): Promise<void> {
    while (!this.isClosed) {
      const reads = Promise.all([this.grants.blpop(key, 1), this.grants.lpop(key, GRANTS_PER_READ)]);
      const [first, others] = await reads.catch(() => sleep(RECONNECT_MS, []));
      for (const json of [...(first?.slice(1) ?? []), ...(others ?? [])]) {
        const grant = JSON.parse(json) as Grant;
        this.asking.get(grant.token)?.(grant);
      }
    }
  }
}
