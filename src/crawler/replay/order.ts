import { Heap } from '../../util/heap.js';
import { buildDedupeKey } from '../model/dedupe-key.js';
import { Postponed } from '../model/errors.js';
import type { CallbackOutput } from '../model/executor.js';
import type { Claim, JobState } from '../model/job-state.js';
import type { Signals } from '../model/signals.js';
import type { Dispatcher, Start } from '../scheduler/scheduler.js';
import type { QueuePosition } from '../storage/frontier.js';
import type { RunHistory } from '../storage/history.js';
import type { Placement } from '../storage/job-state.js';

const SLOT_KEY = '';
/** Lower ranks are positions in the crawl. This one is for a restarted chain's next hop, so that nothing comes between. */
const LATE = 2 ** 52;
/** The rank of a start request that a link beat in the crawl. It is made only if no link beats it this time. */
const HELD = LATE + 2;

const LEAST_LOOKAHEAD = 16;
/** The engine counts these among the requests under way. */
const UNWRITTEN_COMMITS = 512;

/** For a request that the crawl didn't make, or that is found after its place has passed. They go as they were offered. */
export const IN_TURN: QueuePosition = { slotKey: SLOT_KEY, rank: LATE + 1 };

/**
 * A request ranks by the position at which the crawl committed it. So where several pages offer one URL with different
 * data, the offer that won in the crawl wins again.
 */
export function placeAsCrawled(crawl: RunHistory): Placement {
  let lastStart = -1;
  return (request, fingerprint, parentRank) => {
    const dedupeKey = buildDedupeKey(request);
    // A list of start URLs was mostly crawled in its order.
    const next = parentRank === undefined ? crawl.requestAt(lastStart + 1) : undefined;
    const isNext = next?.fingerprint === fingerprint && (next.dedupeKey ?? next.callback) === dedupeKey;
    const position = isNext ? lastStart + 1 : crawl.positionOf(fingerprint, dedupeKey);
    if (position === undefined || position < (parentRank ?? 0)) {
      const isRestartsHop = request.restarts !== undefined && request.redirectedFrom !== undefined;
      return isRestartsHop ? { slotKey: SLOT_KEY, rank: LATE } : IN_TURN;
    }
    if (parentRank !== undefined) return { slotKey: SLOT_KEY, rank: position };
    lastStart = position;
    const wasBeaten = (isNext ? next : crawl.requestAt(position))?.parent !== undefined;
    return wasBeaten ? { slotKey: SLOT_KEY, rank: HELD, yields: true } : { slotKey: SLOT_KEY, rank: position };
  };
}

/** Whether the request after this one goes on with a restarted chain. Among the crawl's own, claimed ones may come first. */
export function isMidRestart({ rank }: Claim, jobState: Pick<JobState, 'peek'>): boolean {
  return rank >= LATE && jobState.peek(SLOT_KEY) === LATE;
}

/** Where the crawl committed a request, if its rank tells. */
export function readCrawledPosition({ rank }: Claim): number | undefined {
  return rank < LATE ? rank : undefined;
}

/** The part of a request that must wait until all before it are committed. */
export type Finish = () => CallbackOutput | Promise<CallbackOutput>;

interface Ticket {
  readonly claim: Claim;
  reject: ((error: unknown) => void) | undefined;
  /** Set once the work that may be done ahead is done. */
  go: (() => void) | undefined;
  heapIndex: number;
}

function goesFirst({ claim: a }: Ticket, { claim: b }: Ticket): boolean {
  return a.rank === b.rank ? a.id < b.id : a.rank < b.rank;
}

/** Hands requests out ahead of time, and lets them commit in the order that they would have one at a time. */
export class ReplayOrder implements Dispatcher {
  readonly pace: Dispatcher['pace'];
  /** The requests that are claimed and not yet committed. */
  private readonly tickets: Map<Claim, Ticket> = new Map();
  private readonly waiting: Heap<Ticket> = new Heap(goesFirst);
  private current: Ticket | undefined;
  private lookahead: number;
  private lastRank: number = -1;
  private isSeeding: boolean = true;

  /**
   * About twice `fullLookahead` outputs may wait in memory. Nothing commits until all the start requests are known, since
   * the last may go first, but `headStart` requests are handed out.
   */
  constructor(
    private readonly jobState: Pick<JobState, 'peek' | 'claim'>,
    private readonly signals: Signals,
    private readonly fullLookahead: number,
    private readonly headStart: number,
  ) {
    this.lookahead = fullLookahead;
    this.pace = { concurrency: fullLookahead * 2 + UNWRITTEN_COMMITS };
    signals.on('committing', (claim) => this.pass(claim));
    signals.on('startRequestsQueued', () => {
      this.isSeeding = false;
      this.advance();
    });
  }

  get inFlight(): number {
    return this.tickets.size;
  }

  /** The crawl's position that the replay has reached, or `undefined` once it is past them all. */
  get position(): number | undefined {
    return this.lastRank < LATE ? this.lastRank + 1 : undefined;
  }

  /** With no thread or download to keep busy, claims would only wait in memory. */
  setWorksAhead(worksAhead: boolean): void {
    this.lookahead = worksAhead ? this.fullLookahead : LEAST_LOOKAHEAD;
    this.signals.emit('wake');
  }

  next(mayClaim: boolean): Start | undefined {
    const rank = mayClaim ? this.jobState.peek(SLOT_KEY) : undefined;
    const claim = rank !== undefined && this.admits(rank) ? this.jobState.claim(SLOT_KEY) : undefined;
    if (claim === undefined) return undefined;
    const ticket: Ticket = { claim, reject: undefined, go: undefined, heapIndex: -1 };
    this.tickets.set(claim, ticket);
    this.waiting.add(ticket);
    return { claim };
  }

  /** Gives the claim's output when it is next to commit. */
  inOrder(claim: Claim, ahead: Finish | Promise<Finish>): Promise<CallbackOutput> {
    return new Promise((resolve, reject) => {
      const ticket = this.tickets.get(claim);
      if (ticket === undefined) throw new Postponed();
      ticket.reject = reject;
      const onReady = (finish: Finish): void => {
        ticket.go = () => void Promise.resolve(finish()).then(resolve, reject);
        this.advance();
      };
      Promise.resolve(ahead).then(onReady, reject);
    });
  }

  refresh(): void {}

  postpone(): void {}

  /** Gives up what is under way, since nothing resumes a reparse, and a callback may never end. */
  close(): void {
    const postponed = new Postponed();
    for (const ticket of this.tickets.values()) {
      this.waiting.remove(ticket);
      ticket.reject?.(postponed);
    }
    this.tickets.clear();
  }

  private pass(claim: Claim): void {
    const ticket = this.tickets.get(claim);
    // A map's outgrown tables keep their entries until a full collection, and these would keep the page.
    if (ticket !== undefined) ticket.go = ticket.reject = undefined;
    this.tickets.delete(claim);
    this.lastRank = claim.rank;
    this.current = undefined;
    this.advance();
    if (this.inFlight < this.lookahead / 2) this.signals.emit('wake');
  }

  private admits(rank: number): boolean {
    if (this.isSeeding) return rank !== HELD && this.inFlight < this.headStart;
    // A claim can't be withdrawn, so every other page must have had its chance to offer this one.
    if (rank === HELD) return this.inFlight === 0;
    if (this.inFlight < this.lookahead) return true;
    // Requests far ahead must not crowd out those that are due, or that they wait for.
    return (rank < LATE && rank <= this.lastRank + this.lookahead) || rank < (this.waiting.first?.claim.rank ?? 0);
  }

  private advance(): void {
    const ticket = this.waiting.first;
    if (this.isSeeding || this.current !== undefined || ticket?.go === undefined || !this.isDue(ticket.claim.rank))
      return;
    this.waiting.remove(ticket);
    this.current = ticket;
    ticket.go();
  }

  /** It is not if a request that goes before it is yet to be claimed. */
  private isDue(rank: number): boolean {
    return rank <= (this.jobState.peek(SLOT_KEY) ?? Infinity);
  }
}
