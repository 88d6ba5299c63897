/** Makes a failed run good, and publishes what it held back, from the store. */
import { realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UsageError, WeirError } from '../../util/errors.js';
import type { LoadedSpider } from '../executor/project.js';
import { openOutputs, type OutputPlan, planOutputs } from '../feeds/outputs.js';
import { Signals } from '../model/signals.js';
import { listBaselines, readRunStats, readVerdict, seriesKey } from '../pipeline/baseline.js';
import { createSinks } from '../pipeline/sinks.js';
import type { Settings } from '../spider/settings.js';
import { storeExists } from '../storage/format.js';
import { Store } from '../storage/store.js';
import type { RunRecord } from '../storage/tables.js';
import type { Job, Result } from './job.js';
import { withSpiderOpen } from './lifecycle.js';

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

async function planFiles(store: Store, { unpublished }: RunRecord, settings: Settings): Promise<OutputPlan> {
  const plans = (unpublished?.files ?? []).map(({ path, isAppended, format, settings: own }) => {
    const name = path.includes('://') ? path : resolve(realpathSync.native(store.folder), path);
    const named = [format === '' ? name : `${name}:${format}`];
    const [append, replace] = isAppended === true ? [named, []] : [[], named];
    return planOutputs({ append, replace }, { ...settings, ...own });
  });
  return (await Promise.all(plans)).flat();
}

async function feedSinks(store: Store, run: RunRecord, job: AcceptJob, { spider }: LoadedSpider): Promise<string[]> {
  const log = store.historyOf(run);
  const jobState = store.openJobState(run);
  const context = { log, settings: job.settings, signal: job.signal, onNote: job.note, onError: () => {} };
  const sinks = createSinks(spider, jobState, { ...context, waits: false });
  try {
    await sinks.open(spider.sinks ?? []).catch(async (error: unknown) => {
      await sinks.close('leave').catch(() => {});
      throw error;
    });
    if (!(await sinks.close('deliver'))) job.signal.throwIfAborted();
  } finally {
    await jobState.written();
  }
  return (spider.sinks ?? []).map(({ name }) => name);
}

async function acceptStored(store: Store, job: AcceptJob): Promise<Acceptance> {
  const { loaded, note } = job;
  store.lockCrawlsOf(job.name);
  const run = chooseRun(store, job);
  const toResult = (ended: RunRecord): Result => {
    const facts = { isResumed: true, stoppedBy: undefined, hasFailed: false, invalidFile: undefined };
    return {
      run: ended,
      summary: readRunStats(store, run),
      queued: 0,
      ...facts,
      failedChecks: [],
      keptFiles: [],
      heldSinks: [],
    };
  };
  if (readVerdict(store, run) === 'good') return { result: toResult(run), files: [], sinks: [] };
  const plan = await planFiles(store, run, job.settings);
  let sinks: string[] = [];

  // The verdict comes last, so that the same command finishes what a fault or a kill cut short.
  async function publish(): Promise<Result> {
    const folder = join(store.workFolderOf(run), 'outputs');
    const context = { log: store.historyOf(run), run, folder, onNote: note };
    const outputs = await openOutputs(plan, { ...context, onError: () => {}, onUnwanted: () => {} });
    try {
      if (run.unpublished?.hasSinks === true && !(loaded instanceof Error))
        sinks = await feedSinks(store, run, job, loaded);
    } catch (error) {
      await outputs.close('abandoned');
      throw error;
    }
    await outputs.close('succeeded');
    return toResult(store.updateRun(run, { verdict: 'good', isAccepted: true, unpublished: undefined }));
  }

  try {
    if (loaded instanceof Error) {
      if (run.unpublished?.hasSinks === true) throw loaded;
      return { result: await publish(), files: plan.map(({ path }) => path), sinks };
    }
    for (const name of run.unpublished?.hasSinks === true ? run.secretArgs : [])
      if (!Object.hasOwn(job.args, name))
        note(`The run had -a ${name}=..., which the store doesn't keep. If a sink needs it, give it again.`);
    const opening = { loaded, args: { ...run.args, ...job.args }, signals: new Signals().on('note', note) };
    const result = await withSpiderOpen(opening, { kind: run.kind, isResumed: true }, store, publish);
    return { result, files: plan.map(({ path }) => path), sinks };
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
