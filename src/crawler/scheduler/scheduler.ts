import { Heap } from '../../util/heap.js';
import type { Claim, Clock, Ledger, Notes } from '../model/interfaces.js';
import { Waits } from '../../util/waits.js';
import { HostGate, type HostWishes, type Pace } from './download-slot.js';
import { Postponed, Turn } from './slot-lease.js';

interface Waiter {
  readonly resolve: (turn: Turn) => void;
  readonly reject: (error: Postponed) => void;
}

interface Lane {
  readonly name: string;
  readonly gate: HostGate;
  /** Claims that were postponed and may now go on. They go before the ledger's. */
  readonly returned: Claim[];
  /** Requests from outside the frontier, such as one for robots.txt. They go first. */
  readonly waiters: Waiter[];
  /** While above zero, only waiters get turns. */
  holds: number;
  heapIndex: number;
  /** The keys of the heaps, as they were when the lane was filed. */
  opensAt: number;
  rank: number;
  load: number;
  lastServed: number;
}

export interface Start {
  readonly claim: Claim;
  readonly turn: Turn;
}

/** Where requests go when they leave from other machines. No turn is given that would have to wait there. */
export interface Outlet {
  /** How many turns may be in use at this moment. */
  readonly room: number;
  onRoom: () => void;
  /** No more turns will be given, and work that nobody can take must not be waited for. */
  drain(): void;
}

/** Between equal ranks the lane with less in flight goes first, so that slow hosts can't gather all the turns. */
function goesFirst(a: Lane, b: Lane): boolean {
  if (a.rank !== b.rank) return a.rank < b.rank;
  return a.load === b.load ? a.lastServed < b.lastServed : a.load < b.load;
}

/** Decides what may start now, so that each host's delay and concurrency hold. Each step costs O(log hosts). */
export class Scheduler {
  /** Called when `next` may have something new to give. */
  onChange: () => void = () => {};
  inFlight: number = 0;
  isClosed: boolean = false;
  private readonly lanes: Map<string, Lane> = new Map();
  private readonly ready: Heap<Lane> = new Heap(goesFirst);
  private readonly sleeping: Heap<Lane> = new Heap((a, b) => a.opensAt < b.opensAt);
  private readonly wishes: Notes<HostWishes>;
  private readonly waits: Waits;
  private alarm: { readonly at: number; readonly cancel: () => void } | undefined;
  private outlet: Outlet | undefined;
  private served: number = 0;

  /** On a resume, `lastSentAt` is the latest moment at which any host may have been asked. */
  constructor(
    private readonly ledger: Pick<Ledger, 'lanes' | 'peek' | 'claim' | 'notes'>,
    readonly pace: Pace,
    private readonly clock: Clock,
    private readonly lastSentAt: number = -Infinity,
  ) {
    this.waits = new Waits(clock);
    this.wishes = ledger.notes('hosts');
    this.wake(ledger.lanes());
  }

  sendThrough(outlet: Outlet): void {
    this.outlet = outlet;
    outlet.onRoom = () => this.onChange();
  }

  wake(names: Iterable<string>): void {
    for (const name of names) this.file(this.laneOf(name));
  }

  /** Serves the waiters that may go, and gives a visit that may start now if `mayClaim`. */
  next(mayClaim: boolean): Start | undefined {
    const now = this.clock.now();
    const room = Math.min(this.pace.concurrency, this.outlet?.room ?? Infinity);
    for (let lane = this.sleeping.first; lane !== undefined && lane.opensAt <= now; lane = this.sleeping.first)
      this.file(lane, now);
    for (let lane = this.ready.first; lane !== undefined; lane = this.ready.first) {
      if (this.inFlight >= room || (!mayClaim && lane.waiters.length === 0)) break;
      const waiter = lane.waiters.shift();
      const claim = waiter === undefined ? (lane.returned.shift() ?? this.ledger.claim(lane.name)) : undefined;
      if (claim !== undefined) return { claim, turn: this.grant(lane) };
      if (waiter === undefined) this.file(lane, now);
      else waiter.resolve(this.grant(lane));
    }
    this.setAlarm(now);
    return undefined;
  }

  /** Waits for a turn at a host, ahead of its visits. */
  turnAt(name: string): Promise<Turn> {
    if (this.isClosed) return Promise.reject(new Postponed());
    return new Promise((resolve, reject) => this.change(name, (lane) => lane.waiters.push({ resolve, reject })));
  }

  postpone(claim: Claim, ms: number): void {
    if (this.isClosed) return;
    const giveBack = (): void => this.change(claim.lane, (lane) => lane.returned.push(claim));
    if (ms === 0) giveBack();
    else this.waits.after(ms, giveBack);
  }

  /** Resolves after `ms`, or at once when the scheduler closes. */
  sleep(ms: number): Promise<void> {
    return this.isClosed ? Promise.resolve() : new Promise((resolve) => this.waits.after(ms, resolve));
  }

  inFlightAt(name: string): number {
    return this.lanes.get(name)?.gate.inFlight ?? 0;
  }

  /** Keeps a host's visits back until the function that this gives is called. */
  hold(name: string): () => void {
    this.change(name, (lane) => lane.holds++);
    return () => this.change(name, (lane) => lane.holds--);
  }

  pause(name: string, ms: number): void {
    this.grantWish(name, (gate) => (gate.pausedUntil = Math.max(gate.pausedUntil, this.clock.now() + ms)));
  }

  setCrawlDelay(name: string, ms: number): void {
    if (this.laneOf(name).gate.crawlDelayMs !== ms) this.grantWish(name, (gate) => (gate.crawlDelayMs = ms));
  }

  /** Ends all waits. What was waiting stays in the ledger. */
  close(): void {
    this.isClosed = true;
    this.alarm?.cancel();
    this.outlet?.drain();
    this.waits.endAll();
    for (const lane of this.lanes.values()) for (const { reject } of lane.waiters.splice(0)) reject(new Postponed());
  }

  private grantWish(name: string, apply: (gate: HostGate) => void): void {
    this.change(name, ({ gate }) => {
      apply(gate);
      this.wishes.set(name, { crawlDelayMs: gate.crawlDelayMs, pausedUntil: gate.pausedUntil });
    });
  }

  private grant(lane: Lane): Turn {
    this.inFlight++;
    lane.lastServed = ++this.served;
    const turn = new Turn(lane.name, lane.gate, this.clock, (isOver) => {
      if (isOver) this.inFlight--;
      this.file(lane);
      this.onChange();
    });
    this.file(lane);
    return turn;
  }

  private change(name: string, apply: (lane: Lane) => void): void {
    const lane = this.laneOf(name);
    apply(lane);
    this.file(lane);
    this.onChange();
  }

  private laneOf(name: string): Lane {
    let lane = this.lanes.get(name);
    if (lane !== undefined) return lane;
    const gate = Object.assign(new HostGate(this.pace, this.lastSentAt), this.wishes.get(name));
    lane = {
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
    this.lanes.set(name, lane);
    return lane;
  }

  /** Puts a lane in the heap that fits it now, or in neither if only the end of a turn or new work can help it. */
  private file(lane: Lane, now: number = this.clock.now()): void {
    const { gate } = lane;
    this.ready.remove(lane);
    this.sleeping.remove(lane);
    if (!gate.hasRoom) return;
    lane.opensAt = gate.opensAt;
    if (lane.opensAt > now) return this.sleeping.add(lane);
    const rank = this.rankOf(lane);
    if (rank !== undefined) {
      lane.rank = rank;
      lane.load = gate.inFlight;
      this.ready.add(lane);
    } else if (gate.inFlight === 0 && lane.holds === 0 && gate.isAtRest) this.lanes.delete(lane.name);
  }

  private rankOf({ name, waiters, holds, returned }: Lane): number | undefined {
    if (waiters.length > 0) return -Infinity;
    return holds > 0 ? undefined : (returned.at(0)?.rank ?? this.ledger.peek(name));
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
