import { callbackAt, onlyLooked, readerOf } from '../model/redirect-chain.js';
import type { Failure } from '../../document/request/request.js';
import { savedNotes } from './key-value-state.js';
import {
  AFTER_ALL,
  countersOf,
  type DoneVisit,
  LANDED,
  landingKey,
  QUEUED,
  type RunRecord,
  type Tables,
} from './tables.js';

export type CommittedVisit = DoneVisit & { readonly position: number };

/** As much of a store as it takes to judge its runs. */
export interface StoredRuns {
  /** The newest first. */
  runs(): RunRecord[];
  historyOf(run: RunRecord): RunHistory;
}

/** Reads what one run has committed. It may do so while the run goes on, in this process or another. */
export class RunHistory {
  constructor(
    private readonly tables: Tables,
    private readonly run: number,
    /** Commits from this position on are not seen. */
    private readonly end: number = Infinity,
  ) {}

  /** The run as it is now, whatever it commits later. */
  snapshot(): RunHistory {
    return new RunHistory(this.tables, this.run, this.length);
  }

  /** In the order of commits. No read stays open between two visits, so the caller may take its time. */
  visits(): Iterable<CommittedVisit> {
    return this.tables.visits
      .getRange({ start: [this.run], end: [this.run, this.end], snapshot: false })
      .map(({ key, value }) => ({ position: key[1], ...value }));
  }

  /** Each commit that had items, after the one at `position`. */
  itemsAfter(position: number): Iterable<{ readonly position: number; readonly items: readonly string[] }> {
    return this.tables.items
      .getRange({ start: [this.run, position + 1], end: [this.run, this.end] })
      .map(({ key, value }) => ({ position: key[1], items: value.split('\n') }));
  }

  /** How many visits are committed. */
  get length(): number {
    return Math.min(countersOf(this.tables, this.run).commits, this.end);
  }

  visitAt(position: number): DoneVisit | undefined {
    return position < this.end ? this.tables.visits.get([this.run, position]) : undefined;
  }

  /** A commit's items as JSON Lines. */
  itemsAt(position: number): string | undefined {
    return position < this.end ? this.tables.items.get([this.run, position]) : undefined;
  }

  note<Value>(topic: string, key: string): Value | undefined {
    return this.tables.notes.get([this.run, topic, key]) as Value | undefined;
  }

  notes<Value>(topic: string): Iterable<readonly [key: string, value: Value]> {
    return savedNotes(this.tables.notes, this.run, topic);
  }

  /** Where the visit of an exchange in a seat was committed, if it was. */
  positionOf(exchange: string, seat: string): number | undefined {
    const position = this.tables.seen.get([this.run, exchange, seat]);
    return typeof position === 'number' && position > QUEUED && position < this.end ? position : undefined;
  }

  /** Where this run did what a visit of any run did, whichever redirects each took to the page. */
  counterpartOf(visit: DoneVisit): number | undefined {
    const { exchange, page = exchange, seat = '' } = visit;
    if (onlyLooked(visit)) return this.positionOf(exchange, seat);
    const reader = readerOf(visit);
    const landed = this.note<number>(LANDED, landingKey(page, reader));
    return landed !== undefined && landed !== QUEUED && landed < this.end ? landed : this.positionOf(page, reader);
  }

  /** The visit of an exchange in a seat: `waiting` if the run had it queued and has not made it. */
  visitOf(exchange: string, seat: string): CommittedVisit | 'waiting' | undefined {
    const position = this.tables.seen.get([this.run, exchange, seat]);
    if (position === undefined) return undefined;
    if (typeof position !== 'number' || position <= QUEUED || position >= this.end) return 'waiting';
    const visit = this.tables.visits.get([this.run, position]);
    return visit && { position, ...visit };
  }

  /** For each callback that asked for an exchange, its first seat. */
  private seatsOf(exchange: string): string[] {
    const seats: string[] = [];
    const end = [this.run, exchange, AFTER_ALL];
    for (let start = [this.run, exchange]; ;) {
      const [key] = this.tables.seen.getKeys({ start, end, limit: 1 });
      if (key === undefined) return seats;
      seats.push(key[2]);
      // Past the callback's other seats, of which a gate has one for each page behind it.
      start = [this.run, exchange, `${callbackAt(key[2])}\v`];
    }
  }

  /** The callbacks that asked for an exchange. */
  callbacksOf(exchange: string): string[] {
    return this.seatsOf(exchange).map(callbackAt);
  }

  /** The committed visits of an exchange, one for each callback. `known` is one that need not be read again. */
  visitsOf(exchange: string, known?: CommittedVisit): CommittedVisit[] {
    return this.seatsOf(exchange)
      .map((seat) => (known && seat === (known.seat ?? known.callback) ? known : this.visitOf(exchange, seat)))
      .filter((visit) => typeof visit === 'object');
  }

  /** Whether the run had an answer to an exchange that it did not come to by a redirect. */
  beganChainAt(exchange: string): boolean {
    return this.visitsOf(exchange).some(({ hadNoResponse, isHop }) => hadNoResponse !== true && isHop !== true);
  }

  /** Why an exchange gave no page, whichever callback asked for it. */
  failureOf(exchange: string): Failure | undefined {
    return this.visitsOf(exchange).find(({ failure }) => failure !== undefined)?.failure;
  }
}
