/** Makes a failed run good, and publishes what it held back, from the store. */
import { realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UsageError, WeirError } from '../../util/errors.js';
import type { LoadedSpider } from '../executor/project.js';
import { planChanges } from '../feeds/output-names.js';
import { openOutputs, type OutputPlan, planOutputs } from '../feeds/outputs.js';
import type { AnySink, Sinks } from '../feeds/sinks.js';
import { Signals } from '../model/signals.js';
import type { RunSummary } from '../model/stats.js';
import { listBaselines, readRunStats, readVerdict, seriesKey } from '../pipeline/baseline.js';
import { createSinks } from '../pipeline/sinks.js';
import type { Settings } from '../spider/settings.js';
import { storeExists } from '../storage/format.js';
import { Store } from '../storage/store.js';
import type { RunRecord } from '../storage/tables.js';
import { ChangeDelivery } from './change-delivery.js';
import type { Job, Result } from './job.js';
import { summarizeRun, withSpiderOpen } from './lifecycle.js';

export interface AcceptJob extends Pick<Job, 'args' | 'settings' | 'signal'> {
  readonly name: string;
  /** Only a run that held back sinks needs its spider. If it is absent, this is why. */
  readonly loaded: LoadedSpider | Error;
  /** The default is the spider's latest. */
  readonly run: number | undefined;
  readonly note: (line: string) => void;
}

export interface Acceptance {
  readonly result: Result;
  /** Where the items went. */
  readonly files: readonly string[];
  readonly sinks: readonly string[];
}

function chooseRun(store: Store, job: AcceptJob): RunRecord {
  const { name, run: id } = job;
  const run = store.runs().find((each) => each.spider === name && (id ?? each.id) === each.id);
  if (run === undefined && job.loaded instanceof Error && !store.runs().some(({ spider }) => spider === name))
    throw job.loaded;
  if (run === undefined)
    throw new UsageError(`There is no run ${id === undefined ? '' : `${id} `}of "${name}". weir runs lists them.`);
  if (run.finishedAt === null)
    throw new UsageError(`Run ${run.id} is unfinished, and only a run that came to its end can be accepted.`);
  const verdict = readVerdict(store, run);
  if (verdict !== 'failed' && verdict !== 'good')
    throw new UsageError(`Run ${run.id} has not failed, so there is nothing to accept.`);
  const all = store.runs();
  const later = listBaselines(store).find((each) => seriesKey(each, all) === seriesKey(run, all));
  if (later !== undefined && later.id > run.id)
    throw new UsageError(
      `Run ${later.id} is good and newer, so run ${run.id} would put old items in place of its own.`,
    );
  return run;
}

function resolveStored(store: Store, path: string): string {
  return path.includes('://') || path === '-' ? path : resolve(realpathSync.native(store.folder), path);
}

async function planFiles(store: Store, { unpublished }: RunRecord, settings: Settings): Promise<OutputPlan> {
  const plans = (unpublished?.files ?? []).map(({ path, isAppended, format, settings: own }) => {
    const name = resolveStored(store, path);
    const named = [format === '' ? name : `${name}:${format}`];
    const [append, replace] = isAppended === true ? [named, []] : [[], named];
    return planOutputs({ append, replace }, { ...settings, ...own });
  });
  return (await Promise.all(plans)).flat();
}

async function feedSinks(sinks: Sinks, used: readonly AnySink[], job: AcceptJob, summary: RunSummary): Promise<void> {
  await sinks.open(used).catch(async (error: unknown) => {
    await sinks.close('leave', () => ({ error })).catch(() => {});
    throw error;
  });
  const hasDeliveredAll = await sinks.close('deliver', (isWhole) => ({
    summary: isWhole ? summary : { ...summary, status: 'stopped' },
  }));
  if (!hasDeliveredAll) job.signal.throwIfAborted();
}

async function acceptStored(store: Store, job: AcceptJob): Promise<Acceptance> {
  const { loaded, note } = job;
  store.lockCrawlsOf(job.name);
  const run = chooseRun(store, job);
  const toResult = (ended: RunRecord, changes?: Result['changes']): Result => {
    const facts = { isResumed: true, stoppedBy: undefined, hasFailed: false, invalidFile: undefined };
    return {
      run: ended,
      summary: readRunStats(store, run),
      queued: 0,
      ...facts,
      failedChecks: [],
      keptFiles: [],
      heldSinks: [],
      changes,
    };
  };
  if (readVerdict(store, run) === 'good') return { result: toResult(run), files: [], sinks: [] };
  const plan = await planFiles(store, run, job.settings);
  const changesFile = run.unpublished?.changes?.at(0);
  const changesPlan = await planChanges(changesFile && resolveStored(store, changesFile.path), job.settings);
  const files = [...plan, ...changesPlan].map(({ path }) => path);
  let sinks: string[] = [];

  // The verdict comes last, so that the same command finishes what a fault or a kill cut short.
  async function publish(): Promise<Result> {
    const folder = join(store.workFolderOf(run), 'outputs');
    const context = { log: store.historyOf(run), run, folder, onNote: note };
    const outputs = await openOutputs(plan, { ...context, onError: () => {}, onUnwanted: () => {} });
    const spider = run.unpublished?.hasSinks === true && !(loaded instanceof Error) ? loaded.spider : undefined;
    const used = spider?.sinks ?? [];
    const jobState = store.openJobState(run);
    const changes = new ChangeDelivery(store, run, jobState);
    try {
      try {
        await changes.open(changesPlan, used, note);
        await changes.compare();
        const info = { spider: run.spider, run: run.id, kind: run.kind, isResumed: true };
        const delivery = { ...context, ...job, run: info, changes: changes.log, onError: () => {}, waits: false };
        const summary = summarizeRun(toResult(run, changes.describe('good')));
        if (spider !== undefined) await feedSinks(createSinks(spider, jobState, delivery), used, job, summary);
      } catch (error) {
        await outputs.close('abandoned');
        throw error;
      }
      await outputs.close('succeeded');
      await changes.close(true);
    } finally {
      await changes.close(false);
      await jobState.written();
    }
    sinks = used.map(({ name }) => name);
    const accepted = { verdict: 'good', isAccepted: true, unpublished: undefined } as const;
    return toResult(store.updateRun(run, accepted), changes.describe('good'));
  }

  try {
    if (loaded instanceof Error) {
      if (run.unpublished?.hasSinks === true) throw loaded;
      return { result: await publish(), files, sinks };
    }
    for (const name of run.unpublished?.hasSinks === true ? run.secretArgs : [])
      if (!Object.hasOwn(job.args, name))
        note(`The run had -a ${name}=..., which the store doesn't keep. If a sink needs it, give it again.`);
    const settings = { ...job.settings, extensions: [] };
    const opening = { loaded, settings, args: { ...run.args, ...job.args }, signals: new Signals().on('note', note) };
    const result = await withSpiderOpen(opening, { kind: run.kind, isResumed: true }, store, publish);
    return { result, files, sinks };
  } finally {
    // With its work folder, a finished crawl would be resumed in place of the next one.
    store.removeWorkFolder(run);
  }
}

export async function accept(job: AcceptJob): Promise<Acceptance> {
  const { dataDir, pageStore } = job.settings;
  if (!storeExists(dataDir))
    throw job.loaded instanceof Error
      ? job.loaded
      : new WeirError(`There is no store in ${dataDir}. Run weir crawl first.`);
  const store = new Store(dataDir, pageStore);
  return acceptStored(store, job).finally(() => store.close());
}
