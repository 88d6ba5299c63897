/** The way of a crawl or a reparse from its begun run to its end. */
import { realpathSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { UsageError } from '../../util/errors.js';
import { FieldWatch, stateWarning } from '../executor/state/fields.js';
import { type Ending, keptFileLine, openOutputs, type OutputPlan, type Outputs } from '../feeds/outputs.js';
import { OUTPUT_RULES } from '../feeds/settings.js';
import { Sinks } from '../feeds/sinks.js';
import type { JobState } from '../model/job-state.js';
import type { QueuedRequest } from '../model/queued-request.js';
import type { Progress, StopReason } from '../model/stats.js';
import { exportInvalid } from '../pipeline/invalid-file.js';
import { createSinks } from '../pipeline/sinks.js';
import { findBaseline } from '../pipeline/baseline.js';
import { decideVerdict, type EndedRun, isUsersLimit, type RunVerdict } from '../pipeline/verdict.js';
import { hasChecks, thresholdsOf } from '../spider/checks.js';
import type { RunRecord, UnpublishedFile } from '../storage/tables.js';
import { ChangeDelivery } from './change-delivery.js';
import type { Engine } from './engine.js';
import type { Job, Result } from './job.js';
import { summarizeRun } from './lifecycle.js';

export interface ActiveRun extends Omit<EndedRun, 'faults'> {
  readonly isResumed: boolean;
  readonly engine: Engine;
  readonly jobState: JobState;
  /** The share of the work that is done, where that can be known. */
  readonly readFraction?: () => number;
}

/** Where a run's items and changes go. */
interface Receivers {
  readonly sinks: Sinks;
  readonly changes: ChangeDelivery;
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
function listUnpublished(job: Job, { store }: ActiveRun, { sinks, changes }: Receivers): RunRecord['unpublished'] {
  const own = Object.fromEntries(Object.entries(job.settings).filter(([name]) => Object.hasOwn(OUTPUT_RULES, name)));
  const toStored = ({ path, mode, formatName }: OutputPlan[number]): UnpublishedFile => ({
    path: isAbsolute(path) ? relative(realpathSync.native(store.folder), path) : path,
    isAppended: mode === 'append' || undefined,
    format: formatName,
    settings: own,
  });
  const held = job.outputs.filter(
    ({ kind, mode }) => kind === 'destination' || (kind === 'file' && mode === 'replace'),
  );
  return {
    files: held.map(toStored),
    hasSinks: sinks.held.length > 0,
    changes: changes.isWanted ? (job.changes ?? []).map(toStored) : undefined,
  };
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

/** Where no baseline has items, as in a new store, an output that has some stands in for it. */
async function checkEmptyRun({ loaded, outputs }: Job, { store, run }: ActiveRun): Promise<string[]> {
  if (thresholdsOf(loaded.spider.checks).minBaselineItems === 0) return [];
  const { findFilledOutput } = await import('../feeds/filled-outputs.js');
  const filled = await findFilledOutput(outputs, run, join(store.workFolderOf(run), 'outputs'));
  const cause = 'The site may be serving a challenge page, or a selector may be wrong.';
  return filled === undefined ? [] : [`The run got no items, and would empty ${filled} (minBaselineItems). ${cause}`];
}

/** Runs the engine until it stops, decides its verdict, and lets the sinks catch up if they may. */
async function drive(job: Job, session: ActiveRun, outputs: Outputs, { sinks, changes }: Receivers): Promise<Stop> {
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
    let stop = stopBy(stoppedBy);
    if (stop.verdict === 'good' && engine.stats.items === 0) {
      faults.push(...(await checkEmptyRun(job, session)));
      stop = stopBy(stoppedBy);
    }
    if (stop.verdict === 'good') await changes.compare();
    const rest = ['good', 'partial'].includes(stop.verdict ?? '') ? 'deliver' : 'hold';
    const hasDeliveredAll = await sinks.close(rest, (isWhole) => {
      const { verdict, ...end } = isWhole ? stop : stopBy('interrupted');
      const facts = { run, summary: engine.stats, hasFailed: verdict === 'failed', changes: changes.describe(verdict) };
      return { summary: summarizeRun({ ...facts, ...end }) };
    });
    await session.jobState.written();
    await store.synced();
    return hasDeliveredAll ? stop : stopBy('interrupted');
  } finally {
    signal.removeEventListener('abort', interrupt);
  }
}

/** Runs the engine with the outputs and sinks open. A run is marked finished only once they are complete. */
export async function runCrawler(given: Job, session: ActiveRun): Promise<Result> {
  let job = given;
  const { settings, signal } = job;
  const { spider } = job.loaded;
  const { store, run, engine } = session;
  const log = store.historyOf(run);
  const shared = {
    log,
    onNote: (line: string) => job.signals.emit('note', line),
    onError: (error: Error) => job.signals.emit('fault', error),
  };
  const changes = new ChangeDelivery(store, run, session.jobState);
  const info = { spider: run.spider, run: run.id, kind: run.kind, isResumed: session.isResumed };
  const delivery = { settings, signal, waits: hasChecks(spider.checks), changes: changes.log, run: info };
  const sinks = createSinks(spider, session.jobState, { ...shared, ...delivery });
  const folder = join(store.workFolderOf(run), 'outputs');
  const [used, skipped] = (job.usesSinks ?? run.kind === 'crawl') ? [spider.sinks ?? [], []] : [[], spider.sinks ?? []];
  let outputs: Outputs | undefined;
  let stop: Stop;
  try {
    job = { ...job, ...(await job.planFor?.(run)) };
    await changes.open(job.changes ?? [], used, shared.onNote);
    await sinks.open(used, job.reader);
    const onUnwanted = (): void => engine.stop('unwanted');
    outputs = await openOutputs(job.outputs, { ...shared, run, folder, onUnwanted });
    stop = await drive(job, session, outputs, { sinks, changes });
  } catch (error) {
    // The first fault is the one to tell of.
    await sinks.close('leave', () => ({ error })).catch(() => {});
    await changes.close(false).catch(() => {});
    const kept = await outputs?.close(run.kind === 'crawl' ? 'failed' : 'abandoned').catch(() => []);
    for (const file of kept ?? []) if (file.itemsAt !== null) shared.onNote(keptFileLine(file));
    await session.jobState.written().catch(() => {});
    // A killed attempt may have stored pages under the run's number before it saved a request.
    if (!session.isResumed && (outputs === undefined || error instanceof UsageError)) store.discardIfEmpty(run);
    throw error;
  }
  const { stoppedBy, verdict, failedChecks } = stop;
  let keptFiles: Result['keptFiles'];
  let invalidFile: string | undefined;
  try {
    keptFiles = await outputs.close(chooseEnding(run, stop));
    invalidFile = exportInvalid(store, run, engine.stats.invalid);
    await changes.close(verdict === 'good');
  } finally {
    await changes.close(false);
  }
  const stoppedAt = Date.now();
  const hasFailed = verdict === 'failed';
  const ended = store.updateRun(run, {
    stoppedAt,
    finishedAt: stoppedBy === undefined ? stoppedAt : null,
    verdict,
    failedChecks: failedChecks.length > 0 ? failedChecks : undefined,
    isLimited: isUsersLimit(stoppedBy) || undefined,
    unpublished: hasFailed && stoppedBy === undefined ? listUnpublished(job, session, { sinks, changes }) : undefined,
    passesOnChanges: changes.passesOn(skipped) || undefined,
  });
  const facts = {
    isResumed: session.isResumed,
    stoppedBy,
    hasFailed,
    failedChecks,
    baseline: hasFailed ? findBaseline(store, run)?.id : undefined,
    invalidFile,
    changes: changes.describe(verdict),
  };
  return { ...readProgress(session), run: ended, ...facts, keptFiles, heldSinks: sinks.held };
}
