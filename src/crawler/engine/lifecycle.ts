/** Calls a spider's `open()` and `close()` around a run. */
import { messageOf, WeirError } from '../../util/errors.js';
import { maskSecrets } from '../../util/masking.js';
import { callHook } from '../executor/explain.js';
import { SpiderRecorder } from '../executor/recorder.js';
import type { Watchdog } from '../executor/watchdog.js';
import { Listeners } from '../extensions/listeners.js';
import type { SignalArguments } from '../model/signals.js';
import { countersByName, type RunSummary } from '../model/stats.js';
import type { RunStart } from '../spider/run.js';
import { holdLinesOf } from '../spider/start-urls.js';
import type { Store } from '../storage/store.js';
import type { Job, Remote, Result } from './job.js';
import { withWatchdog } from './main-watchdog.js';

type OpeningJob = Pick<Job, 'loaded' | 'args' | 'signals' | 'settings'>;
type Ended = Pick<Result, 'run' | 'summary' | 'stoppedBy' | 'hasFailed' | 'failedChecks' | 'changes'>;

export function summarizeRun({ run, summary, stoppedBy, hasFailed, failedChecks, changes }: Ended): RunSummary {
  const { pages, items, dropped, duplicates, invalid, errors } = summary;
  const status = hasFailed ? 'failed' : stoppedBy === undefined ? 'finished' : 'stopped';
  return {
    run: run.id,
    status,
    pages,
    items,
    dropped,
    duplicates,
    invalid,
    errors,
    failedChecks,
    ...(summary.counters && { counters: countersByName(summary) }),
    ...(typeof changes === 'object' && { changes: { ...changes } }),
  };
}

/** Once `open()` has returned, `close()` is called however the run ends. */
async function withHooks(
  { loaded, args, signals, settings }: OpeningJob,
  start: RunStart,
  { store, listeners }: { readonly store: Store; readonly listeners: Listeners },
  perform: () => Promise<Result>,
): Promise<Result> {
  const onNote = (...note: SignalArguments['note']): void => void signals.emit('note', ...note);
  const recorder = new SpiderRecorder(loaded.spider, { logLevel: settings.logLevel, onNote });
  signals.once('runStarted', () => recorder.begin((...counted) => signals.emit('counted', ...counted)));
  loaded.spider.args = args;
  await callHook(loaded, 'open', start, listeners.signals);
  holdLinesOf(loaded.spider.startUrls);
  const result = await perform()
    .finally(() => recorder.end())
    .catch(async (error: unknown) => {
      await callHook(loaded, 'close', { ...start, error }).catch(({ message }: WeirError) =>
        signals.emit('note', message),
      );
      throw error;
    });
  await callHook(loaded, 'close', { ...start, summary: summarizeRun(result) }).catch((error: unknown) => {
    // The command exits with 1, so the run is not good, although its outputs are complete.
    store.updateRun(result.run, {
      verdict: 'failed',
      failedChecks: [...result.failedChecks, maskSecrets(messageOf(error))],
    });
    throw error;
  });
  return result;
}

/** The listeners of the extensions and of the spider hear of the run's end last, when nothing can change it any more. */
export async function withSpiderOpen(
  job: OpeningJob,
  facts: Omit<RunStart, 'isWorker'>,
  store: Store,
  perform: () => Promise<Result>,
): Promise<Result> {
  const { extensions, callbackTimeoutMs } = job.settings;
  const listeners = new Listeners(job.signals);
  for (const [index, extension] of extensions.entries()) {
    try {
      await extension(listeners.signals);
    } catch (error) {
      throw new WeirError(`extensions[${index}] failed: ${messageOf(error)}`, { cause: error });
    }
  }
  const result = await withHooks(job, { ...facts, isWorker: false }, { store, listeners }, perform).catch(
    async (error: unknown) => {
      await listeners.end({ error }, callbackTimeoutMs);
      throw error;
    },
  );
  await listeners.end({ summary: summarizeRun(result) }, callbackTimeoutMs);
  return result;
}

/** Gives `perform` what lasts for a whole run: an open spider, its watchdog, and any other machines. */
export async function withRunOpen(
  job: Job,
  facts: Omit<RunStart, 'isWorker'>,
  store: Store,
  perform: (remote: Remote | undefined, watchdog: Watchdog) => Promise<Result>,
): Promise<Result> {
  const remote = await job.connect?.(job, facts.kind, store);
  try {
    return await withWatchdog(job, facts.kind, (watchdog) =>
      withSpiderOpen(job, facts, store, () => perform(remote, watchdog)),
    );
  } finally {
    await remote?.close();
  }
}
