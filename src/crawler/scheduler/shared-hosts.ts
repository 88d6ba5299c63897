/** Keeps the spiders of one command, together, to the strictest pace that any of them has for a host. */
import type { Clock } from '../../util/clock.js';
import { Postponed } from '../model/errors.js';
import type { DownloadSlot, Pace } from './download-slot.js';

/** Permission for one request to a shared host. */
export interface SharedLease {
  readonly sent: () => void;
  readonly end: () => void;
}

interface HostWaiter {
  readonly owner: object;
  readonly resolve: (lease: SharedLease) => void;
  readonly reject: (error: Postponed) => void;
}

export class SharedHost {
  private gapMs: number = 0;
  private limit: number = Infinity;
  private pausedUntil: number = 0;
  private lastSentAt: number = -Infinity;
  private inFlight: number = 0;
  private unsent: number = 0;
  /** In the order of arrival, so that no spider starves another. */
  private waiters: HostWaiter[] = [];
  private cancelAlarm: (() => void) | undefined;

  constructor(private readonly clock: Clock) {}

  /** A limit never loosens again. `slot` is a spider's own, which knows of the host's Retry-After and of its faults. */
  tighten({ delayMs, perHost }: Pace, slot?: DownloadSlot): void {
    this.gapMs = Math.max(this.gapMs, delayMs, slot?.crawlDelayMs ?? 0);
    this.limit = Math.min(this.limit, perHost);
    this.pausedUntil = Math.max(this.pausedUntil, slot?.opensAt ?? 0);
  }

  acquire(owner: object): Promise<SharedLease> {
    return new Promise((resolve, reject) => {
      this.waiters.push({ owner, resolve, reject });
      this.serve();
    });
  }

  /** Ends the waits of a spider that has stopped. */
  dismiss(owner: object): void {
    for (const waiter of this.waiters) if (waiter.owner === owner) waiter.reject(new Postponed());
    this.waiters = this.waiters.filter((waiter) => waiter.owner !== owner);
    this.serve();
  }

  private serve(): void {
    this.cancelAlarm?.();
    // A gap counts from the moment of sending, so while one request is still connecting the next must wait.
    while (this.waiters.length > 0 && this.inFlight < this.limit && (this.unsent === 0 || this.gapMs === 0)) {
      const waitMs = Math.max(this.lastSentAt + this.gapMs, this.pausedUntil) - this.clock.now();
      if (waitMs > 0) return void (this.cancelAlarm = this.clock.after(waitMs, () => this.serve()));
      this.waiters.shift()?.resolve(this.grant());
    }
  }

  private grant(): SharedLease {
    let isUnsent = true;
    this.inFlight++;
    this.unsent++;
    const settle = (): void => {
      if (isUnsent) this.unsent--;
      isUnsent = false;
      this.serve();
    };
    return {
      sent: () => ((this.lastSentAt = this.clock.now()), settle()),
      end: () => (this.inFlight--, settle()),
    };
  }
}

export class SharedHosts {
  private readonly hosts: Map<string, SharedHost> = new Map();

  constructor(private readonly clock: Clock) {}

  open(slotKey: string): SharedHost {
    let host = this.hosts.get(slotKey);
    if (host === undefined) this.hosts.set(slotKey, (host = new SharedHost(this.clock)));
    return host;
  }

  dismiss(owner: object): void {
    for (const host of this.hosts.values()) host.dismiss(owner);
  }
}
