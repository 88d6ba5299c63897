/** Finds the store, for the commands that read it and run no spider. */
import { type LoadedSpider, Project } from '../../crawler/executor/project.js';
import { overriddenNames, type Settings, withOverridesOfCrawl } from '../../crawler/spider/settings.js';
import { storeExists } from '../../crawler/storage/format.js';
import { Store } from '../../crawler/storage/store.js';
import type { RunRecord } from '../../crawler/storage/tables.js';
import { WeirError } from '../../util/errors.js';

export interface StoreContext {
  readonly settings: Settings;
  /** The settings that `-s` or a variable gave. */
  readonly overridden: readonly string[];
  /** The name that the spider's name or file stands for. */
  readonly spider: string | undefined;
  readonly loaded?: LoadedSpider;
  /** Why the spider could not be loaded, so that its own settings are left out. */
  readonly unloadable?: unknown;
}

/** A spider's runs outlast its file, so a name that the project doesn't know is taken as it is. */
export async function loadContext(
  spider: string | undefined,
  overrides: Readonly<Record<string, string>>,
): Promise<StoreContext> {
  const project = Project.around(process.cwd());
  const overridden = overriddenNames(overrides, process.env);
  try {
    const loaded = spider === undefined ? undefined : await project.loadSpider(spider);
    const settings = await project.settingsFor(loaded?.spider, overrides);
    return { settings, overridden, spider: loaded?.spider.name, loaded };
  } catch (unloadable) {
    if (spider === undefined || /\.[cm]?[jt]s$/.test(spider)) throw unloadable;
    return { settings: await project.settingsFor(undefined, overrides), overridden, spider, unloadable };
  }
}

export function checkStoreExists({ settings: { dataDir }, unloadable }: StoreContext): void {
  if (!storeExists(dataDir))
    throw unloadable ?? new WeirError(`There is no store in ${dataDir}. Run weir crawl first.`);
}

export async function withStore<Result>(
  context: StoreContext,
  use: (store: Store) => Result | Promise<Result>,
): Promise<Result> {
  const { settings, spider, unloadable } = context;
  checkStoreExists(context);
  const store = new Store(settings.dataDir, settings.pageStore);
  try {
    if (unloadable !== undefined && !store.runs().some((run) => run.spider === spider)) throw unloadable;
    return await use(store);
  } finally {
    await store.close();
  }
}

/** The settings are those that a reparse of it would have. The caller closes the store. */
export async function openLatestCrawl(
  nameOrFile: string,
  overrides: Readonly<Record<string, string>>,
): Promise<{ store: Store; crawl: RunRecord; settings: Settings }> {
  const project = Project.around(process.cwd());
  const { spider } = await project.loadSpider(nameOrFile);
  const own = await project.settingsFor(spider, overrides);
  const { store, crawl } = await Store.atLatestCrawl(own.dataDir, spider.name, own.pageStore);
  return { store, crawl, settings: withOverridesOfCrawl(own, overriddenNames(overrides, process.env), crawl) };
}
