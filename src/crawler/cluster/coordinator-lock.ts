/**
 * One coordinator at a time holds a spider's lock, a hash that expires unless it is renewed. Every other key is under
 * that coordinator's session, so nothing of an earlier one can be taken for its own.
 */
import type { Redis } from 'ioredis';
import type { RunConfig } from './settings.js';

const LIFE_MS = 4000;

/** Gives the session that holds the lock. The config may be large, so it is asked for only if the lock is missing. */
const HOLD = `
local holder = redis.call('HGET', KEYS[1], 'session')
if holder and holder ~= ARGV[1] then return holder end
if not holder then
  if ARGV[3] == '' then return '' end
  redis.call('HSET', KEYS[1], 'session', ARGV[1], 'config', ARGV[3])
end
redis.call('HSET', KEYS[1], 'hasEnded', ARGV[2])
redis.call('PEXPIRE', KEYS[1], ${LIFE_MS})
return ARGV[1]`;
const READ = `return { redis.call('PTTL', KEYS[1]), unpack(redis.call('HMGET', KEYS[1], 'session', 'hasEnded')) }`;
const RELEASE = `if redis.call('HGET', KEYS[1], 'session') == ARGV[1] then redis.call('DEL', KEYS[1]) end`;

export interface LockHolder {
  readonly session: string;
  readonly hasEnded: boolean;
  readonly lifeMs: number;
  /** By `performance.now()`. Until then no other coordinator can start, unless this one lets go. */
  readonly heldUntil: number;
}

export class CoordinatorLock {
  private readonly key: string;

  constructor(
    private readonly redis: Redis,
    spider: string,
  ) {
    // So that no name holds a separator, or a sign of a pattern.
    this.key = `weir:${spider.replaceAll(/[^\w.-]/gu, (char) => `%${Buffer.from(char).toString('hex')}`)}`;
  }

  /** How a session's keys begin, or with no session, how those of all sessions do. */
  prefix(session: string = ''): string {
    return `${this.key}:${session}`;
  }

  /** Takes the lock or renews it. Gives false if another session holds it. */
  async hold(session: string, config: RunConfig, hasEnded: boolean = false): Promise<boolean> {
    const hold = (json: string): Promise<unknown> => this.redis.eval(HOLD, 1, this.key, session, `${hasEnded}`, json);
    return ((await hold('')) || (await hold(JSON.stringify(config)))) === session;
  }

  async release(session: string): Promise<void> {
    await this.redis.eval(RELEASE, 1, this.key, session);
  }

  async readHolder(): Promise<LockHolder | undefined> {
    const askedAt = performance.now();
    const [lifeMs, session, hasEnded] = (await this.redis.eval(READ, 1, this.key)) as [number, string | null, string];
    return session === null
      ? undefined
      : { session, hasEnded: hasEnded === 'true', lifeMs, heldUntil: askedAt + lifeMs };
  }

  async readConfig(session: string): Promise<RunConfig | undefined> {
    const [holder, config] = await this.redis.hmget(this.key, 'session', 'config');
    return holder === session && config !== null ? (JSON.parse(config) as RunConfig) : undefined;
  }
}

/** Whether the lock was renewed between two readings, so that its holder is not one that was killed. */
export function isRunning(before: LockHolder | undefined, now: LockHolder | undefined): now is LockHolder {
  return now !== undefined && now.session === before?.session && now.lifeMs > before.lifeMs && !now.hasEnded;
}
