import type { CommandModule } from 'yargs';
import type { ItemChange } from '../crawler/replay/diff/changes.js';
import {
  pairsOf,
  type DiffArguments,
  diffArguments,
  type StoreArguments,
  ONE_VALUE,
  SET_OPTION,
  wholeNumberIn,
} from './options.js';
import { print, printJsonLine } from './terminal.js';

interface Arguments extends DiffArguments, StoreArguments {
  readonly before: string;
  readonly after: string;
  readonly key: string | undefined;
  readonly all: boolean;
}

async function handler(argv: Arguments): Promise<void> {
  const ids = [argv.before, argv.after].map((written) => wholeNumberIn("A run's id", written));
  const [{ diffRuns }, { listMissing, findRun }, { changeLines, diffLines }, output, { loadContext, withStore }] =
    await Promise.all([
      import('../crawler/replay/diff/diff.js'),
      import('../crawler/replay/runs.js'),
      import('./diff/lines.js'),
      import('./diff/output.js'),
      import('../tools/cache/open-store.js'),
    ]);
  if (argv.report !== undefined) output.checkReportFile(argv.report);
  const show = (change: ItemChange): void =>
    argv.json ? printJsonLine(change) : print(changeLines(change).join('\n'));
  await withStore(await loadContext(argv.spider, pairsOf('-s', argv.set)), async (store) => {
    const [before, after] = ids.map((id) => findRun(store, id));
    const diff = await diffRuns(store, before, after, { key: argv.key, onChange: argv.all ? show : undefined });
    if (argv.report !== undefined) await output.writeReport(argv.report, diff, listMissing(store, after));
    if (!argv.json) print(diffLines(diff, true).join('\n'));
    else if (!argv.all) output.printDiffJson(diff, listMissing(store, after));
    if (argv['fail-on-change'] && diff.hasChanges) process.exitCode = 1;
  });
}

export const diffCommand: CommandModule<object, Arguments> = {
  command: 'diff <before> <after>',
  describe: "Compare two runs' items, and say whether their pages differed",
  builder: (yargs) =>
    diffArguments(yargs)
      .positional('before', { type: 'string', demandOption: true, describe: "A run's id (see weir runs)" })
      .positional('after', { type: 'string', demandOption: true, describe: "Another run's id" })
      .option('key', { ...ONE_VALUE, defaultDescription: "the spider's", describe: 'The field to match items by' })
      .option('all', { type: 'boolean', default: false, describe: 'Print every change; with --json, one a line' })
      .option('spider', { ...ONE_VALUE, describe: 'A spider whose own settings say where the store is' })
      .option('set', SET_OPTION)
      .example('$0 diff 1 2', ''),
  handler,
};
