import type { Clock, Ledger, Notes } from '../model/interfaces.js';
import type { Visit } from '../model/queued-request.js';

const BATCH = 1000;
/** Below this many waiting visits, the stream is read at full speed. */
const LOW_WATER = 10_000;
/** Up to this many, it is read slowly while turns go unused, since the hosts that could use them may come later. */
const HIGH_WATER = 1_000_000;
const SLOW_READ_MS = 100;

export interface SeederParts {
  readonly starts: AsyncIterable<Visit>;
  /** Queue them all, however many wait. */
  readonly isEager: boolean;
  readonly ledger: Ledger;
  readonly clock: Clock;
  readonly hasSpareTurns: () => boolean;
  readonly onQueued: (lanes: Iterable<string>) => void;
}

/** Reads the start visits as the run needs them. A resume reads them again, and the ledger drops those that it has. */
export class Seeder {
  private readonly progress: Notes<boolean>;
  private readonly batch: Visit[] = [];
  private offered: Promise<void> = Promise.resolve();
  private wait: { readonly end: () => void; readonly cancel: () => void } | undefined;
  private isStopped: boolean = false;

  constructor(private readonly parts: SeederParts) {
    this.progress = parts.ledger.notes('starts');
  }

  async run(): Promise<void> {
    if (this.progress.get('done') === true) return;
    try {
      for await (const visit of this.parts.starts) {
        if (this.isStopped) return;
        const length = this.batch.push(visit);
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
    if (this.parts.ledger.pending < LOW_WATER) this.wait?.end();
  }

  stop(): void {
    this.isStopped = true;
    this.wait?.end();
  }

  private offer(): void {
    if (this.batch.length === 0 || this.isStopped) return;
    this.offered = this.parts.ledger.offer(this.batch.splice(0)).then(this.parts.onQueued);
    // `run` throws it, but perhaps not in this turn.
    this.offered.catch(() => {});
  }

  private async offerAndPace(): Promise<void> {
    const { ledger, clock, isEager, hasSpareTurns } = this.parts;
    this.offer();
    await this.offered;
    while (!isEager && !this.isStopped && ledger.pending >= LOW_WATER) {
      await new Promise<void>((end) => (this.wait = { end, cancel: clock.after(SLOW_READ_MS, end) }));
      this.wait?.cancel();
      this.wait = undefined;
      if (hasSpareTurns() && ledger.pending < HIGH_WATER) return;
    }
  }
}
