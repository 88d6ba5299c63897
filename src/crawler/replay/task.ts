/** The replay of one visit. A task and its outcome are plain data, so any thread or machine can carry it out. */
import { HostGate } from '../scheduler/download-slot.js';
import { declarationsOf } from '../engine/job.js';
import { Turn } from '../scheduler/slot-lease.js';
import { UNWATCHED, visitorOf } from '../engine/scraper.js';
import type { Failure } from '../../document/request/request.js';
import { type Cache, type Claim, type Runner, SYSTEM_CLOCK } from '../model/interfaces.js';
import { FetchError, type Outcome, type Snapshot } from '../model/queued-request.js';
import { InlineRunner } from '../executor/inline-executor.js';
import type { LoadedSpider } from '../executor/project.js';
import type { Settings } from '../spider/settings.js';
import { firstStored } from '../storage/page-cache.js';

export type Absence = Omit<Failure, 'url'>;

/** Where a visit's response is: in the cache under one of some runs, at hand, or nowhere. */
export type Source =
  { readonly runs: readonly number[] } | { readonly snapshot: Snapshot } | { readonly failure: Absence };

export interface Task {
  readonly claim: Claim;
  readonly source: Source;
}

/** Gives `null`, with no callback run, if none of the source's runs has the page. */
export type Perform = (task: Task) => Promise<Outcome | null>;

/** Where a reparse runs its callbacks. */
export interface Performer {
  /** Whether a task may run before those ahead of it are committed. */
  readonly runsAhead: boolean;
  /** Gives what a `Perform` does, or a function that makes the outcome when it is wanted. */
  readonly perform: (task: Task) => Promise<Outcome | (() => Outcome) | null>;
  /** Gives the names of the spider's fields that its callbacks changed, if it is marked `parallel`. */
  close(): Promise<string[]>;
}

const UNPACED = { delayMs: 0, perHost: Infinity, concurrency: Infinity, timeoutMs: Infinity };

/** A stored page needs no leave from its host. */
export const NO_TURN: Turn = new Turn('', new HostGate(UNPACED, 0), SYSTEM_CLOCK, () => {});

export function performWith(
  loaded: LoadedSpider,
  settings: Settings,
  cache: Pick<Cache, 'get'>,
  runner: Runner = new InlineRunner(loaded, settings, { stopsAtTimeout: true }),
): Perform {
  const parts = { ...declarationsOf(loaded, settings), runner, watch: UNWATCHED };
  return async ({ claim, source }) => {
    if ('failure' in source) {
      const { kind, message, reason, status } = source.failure;
      const fetch = (): Promise<Snapshot> => Promise.reject(new FetchError(kind, message, reason, status));
      return visitorOf({ fetch, ...parts })(claim, NO_TURN);
    }
    const snapshot = 'runs' in source ? await firstStored(cache, source.runs, claim.exchange) : source.snapshot;
    if (snapshot === undefined) return null;
    return visitorOf({ fetch: () => Promise.resolve(snapshot), ...parts })(claim, NO_TURN);
  };
}
