/** The parts that plug into the engine from the layers below it. */
import type { Referrer } from '../../document/request/referrer.js';
import type { Failure } from '../../document/request/request.js';
import type { Fingerprints } from './fingerprint.js';
import type { CallbackOutput, StoredResponse, QueuedRequest } from './queued-request.js';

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
export type CachedResponse = StoredResponse & { readonly request?: RequestRecord };

/** Responses by run and exchange. Once `put` resolves, the response survives a crash. */
export interface Cache {
  /** `reserve` is awaited with the body's size, before the body is read. */
  get(
    run: number,
    fingerprint: string,
    reserve?: (bytes: number) => Promise<void>,
  ): Promise<CachedResponse | undefined>;
  put(run: number, fingerprint: string, response: StoredResponse, request?: RequestRecord): Promise<void>;
}

/** A page that sends its reader on by `<meta http-equiv=refresh>`. Its callback is not run. */
export interface MetaRefresh {
  readonly refreshTo: string;
}

/** Runs a spider's code. A callback that throws gives an outcome with no items and no requests. */
export interface Executor {
  run(request: QueuedRequest, response: StoredResponse): Promise<CallbackOutput | MetaRefresh>;
  /** Runs the request's error callback. */
  recover(request: QueuedRequest, failure: Failure): Promise<CallbackOutput>;
}

/** A request that has been handed out and not yet committed. */
export interface Claim {
  /** The same after a resume. */
  readonly id: number;
  readonly request: QueuedRequest;
  /** The fingerprint of its HTTP exchange. */
  readonly fingerprint: string;
  /** The URL with the user name and password that it is sent with, if it has any. */
  readonly address?: string;
  /** The position of the commit that offered it. A start request has none. */
  readonly parent?: number;
  readonly slotKey: string;
  readonly rank: number;
  /** How many tries have failed. */
  failedTries: number;
}

/** Small facts that a resumed run needs, as JSON by key. Writes keep their order with the job state's commits. */
export interface KeyValueState<Value> {
  get(key: string): Value | undefined;
  entries(): Iterable<readonly [key: string, value: Value]>;
  /** `undefined` deletes. The value is read when its batch is written. */
  set(key: string, value: Value | undefined): void;
}

/** One run's frontier, seen set and items. Requests wait in slots: one per host in a crawl, one in all in a reparse. */
export interface JobState {
  readonly fingerprints: Fingerprints;
  /** Told of the offers that are not queued, before the transaction that would have held them. */
  onDropped: (duplicates: number, traps: readonly string[]) => void;
  /** How many visits are not yet committed, claimed or not. */
  readonly pending: number;
  /** The slots that hold a request that is not claimed. */
  slotKeys(): Iterable<string>;
  /** Queues the start requests that are new to the run, and gives the slots that gained one. */
  offer(requests: readonly QueuedRequest[]): Promise<Iterable<string>>;
  /** The rank of the request that `claim` would give. */
  peek(slotKey: string): number | undefined;
  /** The slot's first request that is not already claimed. */
  claim(slotKey: string): Claim | undefined;
  /** Records in one transaction that the request is done, its items, and its requests as `offer` does. */
  commit(claim: Claim, outcome: CallbackOutput): Promise<Iterable<string>>;
  /** Whether an outcome with this `page` was committed for the callback. It is true from the call of `commit`. */
  hasLanded(page: string, callback: string): boolean;
  /** The page that asked for a request, or for the first of its redirects. */
  findReferrer(claim: Claim): Referrer | undefined;
  notes<Value>(topic: string): KeyValueState<Value>;
  /** Resolves when all that was written so far would survive the end of the process. */
  written(): Promise<void>;
  /** Resolves when it would survive a power cut too. */
  synced(): Promise<void>;
}
