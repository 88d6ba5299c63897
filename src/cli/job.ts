/** The wiring and summary that `crawl` and `reparse` share. */
import type { Job, Result } from '../crawler/engine/job.js';
import { digestImports } from '../crawler/executor/manifest.js';
import { Project } from '../crawler/executor/project.js';
import { planOutputs } from '../crawler/feeds/outputs.js';
import { overriddenNames } from '../crawler/spider/settings.js';
import { ProcessIdClash } from '../crawler/storage/errors.js';
import { UsageError } from '../util/errors.js';
import { INTERRUPTED_STATUS, STOP_SIGNALS } from '../util/stop-signals.js';
import type { Arguments } from './arguments.js';
import { pairsOf } from './options.js';
import { tuneForPages } from './process.js';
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

/** `conclude` comes after the summary and the exit status, and may add to both. */
export async function runJob(
  kind: RunKind,
  argv: Arguments<'crawl' | 'reparse'>,
  perform: (job: Job) => Promise<Result>,
  conclude?: (reporter: Reporter) => void,
): Promise<void> {
  tuneForPages();
  const project = Project.around(process.cwd());
  const args = pairsOf('-a', argv.arg);
  const overrides = pairsOf('-s', argv.set);
  const loaded = await project.loadSpider(argv.spider);
  const settings = await project.settingsFor(loaded.spider, overrides);
  const importsDigest = await digestImports(loaded.file);
  const connect =
    argv.cluster === undefined
      ? undefined
      : await (await import('../crawler/cluster/coordinator/coordinator.js')).connectorFor(argv.cluster, loaded);
  const outputs = await planOutputs({ append: argv.output, replace: argv.overwrite }, settings);
  const hasOutputs = argv.output.length + argv.overwrite.length > 0;
  const storeSettings = argv.set.filter((setting) => /^(?:dataDir|pageStore)=/.test(setting));
  const reporter = new Reporter(settings, { spider: argv.spider, hasOutputs, storeSettings });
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

export async function runCrawl(argv: Arguments<'crawl'>): Promise<void> {
  const { crawl } = await import('../crawler/engine/crawl.js');
  const onFinished = (forget: () => void): unknown => process.once('exit', forget);
  await runJob('crawl', argv, (job) => crawl({ ...job, fresh: argv.fresh, onFinished }));
}
