/** The parts that plug into the engine from the layers below it. */
import type { Referrer } from '../../document/request/referrer.js';
import type { Fingerprints } from './fingerprint.js';
import type { Failure } from '../../document/request/request.js';
import type { Outcome, Snapshot, Visit } from './queued-request.js';

/** What tells whether a stored response may answer another request. The digests are keyed, and absent for nothing. */
export interface RequestRecord {
  /** Whom it was fetched for. */
  readonly reader: string;
  /** How often a request that may change the site had left or ended by then. */
  readonly writes?: number;
  readonly cookies?: string;
  /** Of those that count or that the response varies by, and of the same after middleware if that changed them. */
  readonly headers?: string;
  readonly changed?: string;
}

/** Format 1 and imports have no `request`. */
export type StoredSnapshot = Snapshot & { readonly request?: RequestRecord };

/** Snapshots by run and exchange. Once `put` resolves, the snapshot survives a crash. */
export interface Cache {
  /** `reserve` is awaited with the body's size, before the body is read. */
  get(run: number, exchange: string, reserve?: (bytes: number) => Promise<void>): Promise<StoredSnapshot | undefined>;
  put(run: number, exchange: string, snapshot: Snapshot, request?: RequestRecord): Promise<void>;
}

/** A page that sends its reader on by `<meta http-equiv=refresh>`. Its callback is not run. */
export interface Refresh {
  readonly refreshTo: string;
}

/** Runs a spider's code. A callback that throws gives an outcome with no items and no visits. */
export interface Runner {
  run(visit: Visit, snapshot: Snapshot): Promise<Outcome | Refresh>;
  /** Runs the visit's error callback. */
  recover(visit: Visit, failure: Failure): Promise<Outcome>;
}

/** A visit that has been handed out and not yet committed. */
export interface Claim {
  /** The same after a resume. */
  readonly id: number;
  readonly visit: Visit;
  /** The fingerprint of its HTTP exchange. */
  readonly exchange: string;
  /** The URL with the user name and password that it is sent with, if it has any. */
  readonly address?: string;
  /** The position of the commit that offered it. A start visit has none. */
  readonly parent?: number;
  readonly lane: string;
  readonly rank: number;
  /** How many tries have failed. */
  failedTries: number;
}

/** Small facts that a resumed run needs, as JSON by key. Writes keep their order with the ledger's commits. */
export interface Notes<Value> {
  get(key: string): Value | undefined;
  entries(): Iterable<readonly [key: string, value: Value]>;
  /** `undefined` deletes. The value is read when its batch is written. */
  set(key: string, value: Value | undefined): void;
}

/** One run's frontier, seen set and items. Visits wait in lanes: one per host in a crawl, one in all in a reparse. */
export interface Ledger {
  readonly fingerprints: Fingerprints;
  /** Told of the offers that are not queued, before the transaction that would have held them. */
  onDropped: (duplicates: number, traps: readonly string[]) => void;
  /** How many visits are not yet committed, claimed or not. */
  readonly pending: number;
  /** The lanes that hold a visit that is not claimed. */
  lanes(): Iterable<string>;
  /** Queues the start visits that are new to the run, and gives the lanes that gained one. */
  offer(visits: readonly Visit[]): Promise<Iterable<string>>;
  /** The rank of the visit that `claim` would give. */
  peek(lane: string): number | undefined;
  /** The lane's first visit that is not already claimed. */
  claim(lane: string): Claim | undefined;
  /** Records in one transaction that the visit is done, its items, and its visits as `offer` does. */
  commit(claim: Claim, outcome: Outcome): Promise<Iterable<string>>;
  /** Whether an outcome with this `page` was committed for the callback. It is true from the call of `commit`. */
  hasLanded(page: string, callback: string): boolean;
  /** The page that asked for a visit, or for the first of its redirects. */
  findReferrer(claim: Claim): Referrer | undefined;
  notes<Value>(topic: string): Notes<Value>;
  /** Resolves when all that was written so far would survive the end of the process. */
  written(): Promise<void>;
  /** Resolves when it would survive a power cut too. */
  synced(): Promise<void>;
}

/** Injected, so that politeness is tested without sleeping. */
export interface Clock {
  /** Milliseconds since 1970, which never step back. */
  now(): number;
  /** Gives a function that cancels the call. */
  after(ms: number, call: () => void): () => void;
}

/** A longer timeout would fire at once. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;
const TIME_ORIGIN = performance.timeOrigin;

export const SYSTEM_CLOCK: Clock = {
  now: () => TIME_ORIGIN + performance.now(),
  after(ms, call) {
    const timer = setTimeout(call, Math.min(Math.ceil(ms), LONGEST_TIMEOUT_MS));
    return () => clearTimeout(timer);
  },
};
