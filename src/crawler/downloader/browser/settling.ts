/** Decides when a page's scripts have run. Time is counted in samples of the page, which a busy machine slows too. */
import type { PageActivity } from './page-scripts.js';
import { MAX_TIMER_MS } from './pending-work.js';

export const SAMPLE_MS: number = 100;
/** With nothing happening for this long, a page is done. */
const QUIET_SAMPLES = 5;
/** A loop that only redraws holds the page for this long after the last request, or the last time that it grew. */
const REDRAW_MS = 2200;
/** A page that never rests, as with a ticker or a poll, is taken after it has waited for no server for this long. */
const MAX_WAIT_MS = 5000;
/** Once the awaited selector or timer has come, the rest of what comes with it gets this long. */
const GRACE_MS = 2000;

export interface ActivitySample extends PageActivity {
  /** Grows whenever a sub-request starts or ends. */
  readonly requests: number;
  readonly isWaiting: boolean;
}

export class Settling {
  quietSamples: number = 0;
  private activity: number = -1;
  private idleMs: number = 0;
  private lastSampleAt: number = performance.now();
  private latest: ActivitySample | undefined;
  private readonly startedAt: number = performance.now();
  private largestSize: number = 0;
  /** These two are readings of `idleMs`. */
  private lastNewsAt: number = 0;
  private lastDueAt: number = -Infinity;

  constructor(private readonly timeoutMs: number) {}

  add(sample: ActivitySample): void {
    const [activity, now] = [sample.changes + sample.requests, performance.now()];
    const isIdle = sample.isParsed && !sample.isWaiting;
    this.quietSamples = isIdle && activity === this.activity ? this.quietSamples + 1 : 0;
    if (isIdle) this.idleMs += Math.min(now - this.lastSampleAt, QUIET_SAMPLES * SAMPLE_MS);
    const { redrawnSize = 0 } = sample.work;
    if (sample.requests !== this.latest?.requests || (this.largestSize > 0 && redrawnSize > this.largestSize))
      this.lastNewsAt = this.idleMs;
    this.largestSize = Math.max(this.largestSize, redrawnSize);
    [this.activity, this.lastSampleAt, this.latest] = [activity, now, sample];
    if (this.isWorkDue) this.lastDueAt = this.idleMs;
  }

  get isCutShort(): boolean {
    return this.latest?.isCutShort === true;
  }

  get isQuiet(): boolean {
    return this.quietSamples >= QUIET_SAMPLES;
  }

  get isDone(): boolean {
    if (!this.isQuiet || this.isWorkDue) return false;
    const { isPolling, redrawnSize } = this.latest?.work ?? {};
    const mayBringMore = isPolling === true || (redrawnSize !== undefined && this.idleMs - this.lastNewsAt < REDRAW_MS);
    return !mayBringMore || this.idleMs >= this.maxWaitMs || !this.hasTimeFor(0);
  }

  /** A page that has gone quiet may finish its count, which on a busy machine takes longer than the grace. */
  get isRestless(): boolean {
    if (this.quietSamples > 0 && !this.isQuiet) return false;
    return this.latest?.isWaiting === false && this.idleMs >= Math.max(this.maxWaitMs, this.lastDueAt + this.graceMs);
  }

  get pendingWork(): string | undefined {
    return this.latest?.work.example;
  }

  get graceMs(): number {
    return Math.min(GRACE_MS, this.timeoutMs / 4);
  }

  /** The page has given no answer for a long time, so a script holds it. */
  get isStuck(): boolean {
    return performance.now() - this.lastSampleAt > this.timeoutMs / 2;
  }

  private get maxWaitMs(): number {
    return Math.min(MAX_WAIT_MS, this.timeoutMs / 2);
  }

  private get isWorkDue(): boolean {
    const { dueInMs = Infinity } = this.latest?.work ?? {};
    return this.idleMs + dueInMs < MAX_TIMER_MS && this.hasTimeFor(dueInMs);
  }

  /** A wait for what may be nothing must not fail the page at its timeout. */
  private hasTimeFor(ms: number): boolean {
    return performance.now() + ms - this.startedAt < this.timeoutMs * 0.6;
  }
}
