import { BloomFilter } from '../../util/bloom-filter.js';
import type { Batch } from './batch.js';
import type { FirstRequester } from './start-requests.js';
import { AFTER_ALL, type DoneRequest, QUEUED, type SeenState, type Tables } from './tables.js';
import { UnsavedRows } from './unsaved-rows.js';

/** For a run that can't be resumed, this many queued requests are in memory alone. */
const MOST_UNWRITTEN = 32_768;

/** One run's rows of `seen`, `requests` and `items`, with those that are not saved yet. */
export class SeenRequests {
  private readonly fingerprints: UnsavedRows<string, true> = new UnsavedRows();
  private readonly states: UnsavedRows<string, SeenState> = new UnsavedRows();
  private readonly requests: UnsavedRows<number, DoneRequest> = new UnsavedRows();
  private readonly items: UnsavedRows<number, string> = new UnsavedRows();
  /** By fingerprint. Each is written once it is committed. */
  private readonly unwritten: Map<string, { readonly dedupeKey: string; readonly state: SeenState }> = new Map();
  /** A page's links are mostly made in a row, and each asks for that page. */
  private lastRead: { readonly position: number; readonly request: DoneRequest } | undefined;
  /** Spares most new requests a look at the table. A resumed run has none. */
  private readonly filter: BloomFilter | undefined;

  constructor(
    private readonly tables: Pick<Tables, 'seen' | 'requests' | 'items'>,
    private readonly run: number,
    isEmpty: boolean,
    private readonly mayResume: boolean,
  ) {
    this.filter = isEmpty ? new BloomFilter() : undefined;
  }

  get(fingerprint: string, dedupeKey: string): SeenState | undefined {
    if (this.filter?.mayHave(fingerprint) === false) return undefined;
    const unwritten = this.unwritten.get(fingerprint);
    if (unwritten?.dedupeKey === dedupeKey) return unwritten.state;
    return this.states.get(`${fingerprint} ${dedupeKey}`) ?? this.tables.seen.get([this.run, fingerprint, dedupeKey]);
  }

  holderOf(state: SeenState | undefined): FirstRequester {
    if (state === undefined) return 'nobody';
    const isLink = state === QUEUED || (typeof state === 'number' && this.requestAt(state)?.parent !== undefined);
    return isLink ? 'link' : 'start';
  }

  /** Under any dedupe key. */
  hasFingerprint(fingerprint: string): boolean {
    if (this.filter?.mayHave(fingerprint) === false) return false;
    if (this.unwritten.has(fingerprint) || this.fingerprints.has(fingerprint)) return true;
    const start = [this.run, fingerprint];
    const [key] = this.tables.seen.getKeys({ start, end: [...start, AFTER_ALL], limit: 1 });
    return key !== undefined;
  }

  set(fingerprint: string, dedupeKey: string, state: SeenState): void {
    const { unwritten } = this;
    this.filter?.add(fingerprint);
    if (unwritten.get(fingerprint)?.dedupeKey === dedupeKey) unwritten.delete(fingerprint);
    const isQueued = typeof state !== 'number' || state <= QUEUED;
    if (isQueued && !this.mayResume && unwritten.size < MOST_UNWRITTEN && !unwritten.has(fingerprint))
      return void unwritten.set(fingerprint, { dedupeKey, state });
    this.fingerprints.set(fingerprint, true);
    this.states.set(`${fingerprint} ${dedupeKey}`, state);
  }

  requestAt(position: number): DoneRequest | undefined {
    if (this.lastRead?.position === position) return this.lastRead.request;
    const request = this.requests.get(position) ?? this.tables.requests.get([this.run, position]);
    this.lastRead = request && { position, request };
    return request;
  }

  /** As JSON Lines. */
  itemsAt(position: number): string {
    return this.items.get(position) ?? this.tables.items.get([this.run, position]) ?? '';
  }

  /** `items` are JSON Lines. */
  record(position: number, request: DoneRequest, items: string): void {
    this.requests.set(position, request);
    if (items !== '') this.items.set(position, items);
  }

  save(batch: Batch): void {
    const { tables, run } = this;
    this.fingerprints.save();
    for (const [key, state] of this.states.save()) {
      const space = key.indexOf(' ');
      batch.putJson(tables.seen, [run, key.slice(0, space), key.slice(space + 1)], state);
    }
    for (const [position, request] of this.requests.save()) batch.putJson(tables.requests, [run, position], request);
    for (const [position, lines] of this.items.save())
      batch.putBytes(tables.items, [run, position], Buffer.from(lines));
  }

  /** Call when the save is committed. */
  settle(): void {
    for (const rows of [this.fingerprints, this.states, this.requests, this.items]) rows.settle();
  }
}
