import PQueue from 'p-queue';
import type { Failure } from '../../document/request/request.js';
import type { Clock } from '../../util/clock.js';
import { BodyBudget } from '../downloader/body/budget.js';
import { type Chains, NOTHING } from '../middleware/redirect/chains.js';
import type { Claim, JobState, KeyValueState } from '../model/interfaces.js';
import { isIdempotent, type Notice, type CallbackOutput, type QueuedRequest } from '../model/queued-request.js';
import { UniqueItems } from '../pipeline/unique-items.js';
import type { OffsiteFilter } from '../scheduler/offsite-filter.js';
import type { Scheduler, Start } from '../scheduler/scheduler.js';
import { Postponed, type SlotLease } from '../scheduler/slot-lease.js';
import { StartRequests } from '../scheduler/start-requests.js';
import { type LimitName, Limits, type LimitSettings } from './limits.js';
import type { Scraper } from './scraper.js';
import { countDropped, countFailure, countMerge, countNotice, countOutcome, emptyStats, type Stats } from './stats.js';

/** The most visits that may be downloaded and not yet committed. It bounds memory, and what a crash repeats. */
const MAX_BACKLOG = 128;
const BACKLOG_PER_TURN = 8;
/** While the started visits hold bodies of this size in all, no other starts. */
const MAX_HELD_BYTES = 128 * 2 ** 20;

/** Why a run stopped before its end. `unwanted` means that nobody reads its output any more. */
export type StopReason = LimitName | 'interrupted' | 'unwanted';

/** `count` is how many there have been of the same cause, or for a notice of the same kind and host. */
export interface EngineEvents {
  failure(failure: Failure, count: number): void;
  notice(url: string, notice: Notice, count: number): void;
}

export interface Progress {
  readonly summary: Stats;
  /** Requests that wait or are under way. */
  readonly queued: number;
  /** The share of the work that is done, from 0 to 1, where that can be known. */
  readonly fraction?: number;
}

/** Hands out the requests: by host in a crawl, and in the crawl's order in a reparse. */
export interface Dispatcher extends Pick<Scheduler, 'onChange' | 'inFlight' | 'next' | 'wake' | 'postpone' | 'close'> {
  readonly pace: { readonly concurrency: number };
  /** Told when the job state shows the last start request. */
  seeded?(): void;
  /** Told of each commit, once its place among the commits is fixed. */
  committing?(claim: Claim, outcome: CallbackOutput, written: Promise<unknown>): void;
}

export interface EngineParts {
  readonly jobState: JobState;
  readonly scheduler: Dispatcher;
  readonly summary: Stats;
  readonly request: Scraper;
  readonly chains: Chains;
  /** Called once the job state shows a commit. */
  readonly onCommitted?: (claim: Claim) => void;
  /** Whether an outcome is needed although the limit of items is reached. */
  readonly mustCommit?: (claim: Claim) => boolean;
  readonly starts: AsyncIterable<QueuedRequest>;
  /** Queue all the start requests, however many wait. */
  readonly seedsEagerly: boolean;
  readonly offsite: OffsiteFilter;
  readonly limits: LimitSettings;
  readonly clock: Clock;
}

const summaries = (jobState: JobState): KeyValueState<Stats> => jobState.notes('summary');

export function readStats(jobState: JobState): Stats {
  // An older run lacks the newer counts.
  return { ...emptyStats(), ...summaries(jobState).get('') };
}

/** The loop of every run: claim a request, take it to its outcome, commit that. */
export class Engine {
  /** Called after each commit that had items. */
  onItems: () => void = () => {};
  /** Holds only work that has started. What waits is on disk. */
  private readonly started: PQueue;
  private readonly limits: Limits;
  private readonly seeder: StartRequests;
  private readonly uniqueItems: UniqueItems;
  private readonly saved: KeyValueState<Stats>;
  /** Started visits that may yet count as a page. */
  private undecided: number = 0;
  private readonly bodies: BodyBudget = new BodyBudget();
  private isSeeding: boolean = true;
  private stoppedBy: StopReason | undefined;
  private fault: { readonly error: unknown } | undefined;
  private resume: (() => void) | undefined;

  constructor(
    private readonly parts: EngineParts,
    private readonly events: EngineEvents,
  ) {
    const { jobState, scheduler, starts, clock } = parts;
    const { concurrency } = scheduler.pace;
    // With a concurrency of one there is no backlog, so each request sees all that the one before it queued.
    const backlog = Math.min((concurrency - 1) * BACKLOG_PER_TURN, MAX_BACKLOG);
    this.started = new PQueue({ concurrency: concurrency + backlog });
    this.started.on('next', () => this.wake());
    this.limits = new Limits(parts.limits, parts.summary);
    this.uniqueItems = new UniqueItems(jobState, parts.summary);
    this.saved = summaries(jobState);
    jobState.onDropped = (duplicates, traps) => {
      countDropped(parts.summary, duplicates, traps);
      this.saved.set('', parts.summary);
    };
    scheduler.onChange = () => this.wake();
    this.seeder = new StartRequests({
      starts,
      isEager: parts.seedsEagerly,
      jobState,
      clock,
      hasFreeSlots: () => scheduler.inFlight < concurrency && this.hasRoom,
      onQueued: (slotKeys) => this.queued(slotKeys),
    });
  }

  get jobState(): JobState {
    return this.parts.jobState;
  }

  get progress(): Progress {
    return { summary: this.parts.summary, queued: this.parts.jobState.pending };
  }

  /** Starts nothing more. What has started is finished and committed. */
  stop(reason: StopReason): void {
    this.stoppedBy ??= reason;
    this.wake();
  }

  /** Stops, and makes `run` throw. */
  fail(error: unknown): void {
    this.fault ??= { error };
    this.wake();
  }

  /** Says how large a body a request holds, until it ends. */
  hold(claim: Claim, bytes: number): void {
    this.bodies.hold(claim, bytes);
  }

  /** A page that comes after the last item wanted is left for a resume. */
  wants({ request }: Claim): boolean {
    return !this.limits.hasAllItems || !isIdempotent(request);
  }

  /** Gives why it stopped, or nothing if all the work is done. */
  async run(): Promise<StopReason | undefined> {
    const { jobState, scheduler, clock, limits } = this.parts;
    const cancelTimeLimit =
      limits.maxTimeMs === null ? undefined : clock.after(limits.maxTimeMs, () => this.stop('maxTimeMs'));
    // Not awaited: a stream of start requests may be waiting for input that never comes.
    this.seeder.run().then(
      () => {
        this.isSeeding = false;
        scheduler.seeded?.();
        this.wake();
      },
      (error: unknown) => this.fail(error),
    );
    await this.loop().catch((error: unknown) => this.fail(error));
    cancelTimeLimit?.();
    this.seeder.stop();
    scheduler.close();
    await this.started.onIdle();
    if (this.fault !== undefined) throw this.fault.error;
    this.saved.set('', this.parts.summary);
    await jobState.written();
    return this.isDone ? undefined : this.stoppedBy;
  }

  private get isDone(): boolean {
    return !this.isSeeding && this.parts.jobState.pending === 0;
  }

  private get hasRoom(): boolean {
    return this.started.pending < this.started.concurrency && this.bodies.heldBytes < MAX_HELD_BYTES;
  }

  private async loop(): Promise<void> {
    const { scheduler } = this.parts;
    while (this.stoppedBy === undefined && this.fault === undefined && !this.isDone) {
      const mayClaim = this.hasRoom && this.undecided < this.limits.pagesLeft;
      const start = scheduler.next(mayClaim);
      if (start === undefined) await new Promise<void>((resolve) => (this.resume = resolve));
      else void this.started.add(() => this.process(start));
    }
  }

  private wake(): void {
    const { resume } = this;
    this.resume = undefined;
    resume?.();
  }

  private queued(slotKeys: Iterable<string>): void {
    this.parts.scheduler.wake(slotKeys);
    this.wake();
  }

  private async process({ claim, lease }: Start): Promise<void> {
    try {
      await this.decide(claim, lease);
    } catch (error) {
      if (error instanceof Postponed) this.parts.scheduler.postpone(claim, error.ms);
      else this.fail(error);
    }
  }

  private async decide(claim: Claim, lease: SlotLease): Promise<void> {
    let outcome: CallbackOutput;
    try {
      this.undecided++;
      lease.reserve = (bytes) => this.bodies.reserve(claim, bytes);
      outcome = await this.parts.request(claim, lease);
    } finally {
      this.undecided--;
      this.hold(claim, 0);
    }
    if (this.wants(claim) || this.parts.mustCommit?.(claim) === true) return this.commit(claim, outcome);
  }

  /** Nothing that waits for the write holds the outcome, whose links would then outlive a garbage collection. */
  private commit(claim: Claim, given: CallbackOutput): Promise<void> {
    const { jobState, summary, chains } = this.parts;
    const { url, redirectedFrom } = claim.request;
    const hasLanded = chains.hasLanded(claim);
    const unsifted = hasLanded ? { ...NOTHING, hadNoResponse: true } : chains.steer(claim, given);
    if (hasLanded && redirectedFrom !== undefined) countMerge(summary, redirectedFrom[0], url);
    const outcome = { ...unsifted, items: this.uniqueItems.filter(url, unsifted) };
    const requests = outcome.requests.filter((request) => this.admits(request));
    const committed = jobState.commit(claim, { ...outcome, requests });
    // Counted in the same event turn, and so saved in the same transaction.
    this.saved.set('', summary);
    countOutcome(summary, outcome);
    for (const failure of [outcome.failure, outcome.thrown])
      if (failure !== undefined) this.events.failure(failure, countFailure(summary, failure));
    for (const notice of outcome.notices ?? []) this.events.notice(url, notice, countNotice(summary, url, notice));
    const limit = this.limits.reached;
    if (limit !== undefined) this.stop(limit);

    this.parts.scheduler.committing?.(claim, outcome, committed);
    return this.followUp(claim, committed, requests.at(0), outcome.items.length > 0);
  }

  private async followUp(
    claim: Claim,
    committed: Promise<Iterable<string>>,
    firstRequest: QueuedRequest | undefined,
    hadItems: boolean,
  ): Promise<void> {
    const { summary } = this.parts;
    const slotKeys = [...(await committed)];
    if (slotKeys.length === 0 && firstRequest?.redirectedFrom !== undefined) {
      countMerge(summary, firstRequest.redirectedFrom[0], firstRequest.url);
      this.saved.set('', summary);
    }
    this.parts.onCommitted?.(claim);
    this.queued(slotKeys);
    this.seeder.poke();
    if (hadItems) this.onItems();
  }

  private admits({ url, depth, hop }: QueuedRequest): boolean {
    // A redirect has been checked, and a restart goes back to what may be a start request.
    if (hop !== undefined) return true;
    const { offsite, summary } = this.parts;
    if (!offsite.allows(url)) summary.offsite++;
    else if (depth > (offsite.maxDepth ?? Infinity)) summary.tooDeep++;
    else return true;
    return false;
  }
}
