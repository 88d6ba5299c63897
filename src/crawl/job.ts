/** What a crawl and a reparse have in common: the request for one, and the way from a begun run to its end. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../model/errors.js';
import { digestOf } from '../model/fingerprint.js';
import { readAcceptedStatuses } from '../model/statuses.js';
import { type Ending, openOutputs, type OutputPlan } from '../output/outputs.js';
import type { LoadedSpider } from '../runner/project.js';
import type { Settings } from '../spider/settings.js';
import type { RunDetails, Store } from '../store/store.js';
import type { RunRecord } from '../store/tables.js';
import type { Engine, EngineEvents, Progress, StopReason } from './engine.js';
import { Scope } from './scope.js';
import { hasBrokenCode, hasSucceeded, type Summary } from './summary.js';

const SECRET_NAME =
  /pass(?!enger|port)|pwd|secret|token|credential|cookie|session|auth(?!ors?$)|api.?key|^(?:pw|pin|otp)$/i;
/** These decide which pages a callback gets, so a reparse takes them from its crawl unless it is told otherwise. */
const REPLAYED_SETTINGS = ['maxDepth', 'metaRefresh', 'encoding', 'fallbackEncoding', 'trustBytes'] as const;

export interface Observer extends EngineEvents {
  /** The run has begun or resumed. `progress` may be called at any time. */
  begin(run: RunRecord, isResumed: boolean, progress: () => Progress): void;
  note(line: string): void;
}

export interface Job {
  readonly loaded: LoadedSpider;
  readonly args: Readonly<Record<string, string>>;
  readonly settings: Settings;
  /** The names of the settings that came from outside the project's files. */
  readonly overridden: readonly string[];
  readonly outputs: OutputPlan;
  /** Stops the run in good order. */
  readonly signal: AbortSignal;
  readonly observer: Observer;
}

export interface Result extends Progress {
  readonly run: RunRecord;
  readonly isResumed: boolean;
  /** Absent if the run came to its end. */
  readonly stoppedBy: StopReason | undefined;
  readonly hasFailed: boolean;
}

/** Reads what a spider declares, so that a mistake there is found before a run begins. */
export function declarationsOf(
  { spider }: LoadedSpider,
  { maxDepth }: Settings,
): { scope: Scope; acceptStatuses: number[] } {
  const middleware: unknown = spider.middleware;
  if (!Array.isArray(middleware) || !middleware.every((each) => typeof each === 'function'))
    throw new UsageError('middleware must be a list of functions, each (request, next) => response.');
  return {
    scope: new Scope(spider.allowedDomains, maxDepth),
    acceptStatuses: readAcceptedStatuses(spider.acceptStatuses),
  };
}

export function detailsOf(
  { loaded, args, settings, overridden }: Job,
  store: Store,
): Omit<RunDetails, 'kind' | 'replays'> {
  const names = Object.keys(args).toSorted();
  const secretArgs = names.filter((name) => SECRET_NAME.test(name));
  const replayed = REPLAYED_SETTINGS.filter((name) => overridden.includes(name));
  return {
    spider: loaded.spider.name,
    key: loaded.spider.key,
    args: Object.fromEntries(Object.entries(args).filter(([name]) => !secretArgs.includes(name))),
    secretArgs,
    argsDigest: store.fingerprints.ofSecret(JSON.stringify(names.map((name) => [name, args[name]]))),
    overrides: Object.fromEntries(replayed.map((name) => [name, settings[name]])),
    codeDigest: digestOf(readFileSync(loaded.file, 'latin1')),
  };
}

export interface Session {
  readonly store: Store;
  readonly run: RunRecord;
  readonly isResumed: boolean;
  readonly engine: Engine;
  /** Waits for whatever the run's parts still do once the engine has stopped. */
  readonly settle?: () => Promise<void>;
}

function endingOf(run: RunRecord, summary: Summary, stoppedBy: StopReason | undefined): Ending {
  if (stoppedBy === undefined) return hasSucceeded(summary) ? 'succeeded' : 'failed';
  return run.kind === 'crawl' ? 'paused' : 'abandoned';
}

/** Runs the engine with the outputs open. A run is marked finished only once they are complete. */
export async function conduct({ outputs: plan, signal, observer }: Job, session: Session): Promise<Result> {
  const { store, run, engine } = session;
  const { summary } = engine.progress;
  const outputs = await openOutputs(plan, {
    log: store.historyOf(run),
    folder: join(store.workFolderOf(run), 'outputs'),
    onNote: (line) => observer.note(line),
    onError: (error) => engine.fail(error),
    onUnwanted: () => engine.stop('unwanted'),
  }).catch((error: unknown) => {
    store.discardIfEmpty(run);
    throw error;
  });
  const interrupt = (): void => engine.stop('interrupted');
  engine.onItems = () => outputs.wake();
  let stoppedBy: StopReason | undefined;
  try {
    signal.addEventListener('abort', interrupt);
    if (signal.aborted) interrupt();
    observer.begin(run, session.isResumed, () => engine.progress);
    stoppedBy = await engine.run().finally(session.settle);
    await store.synced();
  } catch (error) {
    // The first fault is the one to tell of.
    await outputs.close('failed').catch(() => {});
    if (error instanceof UsageError) store.discardIfEmpty(run);
    throw error;
  } finally {
    signal.removeEventListener('abort', interrupt);
  }
  await outputs.close(endingOf(run, summary, stoppedBy));
  const stoppedAt = Date.now();
  const ended = store.updateRun(run, { stoppedAt, finishedAt: stoppedBy === undefined ? stoppedAt : null });
  const hasFailed =
    stoppedBy === undefined ? !hasSucceeded(summary) : hasBrokenCode(summary) || stoppedBy === 'maxErrors';
  return { ...engine.progress, run: ended, isResumed: session.isResumed, stoppedBy, hasFailed };
}
