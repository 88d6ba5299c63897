/** The replay of one request. A task and its outcome are plain data, so any thread or machine can carry it out. */
import type { Failure } from '../../document/request/request.js';
import { declarationsOf } from '../engine/job.js';
import { Scraper } from '../engine/scraper.js';
import { InlineExecutor } from '../executor/inline-executor.js';
import type { LoadedSpider } from '../executor/project.js';
import { FetchError } from '../model/errors.js';
import type { CallbackOutput, Executor } from '../model/executor.js';
import type { Claim } from '../model/job-state.js';
import type { Cache, StoredResponse } from '../model/response.js';
import type { Settings } from '../spider/settings.js';
import { firstStored } from '../storage/page-cache.js';

export type Absence = Omit<Failure, 'url'>;

/** Where a request's response is: in the cache under one of some runs, at hand, or nowhere. */
export type ResponseSource =
  { readonly runs: readonly number[] } | { readonly response: StoredResponse } | { readonly failure: Absence };

export interface Task {
  readonly claim: Claim;
  readonly source: ResponseSource;
}

/** Gives `null`, with no callback run, if none of the source's runs has the page. */
export type Perform = (task: Task) => Promise<CallbackOutput | null>;

/** Where a reparse runs its callbacks. */
export interface ReplayExecutor {
  /** Whether a task may run before those ahead of it are committed. */
  readonly runsAhead: boolean;
  /** Gives what a `Perform` does, or a function that makes the outcome when it is wanted. */
  readonly perform: (task: Task) => Promise<CallbackOutput | (() => CallbackOutput) | null>;
  /** Gives the names of the spider's fields that its callbacks changed, if it is marked `parallel`. */
  close(): Promise<string[]>;
}

export function performWith(
  loaded: LoadedSpider,
  settings: Settings,
  cache: Pick<Cache, 'get'>,
  executor: Executor = new InlineExecutor(loaded, settings, { stopsAtTimeout: true }),
): Perform {
  const scraper = new Scraper({ ...declarationsOf(loaded, settings), executor });
  return async ({ claim, source }) => {
    if ('failure' in source) {
      const { kind, message, reason, status } = source.failure;
      return scraper.recover(claim, new FetchError(kind, message, reason, status));
    }
    const response = 'runs' in source ? await firstStored(cache, source.runs, claim.fingerprint) : source.response;
    if (response === undefined) return null;
    return scraper.scrape(claim, response);
  };
}
