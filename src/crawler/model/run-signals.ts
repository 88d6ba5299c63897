/** The signals that a spider and an extension can listen to. */
import type { Failure } from '../../document/request/request.js';
import type { RunSummary } from './stats.js';

/** A run, as its sinks and listeners are told of it. */
export interface RunInfo {
  readonly spider: string;
  /** The run's number in the store. */
  readonly run: number;
  readonly kind: 'crawl' | 'reparse';
  readonly isResumed: boolean;
}

export interface RunOutcome extends RunInfo {
  /** Absent where there is an `error`. */
  readonly summary?: RunSummary;
  /** Why the run could not go on. */
  readonly error?: unknown;
}

/** Each signal, with the arguments that its listeners get. */
export interface RunEvents {
  runStarted: [run: RunInfo];
  pageScraped: [page: { readonly url: string; readonly callback: string; readonly items: number }];
  itemScraped: [item: Record<string, unknown>, page: { readonly url: string }];
  requestFailed: [failure: Failure];
  runEnded: [outcome: RunOutcome];
}

export interface RunSignals {
  /** A listener only watches: it may be async, and its errors are logged and don't touch the run. */
  on<Name extends keyof RunEvents>(name: Name, listener: (...facts: RunEvents[Name]) => unknown): RunSignals;
}

/** Called before each run, to add its listeners. It may be async. */
export type Extension = (signals: RunSignals) => unknown;
