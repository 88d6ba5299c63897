import { setImmediate } from 'node:timers/promises';
import { WeirError } from '../../util/errors.js';
import type { Job } from '../engine/job.js';
import type { Remote } from '../engine/remote.js';
import { ThreadPool } from '../executor/thread-pool.js';
import { REPARSE_THREAD } from '../executor/thread-spare.js';
import type { Cache } from '../model/interfaces.js';
import type { Settings } from '../spider/settings.js';
import { StoreError } from '../storage/errors.js';
import type { PageCache } from '../storage/page-cache.js';
import { type EncodedOutput, decodeOutput } from './output-codec.js';
import { type ReplayExecutor, performWith, type Task } from './task.js';

/** How long callbacks may keep signals, timers and the job state's writes waiting. */
const SLICE_MS = 20;

export interface WorkerSetup {
  readonly file: string;
  readonly name: string;
  readonly args: Job['args'];
  /** A keyv store can't be sent to a thread, so each makes its own from the project's settings. */
  readonly settings: Omit<Settings, 'pageStore'>;
  readonly hasPageStore: boolean;
}

function describeTask({ spider }: Job['loaded'], { claim: { request }, source }: Task): string {
  const method = 'failure' in source ? (request.onError ?? 'onError') : request.callback;
  return `${spider.constructor.name}.${method} on ${request.url}`;
}

/** Runs callbacks one at a time and in order, on the spider that gave the start requests. */
export function inline({ loaded, settings }: Job, cache: Cache): ReplayExecutor {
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
): ReplayExecutor {
  remote.onError = onError;
  return {
    runsAhead: true,
    perform: performWith(loaded, settings, { get: (run, fingerprint) => cache.getPacked(run, fingerprint) }, remote),
    close: () => Promise.resolve([]),
  };
}

export function onThreads(
  { loaded, args, settings, observer }: Job,
  size: number,
  onError: (error: Error) => void,
): ReplayExecutor {
  const { pageStore, ...plain } = settings;
  const pool = new ThreadPool<Task, EncodedOutput | null, string[]>({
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
    perform: (task) => pool.run(task).then((result) => result && (() => decodeOutput(result))),
    close: async () => (await pool.close()).flat(),
  };
}
