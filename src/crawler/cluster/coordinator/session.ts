/** A coordinator's presence in Redis: it holds the board, and reads its workers' frames. */
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { WeirError } from '../../../util/errors.js';
import { Board, isAlive, type Posting } from '../board.js';
import { frameIn } from '../frames.js';
import type { Link } from '../link.js';
import { clock, type RunConfig, TICK_MS } from '../protocol.js';
import { Courier } from './courier.js';
import { Fleet } from './fleet.js';

const FRAMES_PER_READ = 64;
/** A longer read was held up by this process or by Redis, which says nothing against the workers. */
const LONGEST_READ_MS = 500;
/** Workers that served a killed coordinator have dropped its downloads by then, and those that waited have joined. */
const SETTLING_MS = 4 * TICK_MS;
const LEAST_FAILOVER_MS = 3000;
const FAREWELL_MS = 5000;
const FIRST_LONELY_NOTE_MS = 1500;
const LONELY_NOTE_MS = 60_000;

export class CoordinatorSession {
  onError: (error: unknown) => void = () => {};
  readonly fleet: Fleet;
  private readonly id: string = randomBytes(6).toString('hex');
  private readonly board: Board;
  private ticks: number = 0;
  private state: 'open' | 'ending' | 'closed' = 'open';
  private isPosted: boolean = true;
  private lastReadAt: number = clock();
  private lonelyNoteAt: number = Infinity;
  private ticker: NodeJS.Timeout | undefined;
  private posting: Promise<void> | undefined;

  constructor(
    private readonly link: Link,
    private readonly spider: string,
    private readonly offer: RunConfig,
    private readonly onNote: (line: string) => void,
  ) {
    this.board = new Board(link.redis, spider);
    const courierFor = (worker: string): Courier => new Courier(link, this.board.queueOf(this.id, worker));
    this.fleet = new Fleet({ timeoutMs: offer.settings.timeoutMs, courierFor, onNote });
  }

  async open(): Promise<void> {
    await this.takeBoard().catch((error: unknown) => {
      throw error instanceof WeirError ? error : new WeirError(this.link.refusal(error));
    });
    this.lonelyNoteAt = clock() + FIRST_LONELY_NOTE_MS;
    this.ticker = setInterval(() => this.tick(), TICK_MS);
    this.listen(this.link.another()).catch((error: unknown) => this.fail(error));
    // What a killed coordinator left.
    await Promise.all([this.link.sweep(this.board.prefix, this.id), sleep(SETTLING_MS)]);
  }

  /** Tells the workers that the run is over, and leaves nothing in Redis. */
  async close(): Promise<void> {
    const { fleet, link, board } = this;
    fleet.abandon();
    if (this.state === 'open') this.state = 'ending';
    this.tick();
    for (const end = clock() + FAREWELL_MS; fleet.size > 0 && clock() < end && this.state === 'ending';)
      await sleep(10);
    this.state = 'closed';
    clearInterval(this.ticker);
    await fleet.close();
    await link.briefly(async () => {
      await this.posting;
      await board.takeDown(this.id);
      await link.redis.unlink(board.inboxOf(this.id));
    });
  }

  /** A board that nobody posts on expires by itself. */
  private async takeBoard(): Promise<void> {
    for (let before: Posting | undefined; !(await this.post()); await sleep(TICK_MS)) {
      const now = await this.board.read();
      if (isAlive(before, now) && !now.bulletin.hasEnded) throw this.rivalry();
      before = now;
    }
  }

  private rivalry(): WeirError {
    return new WeirError(
      `Another coordinator is running "${this.spider}" on ${this.link.label}. Wait for it to end, or give this one and ` +
        'its workers another database, such as /1 at the end of the URL.',
    );
  }

  private readOnly(): WeirError {
    return new WeirError(
      `Redis at ${this.link.label} is still a read-only replica after timeoutMs (READONLY). Give --cluster an address ` +
        'that leads to the master.',
    );
  }

  private post(): Promise<boolean> {
    const bulletin = { tick: ++this.ticks, hasEnded: this.state !== 'open', receipts: this.fleet.receipts };
    return this.board.post({ session: this.id, bulletin }, this.offer);
  }

  private tick(): void {
    if (this.state === 'closed') return;
    const { fleet } = this;
    this.posting ??= this.renew().finally(() => (this.posting = undefined));
    if (this.link.readOnlyMs > Math.max(this.offer.settings.timeoutMs, LEAST_FAILOVER_MS)) this.fail(this.readOnly());
    // A run that is stopping doesn't wait for Redis to come back.
    if (!fleet.isRunning && (!this.isPosted || clock() - this.lastReadAt > LONGEST_READ_MS)) fleet.hear([], TICK_MS);
    if (fleet.size > 0) this.lonelyNoteAt = 0;
    else if (fleet.isRunning && clock() >= this.lonelyNoteAt) {
      this.lonelyNoteAt = clock() + LONELY_NOTE_MS;
      this.onNote(`No workers are running. Waiting for one: weir worker ${this.spider} --cluster ${this.link.label}`);
    }
  }

  private async renew(): Promise<void> {
    try {
      this.isPosted = await this.post();
      if (!this.isPosted) this.fail(this.rivalry());
    } catch (error) {
      this.isPosted = false;
      this.link.complain(error);
    }
  }

  private fail(error: unknown): void {
    if (this.state === 'open') this.onError(error);
    this.state = 'closed';
    this.fleet.abandon();
  }

  private async listen(redis: Redis): Promise<void> {
    const inbox = this.board.inboxOf(this.id);
    while (this.state !== 'closed') {
      const values = await Promise.all([
        redis.blpopBuffer(inbox, TICK_MS / 1000),
        redis.lpopBuffer(inbox, FRAMES_PER_READ),
      ]).catch((error: unknown) => this.link.complain(error));
      if (values === undefined) await sleep(TICK_MS);
      else this.receive([...(values[0]?.slice(1) ?? []), ...(values[1] ?? [])]);
    }
  }

  private receive(values: readonly Buffer[]): void {
    if (this.state === 'closed') return;
    const elapsedMs = Math.min(clock() - this.lastReadAt, LONGEST_READ_MS);
    this.lastReadAt = clock();
    // Workers can't write while the board is down.
    this.fleet.hear(values.map(frameIn), this.isPosted ? elapsedMs : 0);
  }
}
