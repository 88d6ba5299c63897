import { startTimeout } from '../../util/timeouts.js';
import type { Claim } from '../model/interfaces.js';
import type { QueuedRequest } from '../model/queued-request.js';
import { Postponed } from '../scheduler/slot-lease.js';
import type { SpiderState } from './spider-state.js';

/** A callback may be waiting for one that has yet to start, so the others don't wait for it for ever. */
const LONGEST_HOLD_MS = 10_000;

interface Hold {
  readonly ended: Promise<void>;
  readonly end: () => void;
}

/**
 * Keeps the saved state in step with the commits. Async callbacks overlap, and a change to a field can't be traced to
 * one of them. So once there is a change, no callback starts, and those that run are committed together.
 */
export class GroupCommit {
  private readonly running: Set<Claim> = new Set();
  /** Those that outlasted a hold. Until they end, the saved state is unfit for a resume. */
  private readonly overdue: Set<Claim> = new Set();
  private readonly inState: WeakSet<Claim> = new WeakSet();
  private hold: Hold | undefined;
  /** A callback was left unfinished at a stop, and no change since the last save may be kept. */
  private isSpoilt: boolean = false;

  constructor(
    private readonly state: SpiderState,
    private readonly hasMiddleware: boolean,
  ) {}

  /** Whether the saved state includes what the claim's callback did, so that its outcome must be committed. */
  mustCommit(claim: Claim): boolean {
    return this.inState.has(claim);
  }

  /** Commit the result in the turn of the event loop in which it comes. */
  async run<Result>(claim: Claim, isWanted: () => boolean, callback: () => Promise<Result>): Promise<Result> {
    while (this.hold !== undefined) await this.hold.ended;
    if (!isWanted()) throw new Postponed();
    if (this.hasMiddleware && this.isIdle) this.state.look('other');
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
      this.state.look('callback');
      if (this.state.hasUnsaved) this.inState.add(claim);
      const held = this.saveWhenIdle();
      if (held !== undefined) await held;
      // oxlint-disable-next-line no-unsafe-finally -- Its page is left for the resume, whatever the callback gave.
      if (this.isSpoilt && this.state.hasUnsaved) throw new Postponed();
    }
  }

  /** Tells the changes that `start()` makes from those of callbacks. */
  async *watchStarts(starts: AsyncIterable<QueuedRequest>): AsyncIterable<QueuedRequest> {
    for await (const request of starts) {
      this.state.look(this.isIdle ? 'start' : 'callback');
      yield request;
      this.state.look(this.isIdle ? 'other' : 'callback');
    }
    this.state.look(this.isIdle ? 'start' : 'callback');
    await this.saveWhenIdle();
  }

  /** Call once the engine has stopped. */
  finish(): void {
    if (this.hasMiddleware) this.state.look('other');
    this.state.look('callback', true);
    this.save();
  }

  private get isIdle(): boolean {
    return this.running.size + this.overdue.size === 0;
  }

  private saveWhenIdle(): Promise<void> | undefined {
    if (this.running.size === 0 || !this.state.hasUnsaved) this.save();
    else if (this.hold === undefined) {
      const cancel = startTimeout(LONGEST_HOLD_MS, () => {
        for (const claim of this.running) this.overdue.add(claim);
        this.running.clear();
        this.save();
      });
      let end!: () => void;
      const ended = new Promise<void>((resolve) => (end = () => (cancel(), resolve())));
      this.hold = { ended, end };
    }
    return this.hold?.ended;
  }

  private save(): void {
    const [unsettled] = this.overdue;
    if (!this.isSpoilt) this.state.save(unsettled?.request.url);
    this.hold?.end();
    this.hold = undefined;
  }
}
