/** The wiring and summary that `crawl` and `reparse` share. */
import type { Job, Result } from '../crawler/engine/job.js';
import { digestImports } from '../crawler/executor/manifest.js';
import { Project } from '../crawler/executor/project.js';
import { planNamedOutputs } from '../crawler/feeds/output-names.js';
import { overriddenNames } from '../crawler/spider/settings.js';
import { ProcessIdClash } from '../crawler/storage/errors.js';
import { UsageError } from '../util/errors.js';
import { INTERRUPTED_STATUS, STOP_SIGNALS } from '../util/stop-signals.js';
import { tuneForPages } from '../util/tuning.js';
import type { Arguments } from './arguments.js';
import { pairsOf } from './options.js';
import { Reporter } from './reporter.js';

/** npm passes on a Ctrl-C that the terminal has already sent, and the two are one press. */
const ECHO_MS = 100;

type RunKind = Result['run']['kind'];

const STOPPING: Readonly<Record<RunKind | 'accept' | 'worker', { readonly first: string; readonly second: string }>> = {
  crawl: {
    first: 'Stopping once the requests in flight are done.',
    second: 'Stopped. Run the same command to resume.',
  },
  reparse: { first: 'Stopping.', second: 'Stopped. The crawl and its pages are as they were.' },
  accept: { first: 'Stopping.', second: 'Stopped. Run the same command to go on.' },
  worker: {
    first: 'Stopping once the work in hand is done.',
    second: 'Stopped. Other workers will take over its work.',
  },
};

/** The first signal lets what is in flight finish. The second ends the process, which loses nothing either. */
export function stopOnSignals(reporter: Pick<Reporter, 'note'>, kind: keyof typeof STOPPING): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;
  const onSignal = (): void => {
    if (!controller.signal.aborted) {
      firstAt = performance.now();
      reporter.note(`${STOPPING[kind].first} Press Ctrl-C again to stop now.`);
      controller.abort();
    } else if (performance.now() - firstAt > ECHO_MS) {
      reporter.note(STOPPING[kind].second);
      process.exit(INTERRUPTED_STATUS);
    }
  };
  for (const signal of STOP_SIGNALS) process.on(signal, onSignal);
  return controller.signal;
}

export interface PreparedJob {
  readonly job: Omit<Job, 'signal'>;
  readonly reporter: Reporter;
}

/** Reads all that a run needs, so that a mistake is found before any spider of the command starts. */
export async function prepareJob(
  spider: string,
  argv: Arguments<'crawl' | 'reparse'>,
  isOneOfSeveral: boolean = false,
): Promise<PreparedJob> {
  const project = Project.around(process.cwd());
  const args = pairsOf('-a', argv.arg);
  const overrides = pairsOf('-s', argv.set);
  const loaded = await project.loadSpider(spider);
  const settings = await project.settingsFor(loaded.spider, overrides);
  const importsDigest = await digestImports(loaded.file);
  tuneForPages();
  const connect =
    argv.cluster === undefined
      ? undefined
      : await (await import('../crawler/cluster/coordinator/coordinator.js')).connectorFor(argv.cluster, loaded);
  const names = { append: argv.output, replace: argv.overwrite, changes: argv.changes };
  const outputs = await planNamedOutputs(names, loaded.spider.name, settings);
  const reporter = new Reporter(settings, {
    spider,
    hasOutputs: argv.output.length + argv.overwrite.length > 0 || argv.changes !== undefined,
    storeSettings: argv.set.filter((setting) => /^(?:dataDir|pageStore)=/.test(setting)),
    project: typeof argv.project === 'string' ? argv.project : undefined,
    name: loaded.spider.name,
    isOneOfSeveral,
  });
  const overridden = overriddenNames(overrides, process.env);
  const { signals } = reporter;
  const onFatal = (error: Error): void => reporter.abort(error);
  return {
    job: { loaded, importsDigest, args, settings, overridden, ...outputs, signals, connect, onFatal },
    reporter,
  };
}

/** Reports the run's end or its error. The exit status is the highest of the command's runs. */
export async function performJob(
  { job, reporter }: PreparedJob,
  signal: AbortSignal,
  perform: (job: Job) => Promise<Result>,
): Promise<Result | undefined> {
  const raiseStatus = (status: number): void =>
    void (process.exitCode = Math.max(Number(process.exitCode ?? 0), status));
  try {
    const result = await perform({ ...job, signal });
    reporter.end(result);
    raiseStatus(result.stoppedBy === 'interrupted' ? INTERRUPTED_STATUS : Number(result.hasFailed));
    return result;
  } catch (error) {
    if (error instanceof ProcessIdClash) throw error;
    reporter.abort(error);
    raiseStatus(error instanceof UsageError ? 2 : 1);
    return undefined;
  }
}

export async function withMetrics<Value>(
  address: string | undefined,
  prepared: readonly PreparedJob[],
  perform: () => Promise<Value>,
): Promise<Value> {
  if (address === undefined) return perform();
  const server = new (await import('../crawler/extensions/metrics.js')).MetricsServer();
  for (const { job } of prepared) server.watch(job.signals);
  prepared[0].reporter.note(`Metrics are at ${await server.listen(address)}`);
  return perform().finally(() => server.close());
}
