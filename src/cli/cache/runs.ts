/** What the `weir cache` commands share. */
import { pagesElsewhere } from '../../crawler/storage/errors.js';
import type { Store } from '../../crawler/storage/store.js';
import type { RunRecord } from '../../crawler/storage/tables.js';
import { selectRuns } from '../../tools/cache/lookup.js';
import { type StoreContext, loadContext, withStore } from '../../tools/cache/open-store.js';
import { pairsOf, type RunArguments } from '../options.js';
import { say } from '../terminal.js';

export async function withRuns<Result>(
  argv: RunArguments,
  among: 'all' | 'latest',
  use: (store: Store, runs: RunRecord[], context: StoreContext) => Promise<Result>,
): Promise<Result> {
  const context = await loadContext(argv.spider, pairsOf('-s', argv.set));
  return withStore(context, (store) => use(store, selectRuns(store, context.spider, argv.run, among), context));
}

/** A run whose pages are elsewhere is named, and makes the command fail, but doesn't stop it. */
export function reachable(store: Store, runs: readonly RunRecord[]): RunRecord[] {
  for (const run of runs.filter((each) => !store.reachesPagesOf(each))) {
    say(pagesElsewhere(run).message);
    process.exitCode = 1;
  }
  return runs.filter((run) => store.reachesPagesOf(run));
}
