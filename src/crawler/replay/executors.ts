import { setImmediate } from 'node:timers/promises';
import type { Job } from '../engine/job.js';
import type { Remote } from '../engine/remote.js';
import { WeirError } from '../../util/errors.js';
import type { Cache } from '../model/interfaces.js';
import { ThreadPool } from '../executor/thread-pool.js';
import { REPARSE_THREAD } from '../executor/thread-spare.js';
import type { Settings } from '../spider/settings.js';
import { StoreError } from '../storage/errors.js';
import type { PageCache } from '../storage/page-cache.js';
import { type FoldedOutcome, unfolded } from './output-codec.js';
import { type Performer, performWith, type Task } from './task.js';

/** How long callbacks may keep signals, timers and the ledger's writes waiting. */
const SLICE_MS = 20;

export interface WorkerSetup {
  readonly file: string;
  readonly name: string;
  readonly args: Job['args'];
  /** A keyv store can't be sent to a thread, so each makes its own from the project's settings. */
  readonly settings: Omit<Settings, 'pageStore'>;
  readonly hasPageStore: boolean;
}

function describeTask({ spider }: Job['loaded'], { claim: { visit }, source }: Task): string {
  const method = 'failure' in source ? (visit.onError ?? 'onError') : visit.callback;
  return `${spider.constructor.name}.${method} on ${visit.url}`;
}

/** Runs callbacks one at a time and in order, on the spider that gave the start requests. */
export function inline({ loaded, settings }: Job, cache: Cache): Performer {
  const perform = performWith(loaded, settings, cache);
  let sliceEnd = 0;
  return {
    runsAhead: false,
    async perform(task) {
      if (performance.now() > sliceEnd) {
        await setImmediate();
        sliceEnd = performance.now() + SLICE_MS;
      }
      return perform(task);
    },
    close: () => Promise.resolve([]),
  };
}

/** Pages leave as they are stored, still compressed. */
export function onRemote(
  { loaded, settings }: Job,
  cache: PageCache,
  remote: Remote,
  onError: (error: unknown) => void,
): Performer {
  remote.onError = onError;
  return {
    runsAhead: true,
    perform: performWith(loaded, settings, { get: (run, exchange) => cache.getPacked(run, exchange) }, remote),
    close: () => Promise.resolve([]),
  };
}

export function onThreads(
  { loaded, args, settings, observer }: Job,
  size: number,
  onError: (error: Error) => void,
): Performer {
  const { pageStore, ...plain } = settings;
  const pool = new ThreadPool<Task, FoldedOutcome | null, string[]>({
    entry: REPARSE_THREAD,
    size,
    setup: {
      file: loaded.file,
      name: loaded.spider.name,
      args,
      settings: plain,
      hasPageStore: pageStore !== null,
    } satisfies WorkerSetup,
    onNote: ({ note, isFatal }) => (isFatal === true ? onError(new WeirError(note)) : observer.note(note)),
    onDeath(cause, task) {
      // An error loses its class between threads.
      if (cause.name === 'StoreError') return onError(new StoreError(cause.message));
      if (cause.name === 'CallbackTimeoutError') return onError(new WeirError(cause.message));
      const where = task === undefined ? '' : ` in ${describeTask(loaded, task)}`;
      onError(new WeirError(`A worker thread died${where}: ${cause.message}`));
    },
  });
  return {
    runsAhead: true,
    perform: (task) => pool.run(task).then((result) => result && (() => unfolded(result))),
    close: async () => (await pool.close()).flat(),
  };
}
