import { coordinatorsOnly, isForWorkers } from '../crawler/cluster/settings.js';
import { work } from '../crawler/cluster/worker/work.js';
import { Project } from '../crawler/executor/project.js';
import { overriddenNames } from '../crawler/spider/settings.js';
import { UsageError } from '../util/errors.js';
import { INTERRUPTED_STATUS } from '../util/stop-signals.js';
import type { Arguments } from './arguments.js';
import { stopOnSignals } from './job.js';
import { pairsOf } from './options.js';
import { Reporter } from './reporter.js';

export async function runWorker(argv: Arguments<'worker'>): Promise<void> {
  const project = Project.around(process.cwd());
  const overrides = pairsOf('-s', argv.set);
  const loaded = await project.loadSpider(argv.spider);
  const settings = await project.settingsFor(loaded.spider, overrides);
  const misplaced = Object.keys(overrides).filter((name) => !isForWorkers(name));
  if (misplaced.length > 0) throw new UsageError(coordinatorsOnly(misplaced));
  const reporter = new Reporter(settings, { spider: argv.spider, hasOutputs: false });
  const overridden = overriddenNames(overrides, process.env);
  // Variables are often set alike on every machine, so they are no error.
  const ignored = overridden.filter((name) => !isForWorkers(name));
  if (ignored.length > 0) reporter.note(coordinatorsOnly(ignored));
  try {
    const signal = stopOnSignals(reporter, 'worker');
    await work({ url: argv.cluster, loaded, settings, overridden, signal, onNote: (line) => reporter.note(line) });
    process.exitCode = INTERRUPTED_STATUS;
  } catch (error) {
    reporter.abort(error);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}
