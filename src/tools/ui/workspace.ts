/** The project and its store, as a reader sees them. The store is open only while a question is being answered. */
import { findRun } from '../../crawler/replay/runs.js';
import { withOverridesOfCrawl } from '../../crawler/spider/settings.js';
import { storeExists } from '../../crawler/storage/format.js';
import type { PageStore } from '../../crawler/storage/settings.js';
import { Store } from '../../crawler/storage/store.js';
import type { RunRecord } from '../../crawler/storage/tables.js';
import { WeirError } from '../../util/errors.js';
import { addSecretValue, isSecretArgument } from '../../util/masking.js';
import { loadContext, type StoreContext } from '../cache/open-store.js';
import { PageReader } from '../inspect/requests.js';
import { SpiderContext } from '../repair/context.js';
import type { InspectedProject } from './reader-messages.js';

export class Workspace {
  readonly root: string;
  private readonly contexts: Map<string, Promise<StoreContext>> = new Map();

  constructor(private readonly project: InspectedProject) {
    this.root = project.root;
    for (const [name, value] of Object.entries(project.args)) if (isSecretArgument(name, value)) addSecretValue(value);
  }

  get hasStore(): boolean {
    return storeExists(this.project.dataDir);
  }

  async withStore<Result>(
    use: (store: Store) => Result | Promise<Result>,
    pageStore: PageStore | null = null,
  ): Promise<Result> {
    const { dataDir } = this.project;
    if (!this.hasStore) throw new WeirError(`There is no store in ${dataDir}. Run weir crawl first.`);
    const store = new Store(dataDir, pageStore, 'inspect');
    try {
      return await use(store);
    } finally {
      await store.close();
    }
  }

  /** For what the job state alone can tell, which takes none of the user's code. */
  withRun<Result>(id: number, use: (store: Store, run: RunRecord) => Result | Promise<Result>): Promise<Result> {
    return this.withStore((store) => use(store, findRun(store, id)));
  }

  /** The spider's settings say where its pages are, and how they are decoded. */
  async withPages<Result>(id: number, use: (reader: PageReader) => Promise<Result>): Promise<Result> {
    const { spider, hasPagesOutside } = await this.withRun(id, (_, run) => run);
    const { settings, overridden, unloadable } = await this.loadSettings(spider);
    const read = (store: Store): Promise<Result> => {
      const run = findRun(store, id);
      return use(new PageReader(store, run, withOverridesOfCrawl(settings, overridden, run), unloadable));
    };
    return this.withStore(read, hasPagesOutside === true ? settings.pageStore : null);
  }

  withSpider<Result>(id: number, use: (context: SpiderContext, run: RunRecord) => Promise<Result>): Promise<Result> {
    const { overrides, args } = this.project;
    return this.withPages(id, ({ store, run }) =>
      SpiderContext.use(this.locate(run.spider), { overrides, args, store }, (context) => use(context, run)),
    );
  }

  private locate(name: string): string {
    const { spider } = this.project;
    return spider?.name === name ? spider.nameOrFile : name;
  }

  private loadSettings(name: string): Promise<StoreContext> {
    const context = this.contexts.get(name) ?? loadContext(this.locate(name), this.project.overrides);
    this.contexts.set(name, context);
    return context;
  }
}
