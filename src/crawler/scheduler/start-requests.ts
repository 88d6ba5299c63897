import type { Clock } from '../../util/clock.js';
import type { JobState, KeyValueState } from '../model/interfaces.js';
import type { QueuedRequest } from '../model/queued-request.js';

const BATCH = 1000;
/** Below this many waiting requests, the stream is read at full speed. */
const LOW_WATER = 10_000;
/** Up to this many, it is read slowly while turns go unused, since the hosts that could use them may come later. */
const HIGH_WATER = 1_000_000;
const SLOW_READ_MS = 100;

export interface StartRequestsParts {
  readonly starts: AsyncIterable<QueuedRequest>;
  /** Queue them all, however many wait. */
  readonly isEager: boolean;
  readonly jobState: JobState;
  readonly clock: Clock;
  readonly hasFreeSlots: () => boolean;
  readonly onQueued: (slotKeys: Iterable<string>) => void;
}

/** Reads the start requests as the run needs them. A resume reads them again, and the job state drops those that it has. */
export class StartRequests {
  private readonly progress: KeyValueState<boolean>;
  private readonly batch: QueuedRequest[] = [];
  private offered: Promise<void> = Promise.resolve();
  private wait: { readonly end: () => void; readonly cancel: () => void } | undefined;
  private isStopped: boolean = false;

  constructor(private readonly parts: StartRequestsParts) {
    this.progress = parts.jobState.notes('starts');
  }

  async run(): Promise<void> {
    if (this.progress.get('done') === true) return;
    try {
      for await (const request of this.parts.starts) {
        if (this.isStopped) return;
        const length = this.batch.push(request);
        // A stream that stalls must not hold back what it has given.
        if (length === 1) setImmediate(() => this.offer());
        if (length === BATCH) await this.offerAndPace();
      }
    } finally {
      this.offer();
      await this.offered;
    }
    if (!this.isStopped) this.progress.set('done', true);
  }

  /** Tells it that the frontier has shrunk. */
  poke(): void {
    if (this.parts.jobState.pending < LOW_WATER) this.wait?.end();
  }

  stop(): void {
    this.isStopped = true;
    this.wait?.end();
  }

  private offer(): void {
    if (this.batch.length === 0 || this.isStopped) return;
    this.offered = this.parts.jobState.offer(this.batch.splice(0)).then(this.parts.onQueued);
    // `run` throws it, but perhaps not in this turn.
    this.offered.catch(() => {});
  }

  private async offerAndPace(): Promise<void> {
    const { jobState, clock, isEager, hasFreeSlots } = this.parts;
    this.offer();
    await this.offered;
    while (!isEager && !this.isStopped && jobState.pending >= LOW_WATER) {
      await new Promise<void>((end) => (this.wait = { end, cancel: clock.after(SLOW_READ_MS, end) }));
      this.wait?.cancel();
      this.wait = undefined;
      if (hasFreeSlots() && jobState.pending < HIGH_WATER) return;
    }
  }
}
