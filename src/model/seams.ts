/** The parts that plug into the engine. A crawl and a reparse are one engine with different parts. */
import type { Outcome, Snapshot, Visit } from './visit.js';

/** Gives the response to a visit's request, or throws a `FetchError`. Any other error stops the run. */
export type Fetcher = (visit: Visit) => Promise<Snapshot>;

/** The snapshots of all runs. Once `put` resolves, the snapshot survives a crash. */
export interface Cache {
  get(run: number, visit: Visit): Promise<Snapshot | undefined>;
  put(run: number, visit: Visit, snapshot: Snapshot): Promise<void>;
}

/** Runs one callback. A callback that throws gives an outcome with a failure and nothing else. */
export interface Runner {
  run(visit: Visit, snapshot: Snapshot): Promise<Outcome>;
}

/** A visit that has been handed out and not yet committed. */
export interface Claim {
  readonly visit: Visit;
  readonly lane: string;
}

/** One run's frontier, seen set and items. Visits wait in lanes: one per host in a crawl, one in all in a reparse. */
export interface Ledger {
  /** Queues the visits that are new to the run, and gives the lanes that gained one. */
  offer(visits: readonly Visit[]): Promise<readonly string[]>;
  /** The lane's first visit that is not already claimed. */
  claim(lane: string): Claim | undefined;
  /** Records in one transaction that the visit is done, its items, and its visits as `offer` does. */
  commit(claim: Claim, outcome: Outcome): Promise<readonly string[]>;
}

/** Takes items, as JSON, in the order that they were committed. */
export interface Sink {
  write(items: readonly string[]): void;
  /** `succeeded` is false if the run failed, so that a sink that replaces a file can keep the old one. */
  close(succeeded: boolean): Promise<void>;
}

/** Injected, so that politeness is tested without sleeping. */
export interface Clock {
  now(): number;
  /** Gives a function that cancels the call. */
  after(ms: number, call: () => void): () => void;
}

export const SYSTEM_CLOCK: Clock = {
  now: () => performance.now(),
  after(ms, call) {
    const timer = setTimeout(call, ms);
    return () => clearTimeout(timer);
  },
};
