/** The way of a crawl or a reparse from its begun run to its end. */
import { realpathSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { UsageError } from '../../util/errors.js';
import { FieldWatch, stateWarning } from '../executor/state/fields.js';
import { type Ending, keptFileLine, openOutputs, type Outputs } from '../feeds/outputs.js';
import { OUTPUT_RULES } from '../feeds/settings.js';
import { Sinks } from '../feeds/sinks.js';
import type { JobState } from '../model/job-state.js';
import type { QueuedRequest } from '../model/queued-request.js';
import type { Progress, StopReason } from '../model/stats.js';
import { exportInvalid } from '../pipeline/invalid-file.js';
import { createSinks } from '../pipeline/sinks.js';
import { decideVerdict, type EndedRun, isUsersLimit, type RunVerdict } from '../pipeline/verdict.js';
import { hasChecks } from '../spider/checks.js';
import type { RunRecord } from '../storage/tables.js';
import type { Engine } from './engine.js';
import type { Job, Result } from './job.js';

export interface ActiveRun extends Omit<EndedRun, 'faults'> {
  readonly isResumed: boolean;
  readonly engine: Engine;
  readonly jobState: JobState;
  /** The share of the work that is done, where that can be known. */
  readonly readFraction?: () => number;
}

interface Stop extends RunVerdict {
  readonly stoppedBy: StopReason | undefined;
}

function readProgress({ engine, jobState, readFraction }: ActiveRun): Progress {
  return { summary: engine.stats, queued: jobState.pending, fraction: readFraction?.() };
}

function chooseEnding(run: RunRecord, { stoppedBy, verdict }: Stop): Ending {
  if (verdict === 'good') return 'succeeded';
  if (verdict === 'partial') return 'limited';
  if (stoppedBy === undefined) return 'failed';
  return run.kind === 'crawl' ? 'paused' : 'abandoned';
}

/** All that `weir accept` needs to publish a failed run as this command would have. */
function listUnpublished({ outputs, settings }: Job, { store }: ActiveRun, sinks: Sinks): RunRecord['unpublished'] {
  const own = Object.fromEntries(Object.entries(settings).filter(([name]) => Object.hasOwn(OUTPUT_RULES, name)));
  const files = outputs
    .filter(({ kind, mode }) => kind === 'destination' || (kind === 'file' && mode === 'replace'))
    .map(({ path, mode, formatName }) => ({
      path: isAbsolute(path) ? relative(realpathSync.native(store.folder), path) : path,
      isAppended: mode === 'append' || undefined,
      format: formatName,
      settings: own,
    }));
  return { files, hasSinks: sinks.held.length > 0 };
}

/** Other threads and machines don't run `start()`, so their callbacks would not see the fields that it sets. */
export async function* watchFields(
  starts: AsyncIterable<QueuedRequest>,
  { loaded, signals }: Job,
): AsyncIterable<QueuedRequest> {
  const fields = new FieldWatch(loaded.spider);
  yield* starts;
  signals.emit('stateChanged', fields.look());
}

/** Runs the engine until it stops, decides its verdict, and lets the sinks catch up if they may. */
async function drive(job: Job, session: ActiveRun, outputs: Outputs, sinks: Sinks): Promise<Stop> {
  const { signal, signals } = job;
  const { store, run, engine } = session;
  const changed = new Set<string>();
  signals.on('stateChanged', (names) => names.forEach((name) => changed.add(name)));
  const interrupt = (): void => engine.stop('interrupted');
  // Nothing resumes a reparse, so its files are best written at the end, where a kill is unlikely to find them.
  const streams = run.kind === 'crawl' || job.outputs.some(({ kind }) => kind === 'pipe' || kind === 'stdout');
  signals.on('itemsWritten', () => {
    if (streams) outputs.wake();
    sinks.wake();
  });
  try {
    signal.addEventListener('abort', interrupt);
    if (signal.aborted) interrupt();
    signals.emit('runStarted', run, session.isResumed, () => readProgress(session));
    const stoppedBy = await engine.run();
    const faults = changed.size === 0 ? [] : [stateWarning(job.loaded.spider, changed)];
    const stopBy = (reason?: StopReason): Stop => ({
      stoppedBy: reason,
      ...decideVerdict({ ...session, faults }, job.loaded.spider, engine.stats, reason),
    });
    const stop = stopBy(stoppedBy);
    const hasDeliveredAll = await sinks.close(['good', 'partial'].includes(stop.verdict ?? '') ? 'deliver' : 'hold');
    await session.jobState.written();
    await store.synced();
    return hasDeliveredAll ? stop : stopBy('interrupted');
  } finally {
    signal.removeEventListener('abort', interrupt);
  }
}

/** Runs the engine with the outputs and sinks open. A run is marked finished only once they are complete. */
export async function runCrawler(job: Job, session: ActiveRun): Promise<Result> {
  const { settings, signal } = job;
  const { spider } = job.loaded;
  const { store, run, engine } = session;
  const log = store.historyOf(run);
  const shared = {
    log,
    onNote: (line: string) => job.signals.emit('note', line),
    onError: (error: Error) => job.signals.emit('fault', error),
  };
  const sinks = createSinks(spider, session.jobState, { ...shared, settings, signal, waits: hasChecks(spider.checks) });
  const folder = join(store.workFolderOf(run), 'outputs');
  let outputs: Outputs | undefined;
  let stop: Stop;
  try {
    await sinks.open((job.usesSinks ?? run.kind === 'crawl') ? (spider.sinks ?? []) : [], job.reader);
    const onUnwanted = (): void => engine.stop('unwanted');
    outputs = await openOutputs(job.outputs, { ...shared, run, folder, onUnwanted });
    stop = await drive(job, session, outputs, sinks);
  } catch (error) {
    // The first fault is the one to tell of.
    await sinks.close('leave').catch(() => {});
    const kept = await outputs?.close(run.kind === 'crawl' ? 'failed' : 'abandoned').catch(() => []);
    for (const file of kept ?? []) if (file.itemsAt !== null) shared.onNote(keptFileLine(file));
    await session.jobState.written().catch(() => {});
    if (outputs === undefined || error instanceof UsageError) store.discardIfEmpty(run);
    throw error;
  }
  const { stoppedBy, verdict, failedChecks } = stop;
  const keptFiles = await outputs.close(chooseEnding(run, stop));
  const invalidFile = exportInvalid(store, run, engine.stats.invalid);
  const stoppedAt = Date.now();
  const hasFailed = verdict === 'failed';
  const ended = store.updateRun(run, {
    stoppedAt,
    finishedAt: stoppedBy === undefined ? stoppedAt : null,
    verdict,
    isLimited: isUsersLimit(stoppedBy) || undefined,
    unpublished: hasFailed && stoppedBy === undefined ? listUnpublished(job, session, sinks) : undefined,
  });
  const facts = { isResumed: session.isResumed, stoppedBy, hasFailed, failedChecks, invalidFile };
  return { ...readProgress(session), run: ended, ...facts, keptFiles, heldSinks: sinks.held };
}
