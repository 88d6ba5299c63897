import type { CommandModule } from 'yargs';
import type { Change } from '../reparse/diff/changes.js';
import { type DiffArguments, diffArguments, ONE_VALUE, wholeNumberIn } from './diff/options.js';
import { type StoreArguments, storeArguments, withStore } from './runs-store.js';
import { print } from './terminal.js';

interface Arguments extends DiffArguments, StoreArguments {
  readonly before: string;
  readonly after: string;
  readonly key: string | undefined;
  readonly all: boolean;
}

async function handler(argv: Arguments): Promise<void> {
  const ids = [argv.before, argv.after].map((written) => wholeNumberIn("A run's id", written));
  const [{ diffRuns }, { missingIn, runNumbered }, { changeLines, diffLines }, output] = await Promise.all([
    import('../reparse/diff/diff.js'),
    import('../reparse/runs.js'),
    import('./diff/lines.js'),
    import('./diff/output.js'),
  ]);
  if (argv.report !== undefined) output.checkReportFile(argv.report);
  const show = (change: Change): void => print(argv.json ? output.jsonOf(change) : changeLines(change).join('\n'));
  await withStore(argv, async (store) => {
    const [before, after] = ids.map((id) => runNumbered(store, id));
    const diff = await diffRuns(store, before, after, { key: argv.key, onChange: argv.all ? show : undefined });
    if (argv.report !== undefined) await output.writeReport(argv.report, diff, missingIn(store, after));
    if (!argv.json) print(diffLines(diff, true).join('\n'));
    else if (!argv.all) output.printJson(diff, missingIn(store, after));
    if (argv['fail-on-change'] && diff.hasChanges) process.exitCode = 1;
  });
}

export const diffCommand: CommandModule<object, Arguments> = {
  command: 'diff <before> <after>',
  describe: "Compare two runs' items, and say whether their pages differed",
  builder: (yargs) =>
    diffArguments(storeArguments(yargs))
      .positional('before', { type: 'string', demandOption: true, describe: "A run's id (see weir runs)" })
      .positional('after', { type: 'string', demandOption: true, describe: "Another run's id" })
      .option('key', { ...ONE_VALUE, defaultDescription: "the spider's", describe: 'The field to match items by' })
      .option('all', { type: 'boolean', default: false, describe: 'Print every change; with --json, one a line' })
      .option('spider', { ...ONE_VALUE, describe: 'A spider whose own settings say where the store is' })
      .example('$0 diff 1 2', ''),
  handler,
};
