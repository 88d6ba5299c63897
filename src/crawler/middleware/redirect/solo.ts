import { hostOf } from '../../../util/urls.js';
import type { Scraper } from '../../engine/scraper.js';
import type { Claim, JobState } from '../../model/interfaces.js';
import type { CallbackOutput, QueuedRequest } from '../../model/queued-request.js';
import type { Scheduler } from '../../scheduler/scheduler.js';
import { Postponed, type SlotLease } from '../../scheduler/slot-lease.js';
import type { QueuePosition } from '../../storage/job-state.js';

/** No host's name has a space. */
const SUFFIX = ' alone';
/** Ahead of any priority. */
const FIRST = -(2 ** 60);
const POLL_MS = 5;

/** Restarted chains wait in a slot of their own beside their host's, where one that has begun goes first. */
export function soloPlaceOf({ url, redirectedFrom }: QueuedRequest): QueuePosition {
  return {
    slotKey: hostOf(redirectedFrom?.[0] ?? url) + SUFFIX,
    rank: redirectedFrom === undefined ? FIRST : 2 * FIRST,
  };
}

/**
 * Runs restarted chains one at a time, with nothing else asked of their host, as a person with one tab would. A gate
 * that remembers the last page that was asked for then sends each chain back to its own.
 */
export class Solo {
  /** By slot: what lets the host's other requests go on, and what lets the slot's next request start. */
  private readonly hostHolds: Map<string, () => void> = new Map();
  private readonly laneHolds: Map<string, () => void> = new Map();

  constructor(
    private readonly scheduler: Scheduler,
    private readonly jobState: Pick<JobState, 'slotKeys' | 'peek'>,
  ) {
    for (const slotKey of jobState.slotKeys()) if (slotKey.endsWith(SUFFIX)) this.holdHostOf(slotKey);
  }

  async request(claim: Claim, lease: SlotLease, scraper: Scraper): Promise<CallbackOutput> {
    const { scheduler } = this;
    this.laneHolds.set(claim.slotKey, scheduler.hold(claim.slotKey));
    const host = this.holdHostOf(claim.slotKey);
    lease.end();
    while (scheduler.inFlightAt(host) > 0) await this.wait(0);
    for (;;) {
      try {
        return await scraper(claim, lease);
      } catch (error) {
        // Its slot is held, so it waits here.
        if (!(error instanceof Postponed)) throw error;
        await this.wait(error.ms);
      }
    }
  }

  /** Call once the job state shows what the request led to. */
  committed({ slotKey, request }: Claim): void {
    if (request.restarts === undefined) return;
    for (const holds of this.jobState.peek(slotKey) === undefined
      ? [this.laneHolds, this.hostHolds]
      : [this.laneHolds]) {
      holds.get(slotKey)?.();
      holds.delete(slotKey);
    }
  }

  private holdHostOf(slotKey: string): string {
    const host = slotKey.slice(0, -SUFFIX.length);
    if (!this.hostHolds.has(slotKey)) this.hostHolds.set(slotKey, this.scheduler.hold(host));
    return host;
  }

  private async wait(ms: number): Promise<void> {
    await this.scheduler.sleep(Math.max(ms, POLL_MS));
    if (this.scheduler.isClosed) throw new Postponed();
  }
}
