/** What a spider's hooks, and a program that crawls, are told of a run. */

export interface RunStart {
  readonly kind: 'crawl' | 'reparse';
  readonly isResumed: boolean;
  /** This is a further copy of a `parallel` spider, on another thread or machine, that only runs callbacks. */
  readonly isWorker: boolean;
}

/** The counts are of the whole run, over all its resumes. */
export interface RunSummary {
  /** The run's number in the store. */
  readonly run: number;
  /** `stopped` is by a limit or an interruption. `failed` is whatever makes the command exit with 1. */
  readonly status: 'finished' | 'stopped' | 'failed';
  readonly pages: number;
  readonly items: number;
  readonly dropped: number;
  readonly duplicates: number;
  readonly invalid: number;
  /** Requests that gave no page, and callbacks that threw. */
  readonly errors: number;
  /** A sentence for each check that failed. */
  readonly failedChecks: readonly string[];
}

export interface RunEnd extends RunStart {
  /** Absent on a worker, and where there is an `error`. */
  readonly summary?: RunSummary;
  /** Why the run could not go on: a full disk, say. */
  readonly error?: unknown;
}
