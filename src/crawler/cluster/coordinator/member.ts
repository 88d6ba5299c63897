import { FrameReader } from '../frames.js';
import { clock, type TaskProgress } from '../protocol.js';
import type { Courier } from './courier.js';
import type { Errand } from './errand.js';

/** A worker that has been quiet for this long gets nothing new. */
const DOUBT_MS = 1000;
/** More than any clock gains on another. */
const DRIFT = 0.001;

export interface Lease {
  readonly id: number;
  readonly errand: Errand;
  /** By the worker's clock. */
  readonly startBy: number;
  /** By this machine's clock, and no sooner than `startBy`. */
  readonly lapsesAt: number;
  isTaken: boolean;
}

/** What the coordinator knows of one worker. */
export class Member {
  readonly frames: FrameReader = new FrameReader();
  readonly leases: Map<number, Lease> = new Map();
  /** How many errands it takes at once. It is 0 while it is starting or leaving. */
  slots: number = 0;
  hasJoined: boolean = false;
  /** Counts only the time in which it could have been heard. */
  silentMs: number = 0;
  /** When it was last given an errand, so that idle workers take turns. */
  lastGivenAt: number = 0;
  private lastId: number = 0;
  private suspect: Lease | undefined;
  /** Its clock is ahead of this one by at least this much. */
  private lead: number = -Infinity;
  private leadTakenAt: number = 0;

  constructor(
    readonly name: string,
    readonly courier: Pick<Courier, 'carry' | 'close'>,
  ) {}

  get free(): number {
    const isHeld = this.silentMs >= DOUBT_MS || this.suspect !== undefined;
    return isHeld ? 0 : Math.max(this.slots - this.leases.size, 0);
  }

  give(errand: Errand): void {
    const lapsesAt = (this.lastGivenAt = clock()) + errand.allowanceMs;
    const lease = { id: ++this.lastId, errand, startBy: lapsesAt + this.lead, lapsesAt, isTaken: false };
    this.leases.set(lease.id, lease);
    if (errand.isAlone) this.suspect = lease;
    const epoch = Date.now() - this.lastGivenAt - this.lead;
    this.courier.carry({ id: lease.id, startBy: lease.startBy, epoch, work: errand.work });
  }

  hear(id: number, step: TaskProgress): void {
    const lease = this.leases.get(id);
    if (lease === undefined) return;
    lease.isTaken = true;
    if (step.kind === 'taken') return;
    if (step.kind !== 'sent' && !(step.kind === 'page' && step.goesOn)) this.release(lease);
    lease.errand.tell(step);
  }

  /** Takes a reading of the worker's clock, and gives the errands that it can no longer begin. */
  lapsedAt(reading: number): Errand[] {
    const now = clock();
    // A reading is late by the time that it took to come, so the best one is the greatest.
    this.lead = Math.max(reading - now, this.lead - (now - this.leadTakenAt) * DRIFT);
    this.leadTakenAt = now;
    const lapsed: Errand[] = [];
    for (const lease of this.leases.values()) {
      if (lease.isTaken || lease.startBy >= reading) continue;
      this.release(lease);
      lapsed.push(lease.errand);
    }
    return lapsed;
  }

  private release(lease: Lease): void {
    this.leases.delete(lease.id);
    if (this.suspect === lease) this.suspect = undefined;
  }
}
