/** The pages of one stored run, each with the page that led to it. */
import { pageOf } from '../../../crawler/executor/inline-executor.js';
import { onlyLooked } from '../../../crawler/model/dedupe-key.js';
import { readRunStats } from '../../../crawler/pipeline/baseline.js';
import { listPageSources } from '../../../crawler/replay/runs.js';
import type { Settings } from '../../../crawler/spider/settings.js';
import type { RunHistory } from '../../../crawler/storage/history.js';
import { firstStored } from '../../../crawler/storage/page-cache.js';
import type { Store } from '../../../crawler/storage/store.js';
import type { DoneRequest, RunRecord } from '../../../crawler/storage/tables.js';
import type { Page } from '../../../document/page/page.js';

/** A page that a callback got. */
export interface RunPage {
  /** Its place in the run's commits. */
  readonly position: number;
  readonly url: string;
  /** The URL that the spider asked for, before any redirect. */
  readonly askedUrl: string;
  readonly fingerprint: string;
  readonly callback: string;
  /** The page whose callback asked for it. A start request has none. */
  readonly parent: RunPage | undefined;
  readonly children: RunPage[];
}

/** Of a crawl and its finished reparses, the last that read the most pages. Its requests name today's callbacks. */
export function findFullestRun(store: Store, crawl: RunRecord): RunRecord {
  const reparses = store.runs().filter(({ replays, finishedAt }) => replays === crawl.id && finishedAt !== null);
  // A reparse of every page is partial, and gives all of them to one callback.
  const runs = [...reparses.filter(({ verdict }) => verdict !== 'partial' || crawl.imported === true), crawl];
  const countPages = (run: RunRecord): number => (run.imported === true ? 0 : readRunStats(store, run).pages);
  return runs.reduce((fullest, run) => (countPages(run) > countPages(fullest) ? run : fullest));
}

export class RunPages {
  /** In the order of commits, so each comes after its parent. */
  readonly pages: RunPage[] = [];
  readonly history: RunHistory;
  private readonly sources: readonly number[];

  constructor(
    private readonly store: Store,
    readonly run: RunRecord,
    private readonly settings: Settings,
  ) {
    store.checkPagesOf(run);
    this.history = store.historyOf(run).snapshot();
    this.sources = listPageSources(store, run);
    const pageAt = new Map<number, RunPage>();
    const redirectAt = new Map<number, Pick<RunPage, 'askedUrl' | 'parent'>>();
    for (const request of this.history.requests()) {
      const { position, url, fingerprint, callback, parent = -1 } = request;
      const asked = redirectAt.get(parent) ?? { askedUrl: url, parent: pageAt.get(parent) };
      if (request.redirects === true || request.askedAgain === true) redirectAt.set(position, asked);
      else if (gavePage(request)) {
        const page = {
          position,
          url,
          fingerprint,
          callback,
          askedUrl: asked.askedUrl,
          parent: asked.parent,
          children: [],
        };
        asked.parent?.children.push(page);
        pageAt.set(position, page);
        this.pages.push(page);
      }
    }
  }

  /** Gives nothing if the cache doesn't have the page. */
  async read({ fingerprint }: Pick<RunPage, 'fingerprint'>): Promise<Page | undefined> {
    const response = await firstStored(this.store.cache, this.sources, fingerprint);
    return response && pageOf(response, this.settings);
  }

  /** The items that the run got from a page, each as JSON. */
  itemsOf({ position }: RunPage): string[] {
    return this.history.itemsAt(position)?.split('\n') ?? [];
  }
}

export function gavePage(request: DoneRequest): boolean {
  return (
    request.failure === undefined && request.hadNoResponse !== true && request.callback !== '' && !onlyLooked(request)
  );
}
