import { type Clock, Waits } from '../../util/clock.js';
import type { JobState, KeyValueState } from '../model/job-state.js';
import type { QueuedRequest } from '../model/queued-request.js';
import type { Signals } from '../model/signals.js';

const BATCH = 1000;
/** Below this many waiting requests, the stream is read at full speed. */
const LOW_WATER = 10_000;
/** Up to this many, it is read slowly while download slots go unused, since the hosts that could use them may come later. */
const HIGH_WATER = 1_000_000;
const SLOW_READ_MS = 100;

export interface StartRequestsParts {
  readonly starts: AsyncIterable<QueuedRequest>;
  /** Queue them all, however many wait. */
  readonly isEager: boolean;
  readonly jobState: JobState;
  readonly clock: Clock;
  readonly signals: Signals;
  readonly hasFreeSlots: () => boolean;
  readonly onQueued: (slotKeys: Iterable<string>) => void;
}

/** Reads the start requests as the run needs them. A resume reads them again, and the job state drops those that it has. */
export class StartRequests {
  private readonly progress: KeyValueState<boolean>;
  private readonly batch: QueuedRequest[] = [];
  private saving: Promise<void> | undefined;
  private readonly waits: Waits;
  private isStopped: boolean = false;

  constructor(private readonly parts: StartRequestsParts) {
    this.progress = parts.jobState.notes('starts');
    this.waits = new Waits(parts.clock);
  }

  async run(): Promise<void> {
    if (this.progress.get('done') === true) return;
    try {
      for await (const request of this.parts.starts) {
        if (this.isStopped) return;
        this.parts.signals.emit('startRequestRead', request);
        const length = this.batch.push(request);
        // A stream that stalls must not hold back what it has given.
        if (length === 1) setImmediate(() => this.offer());
        if (length === BATCH) await this.offerAndPace();
      }
    } finally {
      this.offer();
    }
    if (!this.isStopped) this.progress.set('done', true);
  }

  stop(): void {
    this.isStopped = true;
    this.waits.endAll();
  }

  private offer(): void {
    if (this.batch.length === 0 || this.isStopped) return;
    const { jobState, signals, onQueued } = this.parts;
    try {
      onQueued(jobState.offer(this.batch.splice(0)));
    } catch (error) {
      signals.emit('fault', error);
    }
  }

  private async offerAndPace(): Promise<void> {
    const { jobState, isEager, hasFreeSlots } = this.parts;
    this.offer();
    // One batch may be on its way to the disk while the next is read.
    await this.saving;
    this.saving = jobState.written();
    await new Promise(setImmediate);
    while (!isEager && !this.isStopped && jobState.pending >= LOW_WATER) {
      await new Promise<void>((resolve) => this.waits.after(SLOW_READ_MS, resolve));
      if (hasFreeSlots() && jobState.pending < HIGH_WATER) return;
    }
  }
}
