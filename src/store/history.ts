import { callbackAt } from '../model/hop.js';
import type { Failure } from '../model/request.js';
import { savedNotes } from './notebook.js';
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

  notes<Value>(topic: string): Iterable<readonly [key: string, value: Value]> {
    return savedNotes(this.tables.notes, this.run, topic);
  }

  /** Where the visit of an exchange in a seat was committed, if it was. */
  positionOf(exchange: string, seat: string): number | undefined {
    const position = this.tables.seen.get([this.run, exchange, seat]);
    return typeof position === 'number' && position !== QUEUED && position < this.end ? position : undefined;
  }

  /** Where this run did what a visit of any run did, whichever redirects each took to the page. */
  counterpartOf({ exchange, page = exchange, callback, seat }: DoneVisit): number | undefined {
    if (seat !== undefined) return this.positionOf(exchange, seat);
    const landed = this.tables.notes.get([this.run, LANDED, landingKey(page, callback)]) as number | undefined;
    return landed !== undefined && landed !== QUEUED && landed < this.end ? landed : this.positionOf(page, callback);
  }

  /** The visit of an exchange in a seat: `waiting` if the run had it queued and has not made it. */
  visitOf(exchange: string, seat: string): CommittedVisit | 'waiting' | undefined {
    const position = this.tables.seen.get([this.run, exchange, seat]);
    if (position === undefined) return undefined;
    if (position === QUEUED || typeof position !== 'number' || position >= this.end) return 'waiting';
    const visit = this.tables.visits.get([this.run, position]);
    return visit && { position, ...visit };
  }

  /** The callbacks that asked for an exchange. */
  callbacksOf(exchange: string): string[] {
    const callbacks: string[] = [];
    const end = [this.run, exchange, AFTER_ALL];
    for (let start = [this.run, exchange]; ;) {
      const [key] = this.tables.seen.getKeys({ start, end, limit: 1 });
      if (key === undefined) return callbacks;
      const callback = callbackAt(key[2]);
      callbacks.push(callback);
      // Past the callback's other seats, of which a gate has one for each page behind it.
      start = [this.run, exchange, `${callback}\v`];
    }
  }

  /** Whether the run had an answer to an exchange that it did not come to by a redirect. */
  beganChainAt(exchange: string): boolean {
    return this.callbacksOf(exchange).some((callback) => {
      const visit = this.visitOf(exchange, callback);
      return typeof visit === 'object' && visit.hadNoResponse !== true && visit.isHop !== true;
    });
  }

  /** Why an exchange gave no page, whichever callback asked for it. */
  failureOf(exchange: string): Failure | undefined {
    for (const callback of this.callbacksOf(exchange)) {
      const visit = this.visitOf(exchange, callback);
      if (typeof visit === 'object' && visit.failure !== undefined) return visit.failure;
    }
    return undefined;
  }
}
