import type { Claim, Clock, Ledger } from '../model/seams.js';

export interface Pace {
  readonly delayMs: number;
  readonly perHost: number;
}

interface Gate {
  inFlight: number;
  opensAt: number;
}

/** Decides which visit may start now, so that each host's delay and concurrency hold. */
export class Scheduler {
  private readonly gates: Map<string, Gate> = new Map();
  /** Lanes that may hold a visit that isn't claimed. */
  private readonly waiting: Set<string> = new Set();

  constructor(
    private readonly ledger: Ledger,
    private readonly pace: Pace,
    private readonly clock: Clock,
  ) {}

  wake(lanes: readonly string[]): void {
    for (const lane of lanes) this.waiting.add(lane);
  }

  /** A visit that may start now, or else the milliseconds until one might, which are infinite if time won't help. */
  next(): Claim | number {
    const now = this.clock.now();
    let wait = Infinity;
    for (const lane of this.waiting) {
      const gate = this.gates.get(lane) ?? { inFlight: 0, opensAt: now };
      if (gate.inFlight >= this.pace.perHost) continue;
      if (gate.opensAt > now) {
        wait = Math.min(wait, gate.opensAt - now);
        continue;
      }
      // Going to the back of the set makes hosts take turns.
      this.waiting.delete(lane);
      const claim = this.ledger.claim(lane);
      if (claim === undefined) continue;
      this.waiting.add(lane);
      this.gates.set(lane, { inFlight: gate.inFlight + 1, opensAt: now + this.pace.delayMs });
      return claim;
    }
    return wait;
  }

  release({ lane }: Claim): void {
    const gate = this.gates.get(lane);
    if (gate !== undefined) gate.inFlight--;
  }
}
