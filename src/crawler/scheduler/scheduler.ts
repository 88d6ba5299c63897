import { type Clock, Waits } from '../../util/clock.js';
import { Heap } from '../../util/heap.js';
import { Postponed } from '../model/errors.js';
import type { Claim, JobState, KeyValueState } from '../model/job-state.js';
import type { Signals } from '../model/signals.js';
import { DownloadSlot, type Pace, type ServerLimits } from './download-slot.js';
import { SlotLease } from './slot-lease.js';

interface Waiter {
  readonly resolve: (lease: SlotLease) => void;
  readonly reject: (error: Postponed) => void;
}

interface SlotQueue {
  readonly slotKey: string;
  readonly slot: DownloadSlot;
  /** Claims that were postponed and may now go on. They go before the job state's. */
  readonly returned: Claim[];
  /** Requests from outside the frontier, such as one for robots.txt. They go first. */
  readonly waiters: Waiter[];
  /** Requests that a reparse lacks the page of. They wait as the frontier's do. */
  readonly lateWaiters: Waiter[];
  /** While above zero, only `waiters` get leases. */
  holds: number;
  heapIndex: number;
  /** The keys of the heaps, as they were when the slot was sorted. */
  opensAt: number;
  rank: number;
  load: number;
  lastServed: number;
}

export interface Start {
  readonly claim: Claim;
  /** A reparse has none, since it asks no host. */
  readonly lease?: SlotLease;
}

/** Hands out the requests: by host in a crawl, and in the crawl's order in a reparse. */
export interface Dispatcher {
  readonly pace: Pick<Pace, 'concurrency'>;
  readonly inFlight: number;
  /** Gives a request that may start now, if `mayClaim`. If it gives none, it emits `wake` once it may have one. */
  next(mayClaim: boolean): Start | undefined;
  /** These slots have gained a request. */
  refresh(slotKeys: Iterable<string>): void;
  /** Takes a request back, to give it again after `ms`. */
  postpone(claim: Claim, ms: number): void;
  /** Ends all waits. What was waiting stays in the job state. */
  close(): void;
}

/** Where requests go when they leave from other machines. No lease is given that would have to wait there. */
export interface Outlet {
  /** How many leases may be in use at this moment. Emit `wake` when it rises. */
  readonly room: number;
  /** No more leases will be given, and work that nobody can take must not be waited for. */
  drain(): void;
}

/** Between equal ranks the slot with less in flight goes first, so that slow hosts can't gather all the leases. */
function goesFirst(a: SlotQueue, b: SlotQueue): boolean {
  if (a.rank !== b.rank) return a.rank < b.rank;
  return a.load === b.load ? a.lastServed < b.lastServed : a.load < b.load;
}

/** Decides what may start now, so that each host's delay and concurrency hold. Each step costs O(log hosts). */
export class Scheduler implements Dispatcher {
  inFlight: number = 0;
  isClosed: boolean = false;
  private readonly queues: Map<string, SlotQueue> = new Map();
  private readonly ready: Heap<SlotQueue> = new Heap(goesFirst);
  private readonly sleeping: Heap<SlotQueue> = new Heap((a, b) => a.opensAt < b.opensAt);
  private readonly serverLimits: KeyValueState<ServerLimits>;
  private readonly waits: Waits;
  private alarm: { readonly at: number; readonly cancel: () => void } | undefined;
  private waiterCount: number = 0;
  private served: number = 0;

  /** On a resume, `lastSentAt` is the latest moment at which any host may have been asked. */
  constructor(
    private readonly jobState: Pick<JobState, 'slotKeys' | 'peek' | 'claim' | 'notes'>,
    readonly pace: Pace,
    private readonly clock: Clock,
    private readonly signals: Signals,
    private readonly lastSentAt: number = -Infinity,
    private readonly outlet?: Outlet,
  ) {
    this.waits = new Waits(clock);
    this.serverLimits = jobState.notes('hosts');
    this.refresh(jobState.slotKeys());
    // Waiters belong to work that has started, so they can't wait for the engine to have room.
    signals.on('wake', () => this.waiterCount > 0 && queueMicrotask(() => this.next(false)));
  }

  refresh(slotKeys: Iterable<string>): void {
    for (const slotKey of slotKeys) this.sort(this.openQueue(slotKey));
  }

  next(mayClaim: boolean): Start | undefined {
    const now = this.clock.now();
    const room = Math.min(this.pace.concurrency, this.outlet?.room ?? Infinity);
    while (this.sleeping.first !== undefined && this.sleeping.first.opensAt <= now) this.sort(this.sleeping.first, now);
    for (let queue = this.ready.first; queue !== undefined && this.inFlight < room; queue = this.ready.first) {
      const waiter = queue.waiters.shift() ?? queue.lateWaiters.shift();
      if (waiter !== undefined) {
        this.waiterCount--;
        waiter.resolve(this.grant(queue));
        continue;
      }
      if (!mayClaim) break;
      const claim = queue.returned.shift() ?? this.jobState.claim(queue.slotKey);
      if (claim !== undefined) return { claim, lease: this.grant(queue) };
      this.sort(queue, now);
    }
    this.setAlarm(now);
    return undefined;
  }

  /** Waits for a lease at a host. It goes ahead of the frontier and of any hold, unless it is one of the `lateWaiters`. */
  acquire(slotKey: string, line: 'waiters' | 'lateWaiters' = 'waiters'): Promise<SlotLease> {
    if (this.isClosed) return Promise.reject(new Postponed());
    this.waiterCount++;
    return new Promise((resolve, reject) => this.change(slotKey, (queue) => queue[line].push({ resolve, reject })));
  }

  postpone(claim: Claim, ms: number): void {
    if (this.isClosed) return;
    const giveBack = (): void => this.change(claim.slotKey, (queue) => queue.returned.push(claim));
    if (ms === 0) giveBack();
    else this.waits.after(ms, giveBack);
  }

  /** Resolves after `ms`, or at once when the scheduler closes. */
  sleep(ms: number): Promise<void> {
    return this.isClosed ? Promise.resolve() : new Promise((resolve) => this.waits.after(ms, resolve));
  }

  countInFlight(slotKey: string): number {
    return this.queues.get(slotKey)?.slot.inFlight ?? 0;
  }

  /** Keeps a host's requests back until the function that this gives is called. */
  hold(slotKey: string): () => void {
    this.change(slotKey, (queue) => queue.holds++);
    return () => this.change(slotKey, (queue) => queue.holds--);
  }

  pause(slotKey: string, ms: number): void {
    this.applyServerLimit(slotKey, (slot) => (slot.pausedUntil = Math.max(slot.pausedUntil, this.clock.now() + ms)));
  }

  /** The host has blocked a request. */
  slowDown(slotKey: string): void {
    this.change(slotKey, ({ slot }) => slot.blocked());
  }

  setCrawlDelay(slotKey: string, ms: number): void {
    if (this.openQueue(slotKey).slot.crawlDelayMs !== ms)
      this.applyServerLimit(slotKey, (slot) => (slot.crawlDelayMs = ms));
  }

  close(): void {
    this.isClosed = true;
    this.alarm?.cancel();
    this.outlet?.drain();
    this.waits.endAll();
    for (const queue of this.queues.values())
      for (const { reject } of [...queue.waiters.splice(0), ...queue.lateWaiters.splice(0)]) reject(new Postponed());
  }

  private applyServerLimit(slotKey: string, apply: (slot: DownloadSlot) => void): void {
    this.change(slotKey, ({ slot }) => {
      apply(slot);
      this.serverLimits.set(slotKey, { crawlDelayMs: slot.crawlDelayMs, pausedUntil: slot.pausedUntil });
    });
  }

  private grant(queue: SlotQueue): SlotLease {
    this.inFlight++;
    queue.lastServed = ++this.served;
    const lease = new SlotLease(queue.slotKey, queue.slot, this.clock, (isOver) => {
      if (isOver) this.inFlight--;
      this.sort(queue);
      this.signals.emit('wake');
    });
    this.sort(queue);
    return lease;
  }

  private change(slotKey: string, apply: (queue: SlotQueue) => void): void {
    const queue = this.openQueue(slotKey);
    apply(queue);
    this.sort(queue);
    this.signals.emit('wake');
  }

  private openQueue(slotKey: string): SlotQueue {
    let queue = this.queues.get(slotKey);
    if (queue !== undefined) return queue;
    const slot = Object.assign(new DownloadSlot(this.pace, this.lastSentAt), this.serverLimits.get(slotKey));
    queue = {
      slotKey,
      slot,
      returned: [],
      waiters: [],
      lateWaiters: [],
      holds: 0,
      heapIndex: -1,
      opensAt: 0,
      rank: 0,
      load: 0,
      lastServed: 0,
    };
    this.queues.set(slotKey, queue);
    return queue;
  }

  /** Puts a slot in the heap that fits it now, or in neither if only the end of a lease or new work can help it. */
  private sort(queue: SlotQueue, now: number = this.clock.now()): void {
    const { slot } = queue;
    this.ready.remove(queue);
    this.sleeping.remove(queue);
    if (!slot.hasRoom) return;
    queue.opensAt = slot.opensAt;
    if (queue.opensAt > now) return this.sleeping.add(queue);
    const rank = this.findRank(queue);
    if (rank !== undefined) {
      queue.rank = rank;
      queue.load = slot.inFlight;
      this.ready.add(queue);
    } else if (slot.inFlight === 0 && queue.holds === 0 && slot.isAtRest) this.queues.delete(queue.slotKey);
  }

  private findRank({ slotKey, waiters, lateWaiters, holds, returned }: SlotQueue): number | undefined {
    if (waiters.length > 0 || (lateWaiters.length > 0 && holds === 0)) return -Infinity;
    return holds > 0 ? undefined : (returned.at(0)?.rank ?? this.jobState.peek(slotKey));
  }

  private setAlarm(now: number): void {
    const at = this.sleeping.first?.opensAt;
    if (this.isClosed || at === undefined || (this.alarm !== undefined && this.alarm.at <= at)) return;
    this.alarm?.cancel();
    const cancel = this.clock.after(at - now, () => {
      this.alarm = undefined;
      this.signals.emit('wake');
    });
    this.alarm = { at, cancel };
  }
}
