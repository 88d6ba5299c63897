import type { Clock } from '../../util/clock.js';
import type { BodyBudget } from '../downloader/body/budget.js';
import { collectStats } from '../extensions/stats-collector.js';
import type { ItemFiles } from '../files/item-files.js';
import { Postponed } from '../model/errors.js';
import type { CallbackOutput } from '../model/executor.js';
import type { Claim, JobState } from '../model/job-state.js';
import { isIdempotent, type QueuedRequest } from '../model/queued-request.js';
import type { Signals } from '../model/signals.js';
import type { Stats, StopReason } from '../model/stats.js';
import { OutputFilter } from '../pipeline/output-filter.js';
import type { OffsiteFilter } from '../scheduler/offsite-filter.js';
import type { Dispatcher, Start } from '../scheduler/scheduler.js';
import type { SlotLease } from '../scheduler/slot-lease.js';
import { StartRequests } from '../scheduler/start-requests.js';
import { Limits, type LimitSettings } from './limits.js';
import { WorkLimit } from './work-limit.js';

/** The most requests that may be downloaded and not yet committed. It bounds memory, and what a crash repeats. */
const MAX_BACKLOG = 128;
const BACKLOG_PER_DOWNLOAD = 8;
/** While the requests under way hold bodies of this size in all, no other starts. */
const MAX_HELD_BYTES = 128 * 2 ** 20;

export interface EngineParts {
  readonly jobState: JobState;
  readonly signals: Signals;
  readonly clock: Clock;
  readonly limits: LimitSettings;
  readonly offsite: OffsiteFilter;
  readonly scheduler: Dispatcher;
  readonly starts: AsyncIterable<QueuedRequest>;
  /** Queue all the start requests, however many wait. */
  readonly isEager: boolean;
  /** Gets a request's page and runs its callback, or throws `Postponed`. */
  readonly scrape: (claim: Claim, lease: SlotLease | undefined) => Promise<CallbackOutput>;
  /** Fetches the files that an output's items name, before its commit. */
  readonly files?: ItemFiles;
  /** Has the last word on each output, in the order of the commits. */
  readonly review: (claim: Claim, output: CallbackOutput) => CallbackOutput;
  /** Whether an output is needed although the limit of items is reached. */
  readonly mustCommit?: (claim: Claim) => boolean;
  readonly bodies?: BodyBudget;
  /** Waits for whatever the other parts still do once the last request has ended. */
  readonly settle: () => Promise<void>;
}

interface Save {
  readonly written: Promise<void>;
  commits: number;
  hasItems: boolean;
}

/** The loop of every run: claim a request, scrape it, and commit its output. */
export class Engine {
  readonly stats: Readonly<Stats>;
  private readonly work: WorkLimit;
  private readonly limits: Limits;
  private readonly filter: OutputFilter;
  /** For the requests under way together with the commits that are not written yet. */
  private readonly capacity: number;
  private unwritten: number = 0;
  /** The transaction that the latest commit is in. */
  private save: Save | undefined;
  private lastSave: Promise<void> | undefined;
  /** It can start nothing more until the next `wake`. */
  private isWaiting: boolean = false;
  private hasAllStarts: boolean = false;
  private stoppedBy: StopReason | undefined;
  private end: () => void = () => {};
  private readonly fail = (error: unknown): void => void this.parts.signals.emit('fault', error);

  constructor(private readonly parts: EngineParts) {
    const { jobState, signals } = parts;
    const { concurrency } = parts.scheduler.pace;
    this.stats = collectStats(jobState, signals);
    this.limits = new Limits(parts.limits, this.stats);
    this.filter = new OutputFilter(jobState, signals, parts.offsite, this.stats.invalid);
    // With a concurrency of one there is no backlog, so each request sees all that the one before it queued.
    const backlog = Math.min((concurrency - 1) * BACKLOG_PER_DOWNLOAD, MAX_BACKLOG);
    this.capacity = concurrency + backlog;
    this.work = new WorkLimit(Math.min(this.capacity, this.limits.pagesLeft), () => signals.emit('wake'));
    signals.on('wake', () => this.wake());
    signals.on('fault', () => this.end());
  }

  /** Starts nothing more. What has started is finished and committed. */
  stop(reason: StopReason): void {
    this.stoppedBy ??= reason;
    this.end();
  }

  /** A page that comes after the last item wanted is left for a resume. */
  wants({ request }: Claim): boolean {
    return !this.limits.hasAllItems || !isIdempotent(request);
  }

  /** Gives why it stopped, or nothing if all the work is done. It throws the first `fault`. */
  async run(): Promise<StopReason | undefined> {
    const { jobState, signals, scheduler, clock, limits, settle } = this.parts;
    const cancel = limits.maxTimeMs === null ? undefined : clock.after(limits.maxTimeMs, () => this.stop('maxTimeMs'));
    const starts = this.readStarts();
    await new Promise<void>((resolve) => {
      this.end = resolve;
      this.isWaiting = true;
      this.wake();
    });
    cancel?.();
    starts.stop();
    scheduler.close();
    this.parts.files?.stop();
    signals.emit('wake');
    await this.work.close();
    await this.lastSave;
    await settle();
    await this.parts.files?.settled();
    if (signals.firstFault !== undefined) throw signals.firstFault.error;
    signals.emit('engineStopped');
    await jobState.written();
    return this.isDone ? undefined : this.stoppedBy;
  }

  private get isDone(): boolean {
    return this.hasAllStarts && this.parts.jobState.pending === 0;
  }

  private get hasRoom(): boolean {
    const hasMemory = (this.parts.bodies?.heldBytes ?? 0) < MAX_HELD_BYTES;
    return hasMemory && this.work.underWay + this.unwritten < this.capacity;
  }

  /** It is not awaited, since a stream of start requests may be waiting for input that never comes. */
  private readStarts(): StartRequests {
    const { signals, scheduler } = this.parts;
    const starts = new StartRequests({
      ...this.parts,
      hasFreeSlots: () => scheduler.inFlight < scheduler.pace.concurrency && !this.work.isReached && this.hasRoom,
      onQueued: (slotKeys) => this.announce(slotKeys),
    });
    const onEnd = (): void => {
      this.hasAllStarts = true;
      signals.emit('startRequestsQueued');
      signals.emit('wake');
    };
    starts.run().then(onEnd, this.fail);
    return starts;
  }

  /** Not at once, since whoever wakes the engine may be in the middle of a change. */
  private wake(): void {
    if (!this.isWaiting) return;
    this.isWaiting = false;
    Promise.resolve()
      .then(() => this.dispatch())
      .catch(this.fail);
  }

  /** Starts all that may start now. */
  private dispatch(): void {
    const { scheduler, signals } = this.parts;
    while (this.stoppedBy === undefined && signals.firstFault === undefined && !this.isDone) {
      const start = this.work.findRoom() ? scheduler.next(this.hasRoom) : undefined;
      if (start === undefined) return void (this.isWaiting = true);
      // Before the next is claimed, because it may put a hold on its slot.
      void this.process(start);
    }
    this.end();
  }

  private async process({ claim, lease }: Start): Promise<void> {
    const { scheduler, scrape, review, mustCommit, bodies, files } = this.parts;
    this.work.begin();
    try {
      let output = files?.findSaved(claim);
      if (output === undefined) output = await scrape(claim, lease);
      else lease?.end();
      const completing = files?.complete(claim, output);
      if (completing !== undefined) output = await completing;
      if (this.wants(claim) || mustCommit?.(claim) === true)
        this.commit(claim, this.filter.apply(claim.request.url, review(claim, output)));
    } catch (error) {
      if (error instanceof Postponed) scheduler.postpone(claim, error.ms);
      else this.fail(error);
    } finally {
      bodies?.hold(claim, 0);
      this.work.end();
    }
  }

  private commit(claim: Claim, output: CallbackOutput): void {
    const { jobState, signals } = this.parts;
    const slotKeys = jobState.commit(claim, output);
    this.countUnwritten(jobState.written(), output);
    signals.emit('committing', claim, output, slotKeys);
    const { reached, pagesLeft } = this.limits;
    if (reached !== undefined) this.stop(reached);
    // Each request under way may become a page, and `maxPages` is exact.
    else this.work.lowerTo(pagesLeft);
    if (slotKeys.size > 0) this.announce(slotKeys);
  }

  /** Tasks don't wait for the write themselves, since hundreds that did would outlive each garbage collection. */
  private countUnwritten(written: Promise<void>, { items }: CallbackOutput): void {
    if (this.save?.written !== written) this.save = this.watchSave(written);
    this.save.commits++;
    this.save.hasItems ||= items.length > 0;
    this.unwritten++;
  }

  private watchSave(written: Promise<void>): Save {
    const { signals } = this.parts;
    const save = { written, commits: 0, hasItems: false };
    const onWritten = (): void => {
      this.unwritten -= save.commits;
      if (save.hasItems) signals.emit('itemsWritten');
      signals.emit('wake');
    };
    this.lastSave = written.then(onWritten).catch(this.fail);
    return save;
  }

  private announce(slotKeys: Iterable<string>): void {
    this.parts.scheduler.refresh(slotKeys);
    this.parts.signals.emit('wake');
  }
}
