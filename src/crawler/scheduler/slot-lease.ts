import type { Clock } from '../../util/clock.js';
import type { QueuedRequest } from '../model/queued-request.js';
import type { DownloadSlot } from './download-slot.js';

/** Permission for one request to a host. A lease that ends with nothing sent costs the host no delay. */
export class SlotLease {
  /** Told when the request is on the wire. */
  onSent: (() => void) | undefined;
  /** Whose page it is for, so that a machine that downloads the page can go on to its callback. */
  request: QueuedRequest | undefined;
  private readonly startedAt: number;
  private isSent: boolean = false;
  private isOver: boolean = false;

  constructor(
    readonly slotKey: string,
    readonly slot: DownloadSlot,
    private readonly clock: Clock,
    private readonly onChange: (isOver: boolean) => void,
  ) {
    this.startedAt = clock.now();
    slot.inFlight++;
    slot.unsent++;
  }

  /** It is false once the lease is used, or if the host has asked for more time since it was given. */
  get isGood(): boolean {
    return !this.isSent && !this.isOver && this.slot.opensAt <= this.clock.now();
  }

  /** The request is on the wire. */
  sent(): void {
    if (this.isSent || this.isOver) return;
    this.isSent = true;
    this.slot.unsent--;
    this.slot.lastSentAt = this.clock.now();
    this.onSent?.();
    this.onChange(false);
  }

  /** Says how the host did, if it was asked. Only the first call counts. */
  end(result?: 'answered' | 'faulted'): void {
    if (this.isOver) return;
    if (result !== undefined) this.sent();
    if (result === 'answered') this.slot.answered(this.clock.now() - this.startedAt);
    if (result === 'faulted') this.slot.faulted();
    if (!this.isSent) this.slot.unsent--;
    this.slot.inFlight--;
    this.isOver = true;
    this.onChange(true);
  }
}
