import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { QueueEventsProducer } from 'bullmq';
import type { Redis } from 'ioredis';
import { within } from '../../../util/timeouts.js';
import { AnnouncedLinks } from '../../executor/known-links.js';
import { RECONNECT_MS, type RedisConnection } from '../connection.js';
import { nameFileList, sendFile } from '../file-relay.js';
import {
  type Grant,
  MAX_EVENTS,
  nameLinkChannel,
  QUEUE_NAME,
  type TaskMessage,
  type WorkerReport,
} from '../protocol.js';
import { Outbox } from './outbox.js';

const GRANTS_PER_READ = 256;
/** Redis answers nothing while a large page is on its way. */
const UPLOAD_MS = 300_000;
const DISMISSED =
  'This worker was silent for too long, or Redis lost its jobs, so the coordinator has given its work to others.';

/** What a worker tells its coordinator under a name that is never used again. */
export class WorkerChannel {
  /** By `performance.now()`, until when the coordinator is known to hold its lock. */
  coordinatorUntil: number = 0;
  readonly id: string = `${hostname().replaceAll(/[^\w.-]/g, '_')}-${process.pid}-${randomBytes(4).toString('hex')}`;
  readonly links: AnnouncedLinks = new AnnouncedLinks();
  /** By their tokens, the downloads that have asked to send. */
  private readonly asking: Map<string, (grant: Grant) => void> = new Map();
  private readonly grants: Redis;
  private readonly announcements: Redis;
  /** Pages and outputs have a connection of their own, so that no lock expires behind them on a slow line. */
  private readonly uploads: Redis;
  private readonly reports: QueueEventsProducer;
  private readonly pages: QueueEventsProducer;
  private readonly steps: Outbox = new Outbox((json) => this.publish(this.reports, 'messages', json));
  private readonly results: Outbox = new Outbox((json) => this.publish(this.pages, 'messages', json));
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
    // Without it the run is only slower, and the other connections tell of any trouble.
    this.announcements = redis.duplicate().on('error', () => {});
    this.announcements.on('message', (_, json) => this.links.hear(json));
    this.announcements.subscribe(nameLinkChannel(prefix)).catch(() => {});
    this.reports = new bullmq.QueueEventsProducer(QUEUE_NAME, options).on('error', complain);
    this.pages = new bullmq.QueueEventsProducer(QUEUE_NAME, { ...options, connection: this.uploads });
    this.pages.on('error', complain);
    redis.on('ready', this.reconnect);
    void this.readGrants(`${prefix}:${this.id}`);
  }

  report(report: WorkerReport): Promise<void> {
    return this.publish(this.reports, 'report', JSON.stringify(report));
  }

  /** This needs no job, so the answer to a POST outlasts a Redis that restarts empty. */
  send(...message: TaskMessage): Promise<void> {
    const [, { kind }] = message;
    if (this.isClosed) return Promise.resolve();
    return (kind === 'page' || kind === 'output' ? this.results : this.steps).add(message);
  }

  /** After the task's `page`, which names the file. */
  sendFile(id: string, path: string): Promise<void> {
    return sendFile(this.uploads, nameFileList(this.prefix, id), path, () => this.isClosed).catch(this.complain);
  }

  /** Gives the coordinator's time of day, or nothing if it refuses or doesn't answer in time. */
  async askToSend(id: string, token: string): Promise<number | undefined> {
    const beginBy = performance.now() + this.patienceMs;
    const answer = new Promise<Grant>((resolve) => this.asking.set(token, resolve));
    void this.send(id, { kind: 'ready', token });
    const grant = await within(this.patienceMs, answer);
    this.asking.delete(token);
    return grant?.isGranted === true && performance.now() < beginBy ? grant.time : undefined;
  }

  /** BullMQ gives a numeric code to the errors about a job or a lock that is gone. */
  readonly complain = (error: unknown): void => {
    const isGone = typeof (error as { code?: unknown }).code === 'number';
    if (isGone) this.connection.noteSparingly(DISMISSED);
    else this.connection.complain(error);
  };

  async close(): Promise<void> {
    this.isClosed = true;
    this.connection.redis.off('ready', this.reconnect);
    await Promise.all([this.reports.close(), this.pages.close()]);
    this.grants.disconnect();
    this.uploads.disconnect();
    this.announcements.disconnect();
  }

  private publish(producer: QueueEventsProducer, eventName: string, json: string): Promise<void> {
    return producer.publishEvent({ eventName, worker: this.id, json }, MAX_EVENTS).catch(this.complain);
  }

  private async readGrants(key: string): Promise<void> {
    while (!this.isClosed) {
      const reads = Promise.all([this.grants.blpop(key, 1), this.grants.lpop(key, GRANTS_PER_READ)]);
      const [first, others] = await reads.catch(() => sleep(RECONNECT_MS, []));
      for (const json of [...(first?.slice(1) ?? []), ...(others ?? [])])
        for (const grant of JSON.parse(json) as Grant[]) this.asking.get(grant.token)?.(grant);
    }
  }
}
