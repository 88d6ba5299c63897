import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Worker } from 'bullmq';
import { messageOf } from '../../../util/errors.js';
import type { Settings } from '../../spider/settings.js';
import type { Board } from '../board.js';
import { FrameWriter } from '../frames.js';
import { type Link, RECONNECT_MS } from '../link.js';
import { type TaskBatch, clock, type RunConfig, type Report, TICK_MS } from '../protocol.js';
import { Latch, within } from '../waiting.js';
import { Callbacks } from './callbacks.js';
import { Labour } from './labour.js';
import type { SpiderLocation, SpiderThread } from './spider-thread.js';

/** A coordinator that is merely busy lets its board expire too. */
const ABSENT_TICKS = 60_000 / TICK_MS;
const FAREWELL_MS = 5000;

/** BullMQ would hand a silent worker's job out again by itself, past the host's gate, and POSTs too. */
const QUEUE_OPTIONS = { skipStalledCheck: true, skipLockRenewal: true, drainDelay: 1, runRetryDelay: RECONNECT_MS };

export type ShiftEnd = 'ended' | 'replaced' | 'absent' | 'dismissed' | 'stopped';

export interface ShiftParts {
  readonly link: Link;
  readonly board: Board;
  readonly session: string;
  readonly offer: RunConfig;
  readonly settings: Settings;
  readonly source: SpiderLocation;
  readonly thread: SpiderThread;
  readonly onNote: (line: string) => void;
}

/** A worker's service to one coordinator, under a name that is never used again. */
export class WorkerSession {
  private readonly id: string = `${hostname().replaceAll(/[^\w.-]/g, '_')}-${process.pid}-${randomBytes(4).toString('hex')}`;
  private readonly frames: FrameWriter;
  private readonly callbacks: Callbacks;
  private readonly labour: Labour;
  private readonly active: Set<Promise<void>> = new Set();
  /** Nobody wants this worker's results any more. */
  private readonly unwanted: Latch<ShiftEnd> = new Latch();
  /** The coordinator has stopped listening to it. */
  private readonly unheard: Latch = new Latch();
  private readonly stopping: Latch = new Latch();
  private slots: number = 0;
  private lastBatch: number = 0;
  private fault: { readonly error: unknown } | undefined;
  private isOver: boolean = false;

  constructor(private readonly parts: ShiftParts) {
    const { link, board, session, offer, settings, source, thread, onNote } = parts;
    const push = (frame: Buffer): Promise<void> =>
      board.push(session, frame).catch((error: unknown) => link.complain(error));
    this.frames = new FrameWriter(this.id, push, () => ({ kind: 'status', at: clock(), slots: this.slots }));
    const report = (told: Report): void => {
      if (told.kind === 'note') onNote(told.line);
      this.frames.write(told);
    };
    const opening = { args: offer.args, kind: offer.kind, settings };
    this.callbacks = new Callbacks({ source, manifest: offer.manifest, opening, report }, thread);
    this.labour = new Labour(settings, this.callbacks, this.frames);
  }

  get tally(): Pick<Labour, 'downloads' | 'calls'> {
    return this.labour;
  }

  /** Takes no more work, and ends once what it has is done. */
  stop(): void {
    this.slots = 0;
    this.stopping.open();
  }

  /** Throws if the worker is unfit to go on, once the coordinator has been told why. */
  async run(): Promise<ShiftEnd> {
    const { link, board, session, settings, offer, source, onNote } = this.parts;
    const heartbeat = setInterval(() => void this.frames.flush(), TICK_MS);
    void this.frames.flush();
    void this.watch();
    const stopped = this.stopping.opened.then(() => Promise.all(this.active)).then(() => 'stopped' as const);
    const over = Promise.race([this.unwanted.opened, stopped]);
    const opened = this.callbacks.open().then(() => true);
    let queue: Worker<TaskBatch> | undefined;
    if ((await Promise.race([over, opened]).catch((error: unknown) => this.fail(error))) === true) {
      queue = this.openQueue();
      this.slots = settings.concurrency;
      onNote(`Joined a ${offer.kind} of "${source.name}", taking ${this.slots} at a time.`);
    }
    const end = await over;
    this.slots = 0;
    await this.labour.close();
    await this.callbacks.close().catch((error: unknown) => this.fail(error));
    await link.briefly(async () => queue?.close());
    void queue?.close(true);
    this.frames.write({ kind: 'left', problem: this.fault && messageOf(this.fault.error) });
    await within(FAREWELL_MS, this.unheard.opened);
    this.isOver = true;
    clearInterval(heartbeat);
    await link.sweep(board.queueOf(session, this.id).keys);
    if (this.fault !== undefined) throw this.fault.error;
    return end;
  }

  private fail(error: unknown): void {
    this.fault ??= { error };
    this.stop();
  }

  private openQueue(): Worker<TaskBatch> {
    const { link, board, session } = this.parts;
    const { name, prefix } = board.queueOf(session, this.id);
    const options = { ...link.queueOptions, ...QUEUE_OPTIONS, prefix };
    const queue = new link.bullmq.Worker<TaskBatch>(name, async ({ data }) => this.take(data), options);
    return queue.on('error', (error) => link.complain(error));
  }

  /** The job ends here, and so leaves Redis. It may come twice, if its answer was lost as it was added. */
  private take({ number, assignments }: TaskBatch): void {
    if (number <= this.lastBatch || this.slots === 0) return;
    this.lastBatch = number;
    for (const assignment of assignments) {
      const performing = this.labour
        .perform(assignment)
        .catch((error: unknown) => this.fail(error))
        .finally(() => this.active.delete(performing));
      this.active.add(performing);
    }
  }

  /** While Redis is down no read ends, so that doesn't count as the coordinator's absence. */
  private async watch(): Promise<void> {
    const { link, board, session } = this.parts;
    let absences = 0;
    let end: ShiftEnd | undefined;
    while (!this.isOver) {
      const posting = await board.read().catch((error: unknown) => link.complain(error));
      const receipt = posting?.bulletin.receipts[this.id];
      absences = posting === undefined ? absences + 1 : 0;
      if (posting?.session === session && posting.bulletin.hasEnded) end ??= 'ended';
      const isReplaced = posting !== undefined && posting.session !== session;
      const isGone = absences > (end === undefined ? ABSENT_TICKS : 0);
      if (isReplaced) end ??= 'replaced';
      if (isGone) end ??= 'absent';
      if (receipt === 'dismissed') end ??= 'dismissed';
      else if (receipt !== undefined) this.frames.confirm(receipt);
      if (end !== undefined) this.unwanted.open(end);
      if (isReplaced || isGone || receipt === 'dismissed') return this.unheard.open();
      await sleep(TICK_MS);
    }
  }
}
