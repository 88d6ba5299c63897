import type { CommandModule } from 'yargs';
import { count } from '../util/printable.js';
import { INTERRUPTED_STATUS } from '../util/stop-signals.js';
import { pairsOf, REPEATABLE, SET_OPTION, SPIDER_POSITIONAL, wholeNumberIn } from './options.js';
import { say } from './terminal.js';

interface Arguments {
  readonly spider: string;
  readonly run: string | undefined;
  readonly arg: string[];
  readonly set: string[];
}

async function handler(argv: Arguments): Promise<void> {
  const run = argv.run === undefined ? undefined : wholeNumberIn("A run's id", argv.run);
  const [{ accept }, { Project }, { stopOnSignals }, { shortPath }] = await Promise.all([
    import('../crawler/engine/accept.js'),
    import('../crawler/executor/project.js'),
    import('./job.js'),
    import('../crawler/feeds/replace.js'),
  ]);
  const project = Project.around(process.cwd());
  // A program's own spider has no file in the project, and its runs are known by its name.
  const loaded = await project.loadSpider(argv.spider).catch((error: unknown) => error as Error);
  if (loaded instanceof Error && /\.[cm]?[jt]s$/.test(argv.spider)) throw loaded;
  const spider = loaded instanceof Error ? undefined : loaded.spider;
  const settings = await project.settingsFor(spider, pairsOf('-s', argv.set));
  const signal = stopOnSignals({ note: say }, 'accept');
  const job = { name: spider?.name ?? argv.spider, loaded, run, args: pairsOf('-a', argv.arg), settings, signal };
  try {
    const { result, files, sinks } = await accept({ ...job, note: say });
    say(`Run ${result.run.id} is good, with ${count(result.summary.items, 'item')}, and is the baseline.`);
    for (const file of files) say(`  Wrote ${shortPath(file)}`);
    for (const sink of sinks) say(`  The sink "${sink}" has every item`);
  } catch (error) {
    if (error !== signal.reason) throw error;
    say('Interrupted. Run the same command to go on.');
    process.exitCode = INTERRUPTED_STATUS;
  }
}

export const acceptCommand: CommandModule<object, Arguments> = {
  command: 'accept <spider> [run]',
  describe: 'Take a failed run as good, and publish its items with no new crawl',
  builder: (yargs) =>
    yargs
      .positional('spider', SPIDER_POSITIONAL)
      .positional('run', { type: 'string', defaultDescription: 'the latest', describe: "The run's id (see weir runs)" })
      .option('arg', { ...REPEATABLE, alias: 'a', describe: 'key=value, for a secret that a sink needs' })
      .option('set', SET_OPTION)
      .example('$0 accept shop 7', ''),
  handler,
};
