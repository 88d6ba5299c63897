import type { Batch } from './batch.js';
import type { Holder } from './start-requests.js';
import { AFTER_ALL, type DoneVisit, QUEUED, type SeenState, type Tables } from './tables.js';

/** One run's rows of `seen` and `visits`, with those that the batch holds and the tables don't show yet. */
export class SeenVisits {
  /** By exchange, then by seat. */
  private readonly newStates: Map<string, Map<string, SeenState>> = new Map();
  private readonly newVisits: Map<number, DoneVisit> = new Map();

  constructor(
    private readonly tables: Pick<Tables, 'seen' | 'visits'>,
    private readonly batch: Batch,
    private readonly run: number,
  ) {}

  get(exchange: string, seat: string): SeenState | undefined {
    return this.newStates.get(exchange)?.get(seat) ?? this.tables.seen.get([this.run, exchange, seat]);
  }

  holderOf(state: SeenState | undefined): Holder {
    if (state === undefined) return 'nobody';
    const isLink = state === QUEUED || (typeof state === 'number' && this.visitAt(state)?.parent !== undefined);
    return isLink ? 'link' : 'start';
  }

  /** In any seat. */
  hasExchange(exchange: string): boolean {
    if (this.newStates.has(exchange)) return true;
    const start = [this.run, exchange];
    const [key] = this.tables.seen.getKeys({ start, end: [...start, AFTER_ALL], limit: 1 });
    return key !== undefined;
  }

  set(exchange: string, seat: string, state: SeenState): void {
    this.batch.putJson(this.tables.seen, [this.run, exchange, seat], state);
    const seats = this.newStates.get(exchange) ?? new Map<string, SeenState>();
    this.newStates.set(exchange, seats.set(seat, state));
  }

  visitAt(position: number): DoneVisit | undefined {
    return this.newVisits.get(position) ?? this.tables.visits.get([this.run, position]);
  }

  record(position: number, visit: DoneVisit): void {
    this.batch.putJson(this.tables.visits, [this.run, position], visit);
    this.newVisits.set(position, visit);
  }

  /** Call when the transaction is committed. */
  settle(): void {
    if (this.newStates.size === 0) return;
    this.newStates.clear();
    this.newVisits.clear();
  }
}
