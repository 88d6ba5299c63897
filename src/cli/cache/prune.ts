import { prune as pruneStore } from '../../crawler/storage/prune.js';
import { checkStoreExists, loadContext, withStore } from '../../tools/cache/open-store.js';
import { planPrune, type PruneChoice, type PruneRules, timeBefore } from '../../tools/cache/prune-choice.js';
import { diskBytesOf } from '../../tools/cache/stats.js';
import { UsageError } from '../../util/errors.js';
import { count } from '../../util/printable.js';
import type { Arguments } from '../arguments.js';
import { pairsOf } from '../options.js';
import { print, size } from '../terminal.js';

function printRuns(verb: string, { chosen, lostBaselines, sparedBaselines }: PruneChoice): void {
  for (const { id, kind, spider, startedAt } of chosen.toReversed())
    print(`${verb} run ${id}: ${kind} of ${spider}, ${new Date(startedAt).toISOString().slice(0, 10)}`);
  for (const { id, spider } of lostBaselines)
    print(
      `Run ${id} is the baseline of ${spider}. Without it, the next crawl is checked against an older run, or none.`,
    );
  for (const { id, spider } of sparedBaselines) print(`Run ${id} stays, since it is the baseline of ${spider}.`);
}

export async function prune(argv: Arguments<'cachePrune'>): Promise<void> {
  const { run: runs, 'older-than': age, keep } = argv;
  const isByRule = age !== undefined || keep !== undefined;
  if (isByRule === runs.length > 0)
    throw new UsageError('Say what to prune: either --run, or --older-than, --keep or both.');
  if (keep !== undefined && !(Number.isInteger(keep) && keep >= 0))
    throw new UsageError('--keep takes a whole number of crawls.');
  const context = await loadContext(argv.spider, pairsOf('-s', argv.set));
  const { settings, spider } = context;
  const rules: PruneRules = { runs, spider, keep, before: age === undefined ? undefined : timeBefore(age, Date.now()) };
  if (argv['dry-run']) {
    const choice = await withStore(context, (store) => planPrune(store, rules));
    printRuns('Would remove', choice);
    return print(`Would remove ${count(choice.chosen.length, 'run')}.`);
  }
  checkStoreExists(context);
  const before = diskBytesOf(settings.dataDir);
  let choice!: PruneChoice;
  const removed = await pruneStore(
    settings.dataDir,
    settings.pageStore,
    (_, store) => (choice = planPrune(store, rules)).chosen,
  );
  printRuns('Removed', choice);
  print(
    `Removed ${count(removed.length, 'run')}. The store took ${size(before)}, and takes ${size(diskBytesOf(settings.dataDir))}.`,
  );
}
