/** The connection to Redis. It must work at the start, and after that it is waited for however long it takes. */
import { isIP } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type * as BullMq from 'bullmq';
import type * as IoRedis from 'ioredis';
import { within } from '../../util/timeouts.js';
import { UsageError, WeirError } from '../../util/errors.js';
import { importOptional, requirePackages } from '../../util/optional-package.js';
import { RecentMap } from '../../util/recent-map.js';
import { trustedAuthorities } from '../downloader/connect/tls.js';
import { causeOf } from '../downloader/faults.js';
import type { RedisAddress } from './address.js';

const PURPOSE = 'A cluster';
export const RECONNECT_MS = 200;
/** For a Redis that is being started at the same moment. */
const FIRST_TRIES_MS = 2000;
const CONNECT_MS = 10_000;
/** A connection that answers nothing for this long is made anew. */
export const SILENT_SOCKET_MS = 30_000;
const REPEAT_NOTE_MS = 60_000;
const CLEAR_UP_MS = 3000;
const PROBE_MS = 1000;
const FAILOVER = /\b(?:READONLY|MASTERDOWN|UNBLOCKED)\b/;
/** Tells ioredis to connect again and repeat the command. */
const RESEND = 2;

/** Redis has answered, and said no. */
const isRefusal = (error: unknown): boolean => error instanceof Error && error.name === 'ReplyError';

export class RedisConnection {
  readonly redis: IoRedis.Redis;
  readonly label: string;
  /** Since when every connection has led to a replica. */
  readOnlySince: number | undefined;
  private readonly notedAt: RecentMap<number> = new RecentMap(16);
  private state: 'new' | 'kept' | 'closed' = 'new';

  private constructor(
    { Redis }: typeof IoRedis,
    readonly bullmq: typeof BullMq,
    { label, isSecure, ...address }: RedisAddress,
    ca: string | null,
    private readonly onNote: (line: string) => void,
  ) {
    const servername = isIP(address.host) === 0 ? address.host : undefined;
    this.label = label;
    this.redis = new Redis({
      ...address,
      tls: isSecure ? { servername, ca: trustedAuthorities(ca) } : undefined,
      protocol: 2,
      maxRetriesPerRequest: null,
      socketTimeout: SILENT_SOCKET_MS,
      retryStrategy: () => (this.state === 'closed' ? null : RECONNECT_MS),
      // After a failover the old master is a replica, and only a new connection reaches the new one.
      reconnectOnError: (error) => {
        if (this.state !== 'kept' || !FAILOVER.test(error.message)) return false;
        this.readOnlySince ??= performance.now();
        this.complain(error);
        return RESEND;
      },
    });
  }

  static async open(
    address: RedisAddress,
    ca: string | null,
    onNote: (line: string) => void,
  ): Promise<RedisConnection> {
    requirePackages(PURPOSE, 'bullmq', 'ioredis');
    const [bullmq, ioredis] = await Promise.all([
      importOptional<{ default: typeof BullMq }>(PURPOSE, 'bullmq'),
      importOptional<{ default: typeof IoRedis }>(PURPOSE, 'ioredis'),
    ]);
    const connection = new RedisConnection(ioredis.default, bullmq.default, address, ca, onNote);
    const problem = await findFirstProblem(connection.redis);
    if (problem === undefined) return connection;
    connection.close();
    // Only the message: the error itself holds the command, and that may hold the password.
    if (!isRefusal(problem)) throw new WeirError(`Can't reach Redis at ${address.label}: ${causeOf(problem)}.`);
    throw new UsageError(
      `Redis at ${address.label} refused the connection. Check the URL's user, password and database: ${causeOf(problem)}`,
    );
  }

  /** From now on a command waits for a Redis that is down or has become a replica, and the user is told. */
  keepAlive(): void {
    const { redis, label } = this;
    const tell = (line: string): void => {
      if (this.state === 'kept' && this.readOnlySince === undefined) this.onNote(line);
    };
    const onLost = (): void => tell(`The connection to Redis at ${label} is lost. Waiting for it.`);
    this.state = 'kept';
    redis.on('error', this.complain).once('close', onLost);
    redis.on('ready', () => {
      tell(`Redis at ${label} is back.`);
      redis.once('close', onLost);
    });
    void this.probe();
  }

  /** BullMQ's check of the server only warns of evictions, which do no more harm than a restart. */
  queueOptions(prefix: string): BullMq.QueueBaseOptions & { prefix: string } {
    return { connection: this.redis, prefix, skipVersionCheck: true };
  }

  /** Sends the commands of this turn of the event loop in one write, since a write costs more than a command. */
  gatherWrites(): void {
    const { stream } = this.redis;
    if (stream.writableCorked > 0) return;
    stream.cork();
    setImmediate(() => stream.uncork());
  }

  /** Tells of a fault that the caller will get over by trying again. */
  readonly complain = (error: unknown): undefined => {
    const trouble = `Trouble with Redis at ${this.label}: ${causeOf(error).replace(/\.?$/, '.')}`;
    this.noteSparingly(`${isRefusal(error) ? this.describeRefusal(error) : trouble} Trying again.`);
  };

  noteSparingly(line: string): void {
    if (this.state === 'closed' || performance.now() - (this.notedAt.get(line) ?? -Infinity) < REPEAT_NOTE_MS) return;
    this.notedAt.set(line, performance.now());
    this.onNote(line);
  }

  describeRefusal(error: unknown): string {
    return `Redis at ${this.label} refused a command: ${causeOf(error).replace(/\.?(?: script: .*)?$/, '.')}`;
  }

  /** Deletes and counts the keys that begin with `prefix`, which holds none of a pattern's signs, but not with `spared`. */
  async sweep(prefix: string, spared?: string): Promise<number> {
    let count = 0;
    await this.briefly(async () => {
      for await (const found of this.redis.scanStream({ match: `${prefix}*`, count: 1000 })) {
        const keys = (found as string[]).filter((key) => spared === undefined || !key.startsWith(spared));
        if (keys.length > 0) count += await this.redis.unlink(keys);
      }
    });
    return count;
  }

  /** For clearing up, which must not wait for a Redis that is down. */
  async briefly(action: () => Promise<unknown> | undefined): Promise<void> {
    if (this.redis.status === 'ready') await within(CLEAR_UP_MS, action()?.catch(this.complain));
  }

  close(): void {
    this.state = 'closed';
    this.redis.disconnect();
  }

  /** A waiting worker only reads, and so would stay with a replica. This write changes nothing. */
  private async probe(): Promise<void> {
    while (this.state === 'kept') {
      await this.redis.del('weir::probe').then(() => (this.readOnlySince = undefined), this.complain);
      await sleep(PROBE_MS, undefined, { ref: false });
    }
  }
}

async function findFirstProblem(redis: IoRedis.Redis): Promise<Error | undefined> {
  const start = performance.now();
  let problem = new Error('it did not answer as Redis does');
  const settled = new Promise((resolve) => {
    redis.once('ready', () => resolve('ready'));
    redis.on('error', (error) => {
      problem = error;
      if (isRefusal(error) || performance.now() - start > FIRST_TRIES_MS) resolve('failed');
    });
  });
  return (await within(CONNECT_MS, settled)) === 'ready' ? undefined : problem;
}
