/** The way of a crawl or a reparse from its begun run to its end. */
import { join } from 'node:path';
import { UsageError } from '../model/errors.js';
import { sizeOf } from '../output/files.js';
import { type Ending, openOutputs, type Outputs } from '../output/outputs.js';
import { Sinks } from '../output/sinks.js';
import type { Store } from '../store/store.js';
import type { RunRecord } from '../store/tables.js';
import { failedChecksOf } from './checks.js';
import type { Engine, StopReason } from './engine.js';
import { exportInvalid } from './invalid-file.js';
import { itemIdsOf } from './item-ids.js';
import type { Job, Result } from './job.js';
import { hasBrokenCode, hasSucceeded, missingCountOf } from './summary.js';

export interface Session {
  readonly store: Store;
  readonly run: RunRecord;
  readonly isResumed: boolean;
  readonly engine: Engine;
  /** Waits for whatever the run's parts still do once the engine has stopped. */
  readonly settle?: () => Promise<void>;
}

function endingOf(run: RunRecord, stoppedBy: StopReason | undefined, hasFailed: boolean): Ending {
  if (stoppedBy === undefined) return hasFailed ? 'failed' : 'succeeded';
  return run.kind === 'crawl' ? 'paused' : 'abandoned';
}

function noteKeptFiles({ outputs, observer }: Job): void {
  for (const { kind, mode, path, label } of outputs)
    if (kind === 'file' && mode === 'replace' && sizeOf(path) > 0)
      observer.note(`${label} is left as it was, since this run got no items.`);
}

/** Runs the engine until it stops and the sinks have caught up. */
async function drive(job: Job, session: Session, outputs: Outputs, sinks: Sinks): Promise<StopReason | undefined> {
  const { signal, observer } = job;
  const { store, run, engine } = session;
  const interrupt = (): void => engine.stop('interrupted');
  // Nothing resumes a reparse, so its files are best written at the end, where a kill is unlikely to find them.
  const streams = run.kind === 'crawl' || job.outputs.some(({ kind }) => kind !== 'file');
  engine.onItems = () => {
    if (streams) outputs.wake();
    sinks.wake();
  };
  try {
    signal.addEventListener('abort', interrupt);
    if (signal.aborted) interrupt();
    observer.begin(run, session.isResumed, () => engine.progress);
    const stoppedBy = await engine.run().finally(session.settle);
    const hasDeliveredAll = await sinks.close('deliver');
    await engine.ledger.written();
    await store.synced();
    return hasDeliveredAll ? stoppedBy : 'interrupted';
  } finally {
    signal.removeEventListener('abort', interrupt);
  }
}

/** Runs the engine with the outputs and sinks open. A run is marked finished only once they are complete. */
export async function conduct(job: Job, session: Session): Promise<Result> {
  const { store, run, engine } = session;
  const { summary } = engine.progress;
  const log = store.historyOf(run);
  const shared = {
    log,
    onNote: (line: string) => job.observer.note(line),
    onError: (error: Error) => engine.fail(error),
  };
  const { spider } = job.loaded;
  const progress = engine.ledger.notes<number>('sinks');
  const sinks = new Sinks({
    ...shared,
    settings: job.settings,
    signal: job.signal,
    progress,
    idOf: itemIdsOf(spider, log),
  });
  const folder = join(store.workFolderOf(run), 'outputs');
  let outputs: Outputs | undefined;
  let stoppedBy: StopReason | undefined;
  try {
    await sinks.open((job.usesSinks ?? run.kind === 'crawl') ? (spider.sinks ?? []) : [], job.reader);
    outputs = await openOutputs(job.outputs, { ...shared, folder, onUnwanted: () => engine.stop('unwanted') });
    stoppedBy = await drive(job, session, outputs, sinks);
  } catch (error) {
    // The first fault is the one to tell of.
    await sinks.close('leave').catch(() => {});
    await outputs?.close(run.kind === 'crawl' ? 'failed' : 'abandoned').catch(() => {});
    await engine.ledger.written().catch(() => {});
    if (outputs === undefined || error instanceof UsageError) store.discardIfEmpty(run);
    throw error;
  }
  const failedChecks = stoppedBy === undefined ? failedChecksOf(spider.checks, summary, log) : [];
  const hasFailed =
    stoppedBy === undefined
      ? !hasSucceeded(summary) || failedChecks.length > 0
      : hasBrokenCode(summary) || stoppedBy === 'maxErrors';
  // With pages missing, to have no items is no result that should replace a file.
  const ending = endingOf(run, stoppedBy, hasFailed || (summary.items === 0 && missingCountOf(summary) > 0));
  await outputs.close(ending);
  if (summary.items === 0 && (ending === 'failed' || ending === 'paused')) noteKeptFiles(job);
  const invalidFile = exportInvalid(store, run, summary.invalid);
  const stoppedAt = Date.now();
  const ended = store.updateRun(run, { stoppedAt, finishedAt: stoppedBy === undefined ? stoppedAt : null });
  const { isResumed } = session;
  return { ...engine.progress, run: ended, isResumed, stoppedBy, hasFailed, failedChecks, invalidFile };
}
