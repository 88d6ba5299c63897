/** What a spider's hooks, and a program that crawls, are told of a run. */
import type { RunSummary } from '../model/stats.js';

export interface RunStart {
  readonly kind: 'crawl' | 'reparse';
  readonly isResumed: boolean;
  /** This is a further copy of a `parallel` spider, on another thread or machine, that only runs callbacks. */
  readonly isWorker: boolean;
}

export interface RunEnd extends RunStart {
  /** Absent on a worker, and where there is an `error`. */
  readonly summary?: RunSummary;
  /** Why the run could not go on: a full disk, say. */
  readonly error?: unknown;
}
