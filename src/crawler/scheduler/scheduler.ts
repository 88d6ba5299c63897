import { type Clock, Waits } from '../../util/clock.js';
import { Heap } from '../../util/heap.js';
import type { Claim, JobState, KeyValueState } from '../model/interfaces.js';
import { DownloadSlot, type ServerLimits, type Pace } from './download-slot.js';
import { Postponed, SlotLease } from './slot-lease.js';

interface Waiter {
  readonly resolve: (lease: SlotLease) => void;
  readonly reject: (error: Postponed) => void;
}

interface SlotQueue {
  readonly name: string;
  readonly gate: DownloadSlot;
  /** Claims that were postponed and may now go on. They go before the job state's. */
  readonly returned: Claim[];
  /** Requests from outside the frontier, such as one for robots.txt. They go first. */
  readonly waiters: Waiter[];
  /** While above zero, only waiters get turns. */
  holds: number;
  heapIndex: number;
  /** The keys of the heaps, as they were when the slot was filed. */
  opensAt: number;
  rank: number;
  load: number;
  lastServed: number;
}

export interface Start {
  readonly claim: Claim;
  readonly lease: SlotLease;
}

/** Where requests go when they leave from other machines. No turn is given that would have to wait there. */
export interface Outlet {
  /** How many turns may be in use at this moment. */
  readonly room: number;
  onRoom: () => void;
  /** No more turns will be given, and work that nobody can take must not be waited for. */
  drain(): void;
}

/** Between equal ranks the slot with less in flight goes first, so that slow hosts can't gather all the turns. */
function goesFirst(a: SlotQueue, b: SlotQueue): boolean {
  if (a.rank !== b.rank) return a.rank < b.rank;
  return a.load === b.load ? a.lastServed < b.lastServed : a.load < b.load;
}

/** Decides what may start now, so that each host's delay and concurrency hold. Each step costs O(log hosts). */
export class Scheduler {
  /** Called when `next` may have something new to give. */
  onChange: () => void = () => {};
  inFlight: number = 0;
  isClosed: boolean = false;
  private readonly slotKeys: Map<string, SlotQueue> = new Map();
  private readonly ready: Heap<SlotQueue> = new Heap(goesFirst);
  private readonly sleeping: Heap<SlotQueue> = new Heap((a, b) => a.opensAt < b.opensAt);
  private readonly serverLimits: KeyValueState<ServerLimits>;
  private readonly waits: Waits;
  private alarm: { readonly at: number; readonly cancel: () => void } | undefined;
  private outlet: Outlet | undefined;
  private served: number = 0;

  /** On a resume, `lastSentAt` is the latest moment at which any host may have been asked. */
  constructor(
    private readonly jobState: Pick<JobState, 'slotKeys' | 'peek' | 'claim' | 'notes'>,
    readonly pace: Pace,
    private readonly clock: Clock,
    private readonly lastSentAt: number = -Infinity,
  ) {
    this.waits = new Waits(clock);
    this.serverLimits = jobState.notes('hosts');
    this.wake(jobState.slotKeys());
  }

  sendThrough(outlet: Outlet): void {
    this.outlet = outlet;
    outlet.onRoom = () => this.onChange();
  }

  wake(names: Iterable<string>): void {
    for (const name of names) this.file(this.laneOf(name));
  }

  /** Serves the waiters that may go, and gives a request that may start now if `mayClaim`. */
  next(mayClaim: boolean): Start | undefined {
    const now = this.clock.now();
    const room = Math.min(this.pace.concurrency, this.outlet?.room ?? Infinity);
    for (
      let slotKey = this.sleeping.first;
      slotKey !== undefined && slotKey.opensAt <= now;
      slotKey = this.sleeping.first
    )
      this.file(slotKey, now);
    for (let slotKey = this.ready.first; slotKey !== undefined; slotKey = this.ready.first) {
      if (this.inFlight >= room || (!mayClaim && slotKey.waiters.length === 0)) break;
      const waiter = slotKey.waiters.shift();
      const claim = waiter === undefined ? (slotKey.returned.shift() ?? this.jobState.claim(slotKey.name)) : undefined;
      if (claim !== undefined) return { claim, lease: this.grant(slotKey) };
      if (waiter === undefined) this.file(slotKey, now);
      else waiter.resolve(this.grant(slotKey));
    }
    this.setAlarm(now);
    return undefined;
  }

  /** Waits for a turn at a host, ahead of its requests. */
  acquire(name: string): Promise<SlotLease> {
    if (this.isClosed) return Promise.reject(new Postponed());
    return new Promise((resolve, reject) => this.change(name, (slotKey) => slotKey.waiters.push({ resolve, reject })));
  }

  postpone(claim: Claim, ms: number): void {
    if (this.isClosed) return;
    const giveBack = (): void => this.change(claim.slotKey, (slotKey) => slotKey.returned.push(claim));
    if (ms === 0) giveBack();
    else this.waits.after(ms, giveBack);
  }

  /** Resolves after `ms`, or at once when the scheduler closes. */
  sleep(ms: number): Promise<void> {
    return this.isClosed ? Promise.resolve() : new Promise((resolve) => this.waits.after(ms, resolve));
  }

  inFlightAt(name: string): number {
    return this.slotKeys.get(name)?.gate.inFlight ?? 0;
  }

  /** Keeps a host's visits back until the function that this gives is called. */
  hold(name: string): () => void {
    this.change(name, (slotKey) => slotKey.holds++);
    return () => this.change(name, (slotKey) => slotKey.holds--);
  }

  pause(name: string, ms: number): void {
    this.applyServerLimit(name, (gate) => (gate.pausedUntil = Math.max(gate.pausedUntil, this.clock.now() + ms)));
  }

  setCrawlDelay(name: string, ms: number): void {
    if (this.laneOf(name).gate.crawlDelayMs !== ms) this.applyServerLimit(name, (gate) => (gate.crawlDelayMs = ms));
  }

  /** Ends all waits. What was waiting stays in the job state. */
  close(): void {
    this.isClosed = true;
    this.alarm?.cancel();
    this.outlet?.drain();
    this.waits.endAll();
    for (const slotKey of this.slotKeys.values())
      for (const { reject } of slotKey.waiters.splice(0)) reject(new Postponed());
  }

  private applyServerLimit(name: string, apply: (gate: DownloadSlot) => void): void {
    this.change(name, ({ gate }) => {
      apply(gate);
      this.serverLimits.set(name, { crawlDelayMs: gate.crawlDelayMs, pausedUntil: gate.pausedUntil });
    });
  }

  private grant(slotKey: SlotQueue): SlotLease {
    this.inFlight++;
    slotKey.lastServed = ++this.served;
    const lease = new SlotLease(slotKey.name, slotKey.gate, this.clock, (isOver) => {
      if (isOver) this.inFlight--;
      this.file(slotKey);
      this.onChange();
    });
    this.file(slotKey);
    return lease;
  }

  private change(name: string, apply: (slotKey: SlotQueue) => void): void {
    const slotKey = this.laneOf(name);
    apply(slotKey);
    this.file(slotKey);
    this.onChange();
  }

  private laneOf(name: string): SlotQueue {
    let slotKey = this.slotKeys.get(name);
    if (slotKey !== undefined) return slotKey;
    const gate = Object.assign(new DownloadSlot(this.pace, this.lastSentAt), this.serverLimits.get(name));
    slotKey = {
      name,
      gate,
      returned: [],
      waiters: [],
      holds: 0,
      heapIndex: -1,
      opensAt: 0,
      rank: 0,
      load: 0,
      lastServed: 0,
    };
    this.slotKeys.set(name, slotKey);
    return slotKey;
  }

  /** Puts a slot in the heap that fits it now, or in neither if only the end of a turn or new work can help it. */
  private file(slotKey: SlotQueue, now: number = this.clock.now()): void {
    const { gate } = slotKey;
    this.ready.remove(slotKey);
    this.sleeping.remove(slotKey);
    if (!gate.hasRoom) return;
    slotKey.opensAt = gate.opensAt;
    if (slotKey.opensAt > now) return this.sleeping.add(slotKey);
    const rank = this.rankOf(slotKey);
    if (rank !== undefined) {
      slotKey.rank = rank;
      slotKey.load = gate.inFlight;
      this.ready.add(slotKey);
    } else if (gate.inFlight === 0 && slotKey.holds === 0 && gate.isAtRest) this.slotKeys.delete(slotKey.name);
  }

  private rankOf({ name, waiters, holds, returned }: SlotQueue): number | undefined {
    if (waiters.length > 0) return -Infinity;
    return holds > 0 ? undefined : (returned.at(0)?.rank ?? this.jobState.peek(name));
  }

  private setAlarm(now: number): void {
    const at = this.sleeping.first?.opensAt;
    if (this.isClosed || at === undefined || (this.alarm !== undefined && this.alarm.at <= at)) return;
    this.alarm?.cancel();
    const cancel = this.clock.after(at - now, () => {
      this.alarm = undefined;
      this.onChange();
    });
    this.alarm = { at, cancel };
  }
}
