import type { Failure } from '../model/request.js';
import { savedNotes } from './notebook.js';
import { AFTER_ALL, type Counters, type DoneVisit, QUEUED, type Tables } from './tables.js';

export type CommittedVisit = DoneVisit & { readonly position: number };

/** Reads what one run has committed. It may do so while the run goes on, in this process or another. */
export class RunHistory {
  constructor(
    private readonly tables: Tables,
    private readonly run: number,
  ) {}

  /** In the order of commits. No read stays open between two visits, so the caller may take its time. */
  visits(): Iterable<CommittedVisit> {
    return this.tables.visits
      .getRange({ start: [this.run], end: [this.run, Infinity], snapshot: false })
      .map(({ key, value }) => ({ ...value, position: key[1] }));
  }

  /** Each commit that had items, after the one at `position`. */
  itemsAfter(position: number): Iterable<{ readonly position: number; readonly items: readonly string[] }> {
    return this.tables.items
      .getRange({ start: [this.run, position + 1], end: [this.run, Infinity] })
      .map(({ key, value }) => ({ position: key[1], items: value.split('\n') }));
  }

  /** How many visits are committed. */
  get length(): number {
    return (this.tables.meta.get(['counters', this.run]) as Counters | undefined)?.commits ?? 0;
  }

  visitAt(position: number): DoneVisit | undefined {
    return this.tables.visits.get([this.run, position]);
  }

  /** A commit's items as JSON Lines. */
  itemsAt(position: number): string | undefined {
    return this.tables.items.get([this.run, position]);
  }

  notes<Value>(topic: string): Iterable<readonly [key: string, value: Value]> {
    return savedNotes(this.tables.notes, this.run, topic);
  }

  /** Where the visit of an exchange with a callback was committed, if it was. */
  positionOf(exchange: string, callback: string): number | undefined {
    const position = this.tables.seen.get([this.run, exchange, callback]);
    return typeof position === 'number' && position !== QUEUED ? position : undefined;
  }

  /** The visit of an exchange with a callback: `waiting` if the run had it queued and has not made it. */
  visitOf(exchange: string, callback: string): CommittedVisit | 'waiting' | undefined {
    const position = this.tables.seen.get([this.run, exchange, callback]);
    if (position === undefined) return undefined;
    if (position === QUEUED || typeof position !== 'number') return 'waiting';
    const visit = this.tables.visits.get([this.run, position]);
    return visit && { ...visit, position };
  }

  /** The callbacks that asked for an exchange. */
  callbacksOf(exchange: string): string[] {
    const keys = this.tables.seen.getKeys({ start: [this.run, exchange], end: [this.run, exchange, AFTER_ALL] });
    return Array.from(keys, (key) => key[2]);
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
