/** The connection to Redis. It must work at the start, and after that it is waited for however long it takes. */
import { isIP } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type * as BullMq from 'bullmq';
import type * as IoRedis from 'ioredis';
import { UsageError, WeirError } from '../../util/errors.js';
import { importOptional, requirePackages } from '../../util/optional-package.js';
import { RecentMap } from '../../util/recent-map.js';
import { trustedAuthorities } from '../downloader/connect/tls.js';
import { causeOf } from '../downloader/faults.js';
import type { RedisAddress } from './address.js';
import { within } from './waiting.js';

const PURPOSE = 'A cluster';
export const RECONNECT_MS = 200;
/** For a Redis that is being started at the same moment. */
const FIRST_TRIES_MS = 2000;
const CONNECT_MS = 10_000;
/** A connection that answers nothing for this long is made anew. */
const SILENT_SOCKET_MS = 30_000;
const REPEAT_NOTE_MS = 60_000;
const NOTES_REMEMBERED = 16;
const SWEEP_MS = 3000;
const FAILOVER = /\b(?:READONLY|MASTERDOWN|UNBLOCKED)\b/;
const PROBE_MS = 1000;

/** Redis has answered, and said no. */
function isRefusal(error: unknown): boolean {
  return error instanceof Error && error.name === 'ReplyError';
}

function optionsFor(
  { isSecure, host, port, db, username, password }: RedisAddress,
  ca: string | null,
): IoRedis.RedisOptions {
  return {
    host,
    port,
    db,
    username,
    password,
    tls: isSecure ? { servername: isIP(host) === 0 ? host : undefined, ca: trustedAuthorities(ca) } : undefined,
    protocol: 2,
    maxRetriesPerRequest: null,
    retryStrategy: () => RECONNECT_MS,
    // After a failover the old master is a replica, and only a new connection reaches the new one.
    reconnectOnError: ({ message }) => FAILOVER.test(message),
    socketTimeout: SILENT_SOCKET_MS,
  };
}

export class Link {
  /** Since when every connection has led to a replica. */
  private readOnlySince: number | undefined;
  private readonly notedAt: RecentMap<number> = new RecentMap(NOTES_REMEMBERED);
  private readonly connections: IoRedis.Redis[];
  private isDown: boolean = false;
  private isClosed: boolean = false;

  private constructor(
    readonly redis: IoRedis.Redis,
    readonly bullmq: typeof BullMq,
    readonly label: string,
    private readonly onNote: (line: string) => void,
  ) {
    this.connections = [redis];
    redis.on('error', (error) => this.complain(error));
    redis.on('close', () => {
      if (!this.isDown && !this.isClosed && this.readOnlySince === undefined)
        onNote(`The connection to Redis at ${label} is lost. Waiting for it.`);
      this.isDown = true;
    });
    redis.on('ready', () => {
      this.isDown = false;
      if (this.readOnlySince === undefined) onNote(`Redis at ${label} is back.`);
    });
    void this.probe();
  }

  static async open(address: RedisAddress, ca: string | null, onNote: (line: string) => void): Promise<Link> {
    requirePackages(PURPOSE, 'bullmq', 'ioredis');
    const [bullmq, ioredis] = await Promise.all([
      importOptional<{ default: typeof BullMq }>(PURPOSE, 'bullmq'),
      importOptional<{ default: typeof IoRedis }>(PURPOSE, 'ioredis'),
    ]);
    const redis = new ioredis.default.Redis(optionsFor(address, ca));
    const problem = await firstProblem(redis);
    if (problem === undefined) return new Link(redis, bullmq.default, address.label, onNote);
    redis.disconnect();
    // Only the message: the error itself holds the command, and that may hold the password.
    const cause = causeOf(problem);
    if (isRefusal(problem))
      throw new UsageError(
        `Redis at ${address.label} refused the connection. Check the URL's user, password and database: ${cause}`,
      );
    throw new WeirError(`Can't reach Redis at ${address.label}: ${cause}.`);
  }

  /** What each BullMQ queue and worker is given. Its check of the server only warns of evictions, which do no harm. */
  get queueOptions(): BullMq.QueueBaseOptions {
    return { connection: this.redis, skipVersionCheck: true };
  }

  get readOnlyMs(): number {
    return this.readOnlySince === undefined ? 0 : performance.now() - this.readOnlySince;
  }

  /** For commands that block. */
  another(): IoRedis.Redis {
    const redis = this.redis.duplicate();
    this.connections.push(redis.on('error', (error) => this.complain(error)));
    return redis;
  }

  /** Tells of a fault that the caller will get over by trying again. */
  complain(error: unknown): undefined {
    if (this.isClosed) return;
    if (FAILOVER.test(causeOf(error))) this.readOnlySince ??= performance.now();
    const line = isRefusal(error)
      ? this.refusal(error)
      : `Trouble with Redis at ${this.label}: ${causeOf(error).replace(/\.?$/, '.')}`;
    if (performance.now() - (this.notedAt.get(line) ?? -Infinity) < REPEAT_NOTE_MS) return;
    this.notedAt.set(line, performance.now());
    this.onNote(`${line} Trying again.`);
  }

  refusal(error: unknown): string {
    return `Redis at ${this.label} refused a command: ${causeOf(error).replace(/\.?(?: script: .*)?$/, '.')}`;
  }

  /** Deletes the keys that begin with `prefix`, which holds none of a pattern's signs, unless `spared` comes next. */
  async sweep(prefix: string, spared?: string): Promise<void> {
    const scan = async (): Promise<void> => {
      for await (const found of this.redis.scanStream({ match: `${prefix}*`, count: 1000 }) as AsyncIterable<
        string[]
      >) {
        const keys = found.filter((key) => spared === undefined || !key.startsWith(prefix + spared));
        if (keys.length > 0) await this.redis.unlink(keys);
      }
    };
    await this.briefly(scan);
  }

  /** For clearing up, which must not wait for a Redis that is down. */
  async briefly<Result>(action: () => Promise<Result>): Promise<Result | undefined> {
    if (this.isDown) return undefined;
    return within(
      SWEEP_MS,
      action().catch((error: unknown) => this.complain(error)),
    );
  }

  close(): void {
    this.isClosed = true;
    for (const redis of this.connections) redis.disconnect();
  }

  /** A waiting worker only reads, and so would stay with a replica. This write changes nothing. */
  private async probe(): Promise<void> {
    while (!this.isClosed) {
      await this.redis.del('weir::probe').then(
        () => (this.readOnlySince = undefined),
        (error: unknown) => this.complain(error),
      );
      await sleep(PROBE_MS, undefined, { ref: false });
    }
  }
}

async function firstProblem(redis: IoRedis.Redis): Promise<Error | undefined> {
  const start = performance.now();
  let onError!: (error: Error) => void;
  let last = new Error('it did not answer as Redis does');
  const settled = new Promise<Error | 'ready'>((resolve) => {
    onError = (error) => {
      last = error;
      if (isRefusal(error) || performance.now() - start > FIRST_TRIES_MS) resolve(error);
    };
    redis.on('error', onError).once('ready', () => resolve('ready'));
  });
  const outcome = (await within(CONNECT_MS, settled)) ?? last;
  if (outcome !== 'ready') return outcome;
  redis.off('error', onError);
  return undefined;
}
