import type { Clock } from '../../util/clock.js';
import type { Reserve } from '../downloader/body/budget.js';
import type { DownloadSlot } from './download-slot.js';

/** Thrown for a request that can't go on now. It returns to its slot, and nothing is recorded. */
export class Postponed extends Error {
  /** `mayBeSent` is for a request whose worker was lost. */
  constructor(
    readonly ms: number = 0,
    readonly mayBeSent: boolean = false,
  ) {
    super('The request must wait.');
  }
}

/** Leave to make one request to a host. A turn that ends with nothing sent costs the host no delay. */
export class SlotLease {
  /** On the turn that a request starts with: the way to memory for its body. */
  reserve: Reserve | undefined;
  private readonly startedAt: number;
  private isSent: boolean = false;
  private isOver: boolean = false;

  constructor(
    readonly slotKey: string,
    private readonly gate: DownloadSlot,
    private readonly clock: Clock,
    private readonly onChange: (isOver: boolean) => void,
  ) {
    this.startedAt = clock.now();
    gate.inFlight++;
    gate.unsent++;
  }

  /** It is false once the turn is used, or if the host has asked for more time since it was given. */
  get isGood(): boolean {
    return !this.isSent && !this.isOver && this.gate.opensAt <= this.clock.now();
  }

  /** The request is on the wire. */
  sent(): void {
    if (this.isSent || this.isOver) return;
    this.isSent = true;
    this.gate.unsent--;
    this.gate.lastSentAt = this.clock.now();
    this.onChange(false);
  }

  /** Says how the host did, if it was asked. Only the first call counts. */
  end(result?: 'answered' | 'faulted'): void {
    if (this.isOver) return;
    if (result !== undefined) this.sent();
    if (result === 'answered') this.gate.answered(this.clock.now() - this.startedAt);
    if (result === 'faulted') this.gate.faulted();
    if (!this.isSent) this.gate.unsent--;
    this.gate.inFlight--;
    this.isOver = true;
    this.onChange(true);
  }
}
