import type { ItemChange } from '../crawler/replay/diff/changes.js';
import { diffRuns } from '../crawler/replay/diff/diff.js';
import { findLatestPair, findRun, listMissing } from '../crawler/replay/runs.js';
import { loadContext, withStore } from '../tools/cache/open-store.js';
import { UsageError } from '../util/errors.js';
import type { Arguments } from './arguments.js';
import { changeLines, diffLines } from './diff/lines.js';
import { checkReportFile, printDiffJson, writeReport } from './diff/output.js';
import { pairsOf, wholeNumberIn } from './options.js';
import { print, printJsonLine } from './terminal.js';

export async function runDiff(argv: Arguments<'diff'>): Promise<void> {
  const ids = [argv.before, argv.after].flatMap((id) => wholeNumberIn("A run's id", id) ?? []);
  if (ids.length === 1) throw new UsageError('Name two runs, or none for the latest run and its baseline.');
  if (argv.report !== undefined) checkReportFile(argv.report);
  const show = (change: ItemChange): void =>
    argv.json ? printJsonLine(change) : print(changeLines(change).join('\n'));
  const context = await loadContext(argv.spider, pairsOf('-s', argv.set));
  await withStore(context, async (store) => {
    const [before, after] =
      ids.length === 0 ? findLatestPair(store, context.spider) : ids.map((id) => findRun(store, id));
    const diffIgnore = after.spider === context.spider ? context.loaded?.spider.diffIgnore : undefined;
    const diff = await diffRuns(store, before, after, {
      key: argv.key,
      diffIgnore,
      onChange: argv.all ? show : undefined,
    });
    if (argv.report !== undefined) await writeReport(argv.report, diff, listMissing(store, after));
    if (!argv.json) print(diffLines(diff, true).join('\n'));
    else if (!argv.all) printDiffJson(diff, listMissing(store, after));
    if (argv['fail-on-change'] && diff.hasChanges) process.exitCode = 1;
  });
}
