/** Finds the store and the runs that a `weir cache` command is about. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError, WeirError } from '../../model/errors.js';
import type { Settings } from '../../spider/settings.js';
import { storeExists } from '../../store/format.js';
import { Store } from '../../store/store.js';
import { keepsPages, runsWithPagesOf } from '../../store/stored-pages.js';
import type { RunRecord } from '../../store/tables.js';
import { pairsOf } from '../job.js';
import { PageSource } from '../source/page-source.js';
import type { RunArguments, StoreArguments } from './arguments.js';

export interface Context {
  readonly settings: Settings;
  /** The name that `--spider` stands for. */
  readonly spider: string | undefined;
}

/** A spider's runs outlast its file, so a name that the project doesn't know is taken as it is. */
export async function contextOf({ spider, set }: StoreArguments): Promise<Context> {
  const overrides = pairsOf('-s', set);
  const { settings, loaded } = await PageSource.open({ spider, overrides }).catch((error: unknown) => {
    if (/\.[cm]?[jt]s$/.test(spider ?? '')) throw error;
    return PageSource.open({ overrides });
  });
  return { settings, spider: loaded?.spider.name ?? spider };
}

export function checkStoreExists({ dataDir }: Settings): void {
  if (!storeExists(dataDir)) throw new WeirError(`There is no store in ${dataDir}. Run weir crawl first.`);
}

export async function withStore<Result>(
  { settings }: Context,
  use: (store: Store) => Promise<Result>,
): Promise<Result> {
  checkStoreExists(settings);
  const store = new Store(settings.dataDir, settings.pageStore);
  return use(store).finally(() => store.close());
}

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
  use: (store: Store, runs: RunRecord[], settings: Settings) => Promise<Result>,
): Promise<Result> {
  const context = await contextOf(argv);
  return withStore(context, async (store) => use(store, chooseRuns(store, context, argv.run, among), context.settings));
}

export function diskBytesOf(folder: string): number {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  const stats = names.flatMap((name) => statSync(join(folder, name), { throwIfNoEntry: false }) ?? []);
  return stats.reduce((sum, stat) => sum + (stat.isFile() ? stat.size : 0), 0);
}

export function size(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return power === 0 ? `${Math.round(bytes)} B` : `${(bytes / 1000 ** power).toFixed(1)} ${'kMGT'[power - 1]}B`;
}
