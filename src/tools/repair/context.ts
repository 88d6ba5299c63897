/** A spider together with its stored runs. */
import { Project, type LoadedSpider } from '../../crawler/executor/project.js';
import { overriddenNames, type Settings, withOverridesOfCrawl } from '../../crawler/spider/settings.js';
import { Store } from '../../crawler/storage/store.js';
import type { RunRecord } from '../../crawler/storage/tables.js';
import { withTrialSpider } from './recording/call.js';
import { RunPages } from './recording/run-pages.js';
import { runTrial, type TrialOptions, type TrialPage } from './recording/trial.js';
import { type SourceEdit, SpiderFiles } from './source/spider-files.js';

export interface ContextOptions {
  /** The values of `-s`. */
  readonly overrides?: Readonly<Record<string, string>>;
  /** The values of `-a`, which add to those that a run has stored. */
  readonly args?: Readonly<Record<string, string>>;
  /** A store that is open already. */
  readonly store?: Store;
}

export class SpiderContext {
  private constructor(
    /** The project's folder. */
    readonly root: string,
    readonly loaded: LoadedSpider,
    readonly source: SpiderFiles,
    readonly store: Store,
    readonly settings: Settings,
    readonly options: ContextOptions,
  ) {}

  /** Throws if the spider has no crawl. It closes the store afterwards, unless the caller gave it. */
  static async use<Result>(
    nameOrFile: string,
    options: ContextOptions,
    use: (context: SpiderContext) => Promise<Result>,
  ): Promise<Result> {
    const project = Project.around(process.cwd());
    const loaded = await project.loadSpider(nameOrFile);
    const settings = await project.settingsFor(loaded.spider, options.overrides ?? {});
    const source = await SpiderFiles.read(loaded);
    const store =
      options.store ?? (await Store.atLatestCrawl(settings.dataDir, loaded.spider.name, settings.pageStore)).store;
    try {
      return await use(new SpiderContext(project.root, loaded, source, store, settings, options));
    } finally {
      if (options.store === undefined) await store.close();
    }
  }

  /** The settings that a reparse of the run would have. */
  settingsOf(run: RunRecord): Settings {
    return withOverridesOfCrawl(this.settings, overriddenNames(this.options.overrides ?? {}, process.env), run);
  }

  openRun(run: RunRecord): RunPages {
    return new RunPages(this.store, run, this.settingsOf(run));
  }

  /** Gives `use` a new, open copy of the spider, with a run's arguments. */
  async withSpider<Result>(
    { run }: RunPages,
    edits: readonly SourceEdit[],
    use: (loaded: LoadedSpider) => Promise<Result>,
  ): Promise<Result> {
    const loaded = await this.source.load(edits);
    return withTrialSpider(loaded, { ...this.options.args, ...run.args }, () => use(loaded));
  }

  /** Runs a new copy of the spider over a run's pages. */
  async runTrial(
    run: RunPages,
    options: TrialOptions & { readonly edits?: readonly SourceEdit[] },
    onPage: (page: TrialPage) => void,
  ): Promise<void> {
    await this.withSpider(run, options.edits ?? [], async (loaded) => {
      for await (const page of runTrial(loaded, run, options)) onPage(page);
    });
  }
}
