/** What the engine needs of storage. */
import type { Referrer } from '../../document/request/referrer.js';
import type { CallbackOutput } from './executor.js';
import type { Fingerprints } from './fingerprint.js';
import type { QueuedRequest } from './queued-request.js';

/** A request that has been handed out and not yet committed. */
export interface Claim {
  /** Rises with each request that is queued. */
  readonly id: number;
  readonly request: QueuedRequest;
  readonly fingerprint: string;
  /** The URL with the user name and password that it is sent with, if it has any. */
  readonly address?: string;
  /** The position of the commit that offered it. A start request has none. */
  readonly parent?: number;
  readonly slotKey: string;
  readonly rank: number;
  /** How many tries have failed. */
  failedTries: number;
  /** When the latest try began, in milliseconds since 1970. */
  askedAt?: number;
}

/** Small facts that a resumed run needs, as JSON by key. Writes keep their order with the job state's commits. */
export interface KeyValueState<Value> {
  get(key: string): Value | undefined;
  entries(): Iterable<readonly [key: string, value: Value]>;
  /** `undefined` deletes. The value is read when its batch is written. */
  set(key: string, value: Value | undefined): void;
}

/**
 * One run's frontier, seen set and items. Requests wait in slots: one per host in a crawl, one in all in a reparse.
 * A change shows at once, and is written behind. The changes of one turn of the event loop share a transaction.
 */
export interface JobState {
  readonly fingerprints: Fingerprints;
  /** How many requests are not yet committed, claimed or not. */
  readonly pending: number;
  /** The slots that hold a request that is not claimed. */
  slotKeys(): Iterable<string>;
  /** Queues the start requests that are new to the run, and gives the slots that gained one. */
  offer(requests: readonly QueuedRequest[]): ReadonlySet<string>;
  /** The rank of the request that `claim` would give. */
  peek(slotKey: string): number | undefined;
  /** The slot's first request that is not already claimed. */
  claim(slotKey: string): Claim | undefined;
  /** Records that the request is done, its items, and its requests as `offer` does. */
  commit(claim: Claim, output: CallbackOutput): ReadonlySet<string>;
  /** Whether an output with this `page` was committed for the callback. */
  hasLanded(page: string, callback: string): boolean;
  /** Whether the run has a request with this fingerprint, for any callback. */
  hasSeen(fingerprint: string): boolean;
  /** Whether a link with no options has lately been offered for the callback. It reads no disk. */
  hasRecentLink(url: string, callback: string): boolean;
  /** That of the request whose output offered this one. */
  findParentFingerprint(claim: Claim): string | undefined;
  /** The page that asked for a request, or for the first of its redirects. */
  findReferrer(claim: Claim): Referrer | undefined;
  notes<Value>(topic: string): KeyValueState<Value>;
  /** No later change is saved before this write has ended, and none at all if it fails. */
  saveAfter(write: Promise<unknown>): void;
  /** Resolves when all that was written so far would survive the end of the process. */
  written(): Promise<void>;
  /** Resolves when it would survive a power cut too. */
  synced(): Promise<void>;
}
