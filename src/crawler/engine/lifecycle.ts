/** Calls a spider's `open()` and `close()` around a run. */
import type { WeirError } from '../../util/errors.js';
import { callHook } from '../executor/explain.js';
import type { Watchdog } from '../executor/watchdog.js';
import type { RunStart, RunSummary } from '../spider/run.js';
import { holdLinesOf } from '../spider/start-urls.js';
import type { Store } from '../storage/store.js';
import type { Job, Remote, Result } from './job.js';
import { withWatchdog } from './main-watchdog.js';

export function summarizeRun({ run, summary, stoppedBy, hasFailed, failedChecks }: Result): RunSummary {
  const { pages, items, dropped, duplicates, invalid, errors } = summary;
  const status = hasFailed ? 'failed' : stoppedBy === undefined ? 'finished' : 'stopped';
  return { run: run.id, status, pages, items, dropped, duplicates, invalid, errors, failedChecks };
}

/** Once `open()` has returned, `close()` is called however the run ends. */
export async function withSpiderOpen(
  { loaded, args, signals }: Pick<Job, 'loaded' | 'args' | 'signals'>,
  facts: Omit<RunStart, 'isWorker'>,
  store: Store,
  perform: () => Promise<Result>,
): Promise<Result> {
  const start = { ...facts, isWorker: false };
  loaded.spider.args = args;
  await callHook(loaded, 'open', start);
  holdLinesOf(loaded.spider.startUrls);
  const result = await perform().catch(async (error: unknown) => {
    await callHook(loaded, 'close', { ...start, error }).catch(({ message }: WeirError) =>
      signals.emit('note', message),
    );
    throw error;
  });
  await callHook(loaded, 'close', { ...start, summary: summarizeRun(result) }).catch((error: unknown) => {
    // The command exits with 1, so the run is not good, although its outputs are complete.
    store.updateRun(result.run, { verdict: 'failed' });
    throw error;
  });
  return result;
}

/** Gives `perform` what lasts for a whole run: an open spider, its watchdog, and any other machines. */
export async function withRunOpen(
  job: Job,
  facts: Omit<RunStart, 'isWorker'>,
  store: Store,
  perform: (remote: Remote | undefined, watchdog: Watchdog) => Promise<Result>,
): Promise<Result> {
  const remote = await job.connect?.(job, facts.kind);
  try {
    return await withWatchdog(job, facts.kind, (watchdog) =>
      withSpiderOpen(job, facts, store, () => perform(remote, watchdog)),
    );
  } finally {
    await remote?.close();
  }
}
