/** The arguments, wiring and summary that `crawl` and `reparse` share. */
import type { Argv } from 'yargs';
import type { Job, Result } from '../crawler/engine/job.js';
import { ProcessIdClash } from '../crawler/storage/errors.js';
import { UsageError } from '../util/errors.js';
import { INTERRUPTED_STATUS, STOP_SIGNALS } from '../util/stop-signals.js';
import { ONE_VALUE, pairsOf, REPEATABLE, SET_OPTION, SPIDER_POSITIONAL } from './options.js';
import { tuneForPages } from './process.js';
import type { Reporter } from './reporter.js';

export interface JobArguments {
  readonly spider: string;
  readonly output: string[];
  readonly overwrite: string[];
  readonly arg: string[];
  readonly set: string[];
  readonly cluster: string | undefined;
}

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

export function jobArguments(yargs: Argv): Argv<JobArguments> {
  return yargs
    .positional('spider', SPIDER_POSITIONAL)
    .option('output', {
      ...REPEATABLE,
      alias: 'o',
      describe:
        'Append items to a .jsonl, .json, .csv, .xml or .parquet file (add .gz to compress); - or -:csv is standard output',
    })
    .option('overwrite', { ...REPEATABLE, alias: 'O', describe: 'Replace a file with the items' })
    .option('arg', { ...REPEATABLE, alias: 'a', describe: "key=value, for the spider's this.args" })
    .option('set', SET_OPTION)
    .option('cluster', {
      ...ONE_VALUE,
      describe: 'Hand the work to weir worker processes, through the Redis at this URL',
    });
}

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

/** `conclude` comes after the summary and the exit status, and may add to both. */
export async function runJob(
  kind: RunKind,
  argv: JobArguments,
  perform: (job: Job) => Promise<Result>,
  conclude?: (reporter: Reporter) => void,
): Promise<void> {
  const [{ Project }, { overriddenNames }, { planOutputs }, { reporterFor }] = await Promise.all([
    import('../crawler/executor/project.js'),
    import('../crawler/spider/settings.js'),
    import('../crawler/feeds/outputs.js'),
    import('./reporter.js'),
  ]);
  tuneForPages();
  const project = Project.around(process.cwd());
  const args = pairsOf('-a', argv.arg);
  const overrides = pairsOf('-s', argv.set);
  const loaded = await project.loadSpider(argv.spider);
  const settings = await project.settingsFor(loaded.spider, overrides);
  const importsDigest = await (await import('../crawler/executor/manifest.js')).digestImports(loaded.file);
  const connect =
    argv.cluster === undefined
      ? undefined
      : await (await import('../crawler/cluster/coordinator/coordinator.js')).connectorFor(argv.cluster, loaded);
  const outputs = await planOutputs({ append: argv.output, replace: argv.overwrite }, settings);
  const hasOutputs = argv.output.length + argv.overwrite.length > 0;
  const storeSettings = argv.set.filter((setting) => /^(?:dataDir|pageStore)=/.test(setting));
  const reporter = reporterFor(settings, { spider: argv.spider, hasOutputs, storeSettings });
  const overridden = overriddenNames(overrides, process.env);
  try {
    const signal = stopOnSignals(reporter, kind);
    const job = {
      loaded,
      importsDigest,
      args,
      settings,
      overridden,
      outputs,
      signal,
      signals: reporter.signals,
      connect,
    };
    const result = await perform({ ...job, onFatal: (error) => reporter.abort(error) });
    reporter.end(result);
    process.exitCode = result.stoppedBy === 'interrupted' ? INTERRUPTED_STATUS : result.hasFailed ? 1 : 0;
    conclude?.(reporter);
  } catch (error) {
    if (error instanceof ProcessIdClash) throw error;
    reporter.abort(error);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}
