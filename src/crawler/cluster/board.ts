/**
 * A spider's keys in Redis. The board is a hash that one coordinator holds, and that expires unless it is posted again.
 * Everything else is under the coordinator's session, so nothing of an earlier one can be taken for its own.
 */
import type { Redis } from 'ioredis';
import type { Bulletin, RunConfig } from './protocol.js';

const BOARD_LIFE_MS = 4000;

/** Gives the session that holds the board. The offer is asked for only if the board has been lost. */
const POST = `
local holder = redis.call('HGET', KEYS[1], 'session')
if holder and holder ~= ARGV[1] then return holder end
if not holder then
  if ARGV[3] == '' then return '' end
  redis.call('HSET', KEYS[1], 'session', ARGV[1], 'offer', ARGV[3])
end
redis.call('HSET', KEYS[1], 'bulletin', ARGV[2])
redis.call('PEXPIRE', KEYS[1], ${BOARD_LIFE_MS})
return ARGV[1]`;

const TAKE_DOWN = `if redis.call('HGET', KEYS[1], 'session') == ARGV[1] then redis.call('DEL', KEYS[1]) end`;

/** Nothing is left for a coordinator that has gone. */
const PUSH = `
if redis.call('HGET', KEYS[1], 'session') ~= ARGV[1] then return end
redis.call('RPUSH', KEYS[2], ARGV[2])
redis.call('PEXPIRE', KEYS[2], ${BOARD_LIFE_MS})`;

export interface Posting {
  readonly session: string;
  readonly bulletin: Bulletin;
}

export class Board {
  private readonly key: string;

  constructor(
    private readonly redis: Redis,
    spider: string,
  ) {
    // So that no name holds a separator, or a sign of a pattern.
    this.key = `weir:${spider.replaceAll(/[^\w.-]/gu, (char) => `%${Buffer.from(char).toString('hex')}`)}`;
  }

  /** How the keys of every session begin. */
  get prefix(): string {
    return `${this.key}:`;
  }

  inboxOf(session: string): string {
    return `${this.prefix}${session}:inbox`;
  }

  /** A worker's BullMQ queue, and how its keys begin. */
  queueOf(session: string, worker: string): { name: string; prefix: string; keys: string } {
    const prefix = this.prefix + session;
    return { name: worker, prefix, keys: `${prefix}:${worker}:` };
  }

  /** Gives false if another session holds the board. */
  async post({ session, bulletin }: Posting, offer: RunConfig): Promise<boolean> {
    const post = (offered: string): Promise<unknown> =>
      this.redis.eval(POST, 1, this.key, session, JSON.stringify(bulletin), offered);
    return ((await post('')) || (await post(JSON.stringify(offer)))) === session;
  }

  async takeDown(session: string): Promise<void> {
    await this.redis.eval(TAKE_DOWN, 1, this.key, session);
  }

  async read(): Promise<Posting | undefined> {
    const [session, bulletin] = await this.redis.hmget(this.key, 'session', 'bulletin');
    return session === null || bulletin === null ? undefined : { session, bulletin: JSON.parse(bulletin) as Bulletin };
  }

  async offerOf(session: string): Promise<RunConfig | undefined> {
    const [holder, offer] = await this.redis.hmget(this.key, 'session', 'offer');
    return holder === session && offer !== null ? (JSON.parse(offer) as RunConfig) : undefined;
  }

  async push(session: string, frame: Buffer): Promise<void> {
    await this.redis.eval(PUSH, 2, this.key, this.inboxOf(session), session, frame);
  }
}

/** Whether the coordinator of an earlier posting has posted since, and so is not one that was killed. */
export function isAlive(before: Posting | undefined, now: Posting | undefined): now is Posting {
  return now !== undefined && now.session === before?.session && now.bulletin.tick > before.bulletin.tick;
}
