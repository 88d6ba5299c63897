import type { Failure } from '../../document/request/request.js';
import { readCallback, onlyLooked, nameReader, readReader } from '../model/dedupe-key.js';
import { savedNotes } from './key-value-state.js';
import {
  AFTER_ALL,
  countersOf,
  type DoneRequest,
  LANDED,
  landingKey,
  QUEUED,
  type RunRecord,
  type Tables,
} from './tables.js';

export type CommittedRequest = DoneRequest & { readonly position: number };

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

  /** In the order of commits. No read stays open between two requests, so the caller may take its time. */
  requests(): Iterable<CommittedRequest> {
    return this.tables.requests
      .getRange({ start: [this.run], end: [this.run, this.end], snapshot: false })
      .map(({ key, value }) => ({ position: key[1], ...value }));
  }

  /** Each commit that had items, after the one at `position`. */
  itemsAfter(position: number): Iterable<{ readonly position: number; readonly items: readonly string[] }> {
    return this.tables.items
      .getRange({ start: [this.run, position + 1], end: [this.run, this.end] })
      .map(({ key, value }) => ({ position: key[1], items: value.split('\n') }));
  }

  /** How many requests are committed. */
  get length(): number {
    return Math.min(countersOf(this.tables, this.run).commits, this.end);
  }

  /** How many requests wait or are under way. */
  get pending(): number {
    return countersOf(this.tables, this.run).pending;
  }

  /** Whether two runs are known to have the same items, from the same requests. */
  hasSameItemsAs(other: RunHistory): boolean {
    return this.itemsDigest !== undefined && this.itemsDigest === other.itemsDigest;
  }

  requestAt(position: number): DoneRequest | undefined {
    return position < this.end ? this.tables.requests.get([this.run, position]) : undefined;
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

  /** Where the request with a fingerprint and a dedupe key was committed, if it was. */
  positionOf(fingerprint: string, dedupeKey: string): number | undefined {
    const position = this.tables.seen.get([this.run, fingerprint, dedupeKey]);
    return typeof position === 'number' && position > QUEUED && position < this.end ? position : undefined;
  }

  /** Where this run did what a request of any run did, whichever redirects each took to the page. */
  counterpartOf(request: DoneRequest): number | undefined {
    const { fingerprint, page = fingerprint, dedupeKey = '' } = request;
    if (onlyLooked(request)) return this.positionOf(fingerprint, dedupeKey);
    const reader = nameReader(request);
    const landed = this.note<number>(LANDED, landingKey(page, reader));
    return landed !== undefined && landed !== QUEUED && landed < this.end ? landed : this.positionOf(page, reader);
  }

  /** The request with a fingerprint and a dedupe key: `waiting` if the run had it queued and has not made it. */
  toQueuedRequest(fingerprint: string, dedupeKey: string): CommittedRequest | 'waiting' | undefined {
    const position = this.tables.seen.get([this.run, fingerprint, dedupeKey]);
    if (position === undefined) return undefined;
    if (typeof position !== 'number' || position <= QUEUED || position >= this.end) return 'waiting';
    const request = this.tables.requests.get([this.run, position]);
    return request && { position, ...request };
  }

  private get itemsDigest(): number | undefined {
    const { commits, itemsDigest } = countersOf(this.tables, this.run);
    return commits <= this.end ? itemsDigest : undefined;
  }

  /** For each callback that asked for a request, its first dedupe key. */
  private seatsOf(fingerprint: string): string[] {
    const dedupeKeys: string[] = [];
    const end = [this.run, fingerprint, AFTER_ALL];
    for (let start = [this.run, fingerprint]; ;) {
      const [key] = this.tables.seen.getKeys({ start, end, limit: 1 });
      if (key === undefined) return dedupeKeys;
      dedupeKeys.push(key[2]);
      // Past the callback's other dedupe keys, of which a gate has one for each page behind it.
      start = [this.run, fingerprint, `${readCallback(key[2])}\v`];
    }
  }

  /** The callbacks that asked for a request. */
  callbacksOf(fingerprint: string): string[] {
    return this.seatsOf(fingerprint).map(readCallback);
  }

  /** Whether a request was asked for by any reader but this one. */
  hasOtherReader(fingerprint: string, reader: string): boolean {
    const range = { start: [this.run, fingerprint], end: [this.run, fingerprint, AFTER_ALL] };
    for (const key of this.tables.seen.getKeys(range)) if (readReader(key[2]) !== reader) return true;
    return false;
  }

  /** The committed requests of a fingerprint, one for each callback. `known` is one that need not be read again. */
  requestsOf(fingerprint: string, known?: CommittedRequest): CommittedRequest[] {
    return this.seatsOf(fingerprint)
      .map((dedupeKey) =>
        known && dedupeKey === (known.dedupeKey ?? known.callback)
          ? known
          : this.toQueuedRequest(fingerprint, dedupeKey),
      )
      .filter((request) => typeof request === 'object');
  }

  /** Whether the run had an answer to a request that it did not come to by a redirect. */
  beganChainAt(fingerprint: string): boolean {
    return this.requestsOf(fingerprint).some(({ hadNoResponse, isHop }) => hadNoResponse !== true && isHop !== true);
  }

  /** Why a request gave no page, whichever callback asked for it. */
  failureOf(fingerprint: string): Failure | undefined {
    return this.requestsOf(fingerprint).find(({ failure }) => failure !== undefined)?.failure;
  }
}
