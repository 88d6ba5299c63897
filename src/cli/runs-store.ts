/** How `runs` and `diff` find the store. */
import type { Argv } from 'yargs';
import { WeirError } from '../model/errors.js';
import type { Store } from '../store/store.js';
import { pairsOf } from './job.js';

export interface StoreArguments {
  readonly spider?: string;
  readonly set: string[];
}

export function storeArguments(yargs: Argv): Argv<Pick<StoreArguments, 'set'>> {
  return yargs.option('set', {
    type: 'string',
    array: true,
    nargs: 1,
    default: [],
    defaultDescription: 'none',
    alias: 's',
    describe: 'setting=value, such as dataDir=FOLDER',
  });
}

/** `use` gets the name of the spider that was asked for, by name or by file. */
export async function withStore(
  { spider, set }: StoreArguments,
  use: (store: Store, name: string | undefined) => void | Promise<void>,
): Promise<void> {
  const [{ PageSource }, { storeExists }, { Store }] = await Promise.all([
    import('./source/page-source.js'),
    import('../store/format.js'),
    import('../store/store.js'),
  ]);
  const overrides = pairsOf('-s', set);
  // A spider that was run from a file, or has since been broken or deleted, still has its runs.
  let unloadable: unknown;
  const { settings, loaded } = await PageSource.open({ spider, overrides }).catch((error: unknown) => {
    unloadable = error;
    return PageSource.open({ overrides });
  });
  if (!storeExists(settings.dataDir))
    throw unloadable ?? new WeirError(`There is no store in ${settings.dataDir}. Run weir crawl first.`);
  const store = new Store(settings.dataDir, settings.pageStore);
  try {
    if (unloadable !== undefined && !store.runs().some((run) => run.spider === spider)) throw unloadable;
    await use(store, loaded?.spider.name ?? spider);
  } finally {
    await store.close();
  }
}
