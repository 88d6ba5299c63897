import { setImmediate } from 'node:timers/promises';
import { WeirError } from '../../util/errors.js';
import type { Job } from '../engine/job.js';
import type { Remote } from '../engine/remote.js';
import { ThreadPool } from '../executor/thread-pool.js';
import type { Cache } from '../model/interfaces.js';
import type { PageCache } from '../storage/page-cache.js';
import { type ReplayExecutor, performWith } from './task.js';

/** How long callbacks may keep signals, timers and the job state's writes waiting. */
const SLICE_MS = 20;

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
export function onRemote({ loaded, settings }: Job, cache: PageCache, remote: Remote): ReplayExecutor {
  return {
    runsAhead: true,
    perform: performWith(
      loaded,
      settings,
      { get: (run, fingerprint) => cache.getPacked(run, fingerprint) },
      remote.executor,
    ),
    close: () => remote.finish(),
  };
}

/** A thread reads a plain page by itself. What any other response leads to is decided here. */
export function onThreads({ loaded, args, settings, signals }: Job, cache: Cache, size: number): ReplayExecutor {
  const onError = (error: unknown): void => void signals.emit('fault', error);
  const pool = new ThreadPool(
    { loaded, args, settings, kind: 'reparse' },
    {
      size,
      overlaps: false,
      onNote: (line) => signals.emit('note', line),
      onDeath: (cause) => onError(new WeirError(cause)),
    },
  );
  pool.open().catch(onError);
  const performHere = performWith(loaded, settings, cache, pool);
  return {
    runsAhead: true,
    async perform(task) {
      const { claim, source } = task;
      const output = 'runs' in source ? await pool.runStored(claim.request, source.runs, claim.fingerprint) : null;
      return output ?? performHere(task);
    },
    close: () => pool.close(),
  };
}
