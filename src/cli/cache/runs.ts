/** Finds the runs that a `weir cache` command is about. */
import { pagesElsewhere } from '../../crawler/storage/errors.js';
import type { Store } from '../../crawler/storage/store.js';
import { keepsPages, runsWithPagesOf } from '../../crawler/storage/stored-pages.js';
import type { RunRecord } from '../../crawler/storage/tables.js';
import { UsageError, WeirError } from '../../util/errors.js';
import { type Context, contextOf, withStore } from '../open-store.js';
import { say } from '../terminal.js';
import type { RunArguments } from './arguments.js';

/** The runs with pages that `--run` and `--spider` leave, the oldest first. `latest` is each spider's last crawl. */
function chooseRuns(store: Store, { spider }: Context, ids: readonly number[], among: 'all' | 'latest'): RunRecord[] {
  const all = store.runs();
  const own = all.filter((run) => (spider ?? run.spider) === run.spider);
  if (spider !== undefined && own.length === 0) {
    const known = [...new Set(all.map((run) => run.spider))].join(', ');
    throw new WeirError(`There is no run of "${spider}" in ${store.folder}. It has runs of: ${known || 'no spider'}.`);
  }
  if (ids.length === 0 && among === 'all') return own.filter(keepsPages).reverse();
  const crawls = own.filter(({ kind }) => kind === 'crawl');
  const latest = crawls.filter((crawl) => crawls.find((other) => other.spider === crawl.spider) === crawl);
  const named = ids.map((id) => {
    const run = own.find((each) => each.id === id);
    if (run === undefined)
      throw new UsageError(`There is no run ${id}${spider ? ` of "${spider}"` : ''}. weir runs lists them.`);
    return own.find((each) => each.id === run.replays) ?? run;
  });
  return [...new Set(ids.length > 0 ? named : latest.reverse())].flatMap((crawl) => runsWithPagesOf(store, crawl));
}

export async function withRuns<Result>(
  argv: RunArguments,
  among: 'all' | 'latest',
  use: (store: Store, runs: RunRecord[], context: Context) => Promise<Result>,
): Promise<Result> {
  const context = await contextOf(argv);
  return withStore(context, (store) => use(store, chooseRuns(store, context, argv.run, among), context));
}

/** A run whose pages are elsewhere is named, and makes the command fail, but doesn't stop it. */
export function reachable(store: Store, runs: readonly RunRecord[]): RunRecord[] {
  for (const run of runs.filter((each) => !store.reachesPagesOf(each))) {
    say(pagesElsewhere(run).message);
    process.exitCode = 1;
  }
  return runs.filter((run) => store.reachesPagesOf(run));
}
