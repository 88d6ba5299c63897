import type { Batch } from './batch.js';
import type { FirstRequester } from './start-requests.js';
import { AFTER_ALL, type DoneRequest, QUEUED, type SeenState, type Tables } from './tables.js';

/** One run's rows of `seen` and `requests`, with those that the batch holds and the tables don't show yet. */
export class SeenRequests {
  /** By fingerprint, then by dedupe key. */
  private readonly newStates: Map<string, Map<string, SeenState>> = new Map();
  private readonly newRequests: Map<number, DoneRequest> = new Map();

  constructor(
    private readonly tables: Pick<Tables, 'seen' | 'requests'>,
    private readonly batch: Batch,
    private readonly run: number,
  ) {}

  get(fingerprint: string, dedupeKey: string): SeenState | undefined {
    return this.newStates.get(fingerprint)?.get(dedupeKey) ?? this.tables.seen.get([this.run, fingerprint, dedupeKey]);
  }

  holderOf(state: SeenState | undefined): FirstRequester {
    if (state === undefined) return 'nobody';
    const isLink = state === QUEUED || (typeof state === 'number' && this.requestAt(state)?.parent !== undefined);
    return isLink ? 'link' : 'start';
  }

  /** Under any dedupe key. */
  hasFingerprint(fingerprint: string): boolean {
    if (this.newStates.has(fingerprint)) return true;
    const start = [this.run, fingerprint];
    const [key] = this.tables.seen.getKeys({ start, end: [...start, AFTER_ALL], limit: 1 });
    return key !== undefined;
  }

  set(fingerprint: string, dedupeKey: string, state: SeenState): void {
    this.batch.putJson(this.tables.seen, [this.run, fingerprint, dedupeKey], state);
    const dedupeKeys = this.newStates.get(fingerprint) ?? new Map<string, SeenState>();
    this.newStates.set(fingerprint, dedupeKeys.set(dedupeKey, state));
  }

  requestAt(position: number): DoneRequest | undefined {
    return this.newRequests.get(position) ?? this.tables.requests.get([this.run, position]);
  }

  record(position: number, request: DoneRequest): void {
    this.batch.putJson(this.tables.requests, [this.run, position], request);
    this.newRequests.set(position, request);
  }

  /** Call when the transaction is committed. */
  settle(): void {
    if (this.newStates.size === 0) return;
    this.newStates.clear();
    this.newRequests.clear();
  }
}
