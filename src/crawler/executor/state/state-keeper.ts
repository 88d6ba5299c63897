import { startTimeout } from '../../../util/timeouts.js';
import { Postponed } from '../../model/errors.js';
import type { Claim, JobState } from '../../model/job-state.js';
import type { QueuedRequest } from '../../model/queued-request.js';
import { Spider } from '../../spider/spider.js';
import { FieldWatch } from './fields.js';
import { StateJournal } from './journal.js';

/** The topic of the notes whose keys name what a `parallel` spider has changed. */
export const CHANGED_STATE = 'changed';
/** A callback may be waiting for one that has yet to start, so the others don't wait for it for ever. */
const LONGEST_HOLD_MS = 10_000;

/** The wait of callbacks that have ended, until the state is compared or saved. */
interface Group {
  readonly saved: Promise<void>;
  readonly release: () => void;
  cancelTimer?: () => void;
  /** The state has changed while others run, so no more may start. */
  isHeld?: boolean;
}

/**
 * Keeps the saved state in step with the commits. Async callbacks overlap, and a change to a field can't be traced to
 * one of them. So once there is a change, no callback starts, and those that run are committed together. No output is
 * committed until all of the state has been compared, so where that is slow, outputs gather for one comparison.
 */
export class StateKeeper {
  private readonly state: StateJournal;
  private readonly parallel: FieldWatch | undefined;
  /** Middleware, or the program that runs the crawl, may change the state between callbacks. */
  private readonly hasOtherWriters: boolean;
  private readonly running: Set<Claim> = new Set();
  /** Those that outlasted a hold. Until they end, the saved state is unfit for a resume. */
  private readonly overdue: Set<Claim> = new Set();
  private readonly inState: WeakSet<Claim> = new WeakSet();
  private readonly ended: Claim[] = [];
  private group: Group | undefined;
  /** `start()` has run since the large fields were compared, and no callback has. */
  private hasStartRun: boolean = false;
  /** A callback was left unfinished at a stop, and no change since the last save may be kept. */
  private isSpoilt: boolean = false;

  /** Restores the open spider's state, or throws if that can't be done. */
  constructor(
    private readonly spider: Spider,
    private readonly jobState: JobState,
    workFolder: string,
    onNote: (line: string) => void,
    private readonly mayGather: boolean,
  ) {
    this.parallel = spider.parallel ? new FieldWatch(spider) : undefined;
    this.state = new StateJournal(spider, jobState, workFolder, onNote);
    this.state.restore();
    this.hasOtherWriters = spider.middleware.length > 0 || this.state.hasVariables;
  }

  /** Whether the saved state includes what the claim's callback did, so that its output must be committed. */
  mustCommit(claim: Claim): boolean {
    return this.inState.has(claim);
  }

  /** Commit the result in the turn of the event loop in which it comes. */
  async run<Result>(claim: Claim, isWanted: () => boolean, callback: () => Promise<Result>): Promise<Result> {
    while (this.isHeld) await this.group?.saved;
    if (!isWanted()) throw new Postponed();
    if (this.hasOtherWriters && this.isIdle) this.state.look('other');
    if (this.hasStartRun) this.state.lookAtAll('start');
    this.hasStartRun = false;
    this.running.add(claim);
    let isLeft = false;
    try {
      return await callback();
    } catch (error) {
      isLeft = error instanceof Postponed;
      throw error;
    } finally {
      this.isSpoilt ||= isLeft;
      this.running.delete(claim);
      if (!isLeft && this.overdue.delete(claim)) this.inState.add(claim);
      this.ended.push(claim);
      // Even the callback that ends a group's wait stays behind the others, since a reparse follows the commits' order.
      const earlier = this.group;
      const pauseMs = this.mayGather && !this.isHeld ? this.state.pauseMs : 0;
      if (pauseMs <= 0) this.saveWhenIdle();
      else {
        this.state.look('callback');
        this.openGroup().cancelTimer ??= startTimeout(pauseMs, () => this.saveWhenIdle());
      }
      const group = this.group ?? earlier;
      if (group !== undefined) await group.saved;
      // oxlint-disable-next-line no-unsafe-finally -- Its page is left for the resume, whatever the callback gave.
      if (this.isSpoilt && this.state.hasUnsaved) throw new Postponed();
    }
  }

  /** Tells the changes that `start()` makes from those of callbacks. */
  watchStarts(starts: AsyncIterable<QueuedRequest>): AsyncIterable<QueuedRequest> {
    return this.spider.start === Spider.prototype.start ? starts : this.lookAround(starts);
  }

  private async *lookAround(starts: AsyncIterable<QueuedRequest>): AsyncIterable<QueuedRequest> {
    for await (const request of starts) {
      this.state.look(this.isIdle ? 'start' : 'callback');
      this.hasStartRun = this.isIdle && this.group === undefined;
      yield request;
      if (this.group !== undefined) this.saveWhenIdle();
      this.state.look(this.isIdle ? 'other' : 'callback');
    }
    this.state.look(this.isIdle ? 'start' : 'callback');
    this.state.lookAtAll(this.isIdle && this.group === undefined ? 'start' : 'callback');
    this.hasStartRun = false;
    this.saveWhenIdle();
    await this.group?.saved;
  }

  /** Call once the engine has stopped. */
  finish(): void {
    if (this.hasOtherWriters) this.state.look('other');
    this.state.lookAtAll(this.hasStartRun ? 'start' : 'callback');
    this.save();
    for (const name of this.parallel?.look() ?? []) this.jobState.notes(CHANGED_STATE).set(name, true);
  }

  private get isHeld(): boolean {
    return this.group?.isHeld === true;
  }

  private get isIdle(): boolean {
    return this.running.size + this.overdue.size === 0;
  }

  private saveWhenIdle(): void {
    if (!this.isHeld || this.running.size === 0) this.state.lookAtAll('callback');
    if (this.running.size === 0 || !this.state.hasUnsaved) return this.save();
    const group = this.openGroup();
    if (group.isHeld === true) return;
    group.isHeld = true;
    group.cancelTimer?.();
    group.cancelTimer = startTimeout(LONGEST_HOLD_MS, () => {
      for (const claim of this.running) this.overdue.add(claim);
      this.running.clear();
      this.saveWhenIdle();
    });
  }

  private openGroup(): Group {
    let release!: () => void;
    return (this.group ??= { saved: new Promise((resolve) => (release = resolve)), release });
  }

  private save(): void {
    const { group, state } = this;
    for (const claim of this.ended.splice(0)) if (state.hasUnsaved) this.inState.add(claim);
    const [overdue] = this.overdue as Iterable<Claim | undefined>;
    const refusal =
      overdue &&
      `its fields were saved while the callback for ${overdue.request.url} was under way, and that never ended.`;
    if (!this.isSpoilt) state.save(refusal);
    this.group = undefined;
    group?.cancelTimer?.();
    group?.release();
  }
}
