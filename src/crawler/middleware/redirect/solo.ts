import type { Claim, Ledger } from '../../model/interfaces.js';
import { hostOf } from '../../../util/urls.js';
import type { Outcome, Visit } from '../../model/queued-request.js';
import type { Place } from '../../storage/job-state.js';
import type { Scheduler } from '../../scheduler/scheduler.js';
import { Postponed, type Turn } from '../../scheduler/slot-lease.js';
import type { Visitor } from '../../engine/scraper.js';

/** No host's name has a space. */
const SUFFIX = ' alone';
/** Ahead of any priority. */
const FIRST = -(2 ** 60);
const POLL_MS = 5;

/** Restarted chains wait in a lane of their own beside their host's, where one that has begun goes first. */
export function soloPlaceOf({ url, redirectedFrom }: Visit): Place {
  return { lane: hostOf(redirectedFrom?.[0] ?? url) + SUFFIX, rank: redirectedFrom === undefined ? FIRST : 2 * FIRST };
}

/**
 * Runs restarted chains one at a time, with nothing else asked of their host, as a person with one tab would. A gate
 * that remembers the last page that was asked for then sends each chain back to its own.
 */
export class Solo {
  /** By lane: what lets the host's other visits go on, and what lets the lane's next visit start. */
  private readonly hostHolds: Map<string, () => void> = new Map();
  private readonly laneHolds: Map<string, () => void> = new Map();

  constructor(
    private readonly scheduler: Scheduler,
    private readonly ledger: Pick<Ledger, 'lanes' | 'peek'>,
  ) {
    for (const lane of ledger.lanes()) if (lane.endsWith(SUFFIX)) this.holdHostOf(lane);
  }

  async visit(claim: Claim, turn: Turn, visitor: Visitor): Promise<Outcome> {
    const { scheduler } = this;
    this.laneHolds.set(claim.lane, scheduler.hold(claim.lane));
    const host = this.holdHostOf(claim.lane);
    turn.end();
    while (scheduler.inFlightAt(host) > 0) await this.wait(0);
    for (;;) {
      try {
        return await visitor(claim, turn);
      } catch (error) {
        // Its lane is held, so it waits here.
        if (!(error instanceof Postponed)) throw error;
        await this.wait(error.ms);
      }
    }
  }

  /** Call once the ledger shows what the visit led to. */
  committed({ lane, visit }: Claim): void {
    if (visit.restarts === undefined) return;
    for (const holds of this.ledger.peek(lane) === undefined ? [this.laneHolds, this.hostHolds] : [this.laneHolds]) {
      holds.get(lane)?.();
      holds.delete(lane);
    }
  }

  private holdHostOf(lane: string): string {
    const host = lane.slice(0, -SUFFIX.length);
    if (!this.hostHolds.has(lane)) this.hostHolds.set(lane, this.scheduler.hold(host));
    return host;
  }

  private async wait(ms: number): Promise<void> {
    await this.scheduler.sleep(Math.max(ms, POLL_MS));
    if (this.scheduler.isClosed) throw new Postponed();
  }
}
