/** The pages of one stored run, each with the page that led to it. */
import { pageOf } from '../../../crawler/executor/inline-executor.js';
import { onlyLooked } from '../../../crawler/model/dedupe-key.js';
import type { StoredResponse } from '../../../crawler/model/response.js';
import { readRunStats } from '../../../crawler/pipeline/baseline.js';
import { listPageSources } from '../../../crawler/replay/runs.js';
import type { Settings } from '../../../crawler/spider/settings.js';
import type { RunHistory } from '../../../crawler/storage/history.js';
import { firstStored } from '../../../crawler/storage/page-cache.js';
import type { Store } from '../../../crawler/storage/store.js';
import type { DoneRequest, RunRecord } from '../../../crawler/storage/tables.js';
import type { Page } from '../../../document/page/page.js';
import type { FailureKind } from '../../../document/request/request.js';

/** A crawl gives these to no error callback, and only a reparse has `missing`. */
const UNHANDLED: ReadonlySet<FailureKind> = new Set(['crash', 'skipped', 'missing']);

/** What a request came to, after any redirects: a page, or a failure for an error callback. */
export interface RunPage extends Pick<DoneRequest, 'url' | 'fingerprint' | 'callback' | 'failure' | 'thrown'> {
  /** Its place in the run's commits. */
  readonly position: number;
  /** The URL that the spider asked for, and the requests that redirected from there. */
  readonly askedUrl: string;
  readonly redirects: readonly DoneRequest[];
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

/** Whether a request's response is one that selectors are written for. */
export function isPage(request: DoneRequest): boolean {
  const { redirects, askedAgain, hadNoResponse, failure } = request;
  return !redirects && !askedAgain && !hadNoResponse && failure === undefined && !onlyLooked(request);
}

function listOutcomes(history: RunHistory): RunPage[] {
  const pageAt = new Map<number, RunPage>();
  const passedAt = new Map<number, Pick<RunPage, 'redirects' | 'parent'>>();
  for (const request of history.requests()) {
    const { position, url, fingerprint, callback, failure, thrown, parent: at = -1 } = request;
    const { redirects, parent } = passedAt.get(at) ?? { redirects: [], parent: pageAt.get(at) };
    if (isPage(request) || (failure !== undefined && !UNHANDLED.has(failure.kind))) {
      const askedUrl = redirects.at(0)?.url ?? url;
      const page = { position, url, fingerprint, callback, failure, thrown, askedUrl, redirects, parent, children: [] };
      parent?.children.push(page);
      pageAt.set(position, page);
    } else {
      const hasMoved = request.redirects === true && request.askedAgain !== true;
      passedAt.set(position, { redirects: hasMoved ? [...redirects, request] : redirects, parent });
    }
  }
  return [...pageAt.values()];
}

export class RunPages {
  readonly history: RunHistory;
  /** The runs that hold the pages. */
  readonly sources: readonly number[];
  private listed: readonly RunPage[] | undefined;

  constructor(
    readonly store: Store,
    readonly run: RunRecord,
    readonly settings: Settings,
  ) {
    store.checkPagesOf(run);
    this.history = store.historyOf(run).snapshot();
    this.sources = listPageSources(store, run);
  }

  /** In the order of commits, so each comes after its parent. */
  get outcomes(): readonly RunPage[] {
    return (this.listed ??= listOutcomes(this.history));
  }

  /** Those that a callback got. An imported page has none. */
  get pages(): RunPage[] {
    return this.outcomes.filter(({ failure, callback }) => failure === undefined && callback !== '');
  }

  readResponse({ fingerprint }: Pick<RunPage, 'fingerprint'>): Promise<StoredResponse | undefined> {
    return firstStored(this.store.cache, this.sources, fingerprint);
  }

  /** Gives nothing if the cache doesn't have the page. */
  async read(page: Pick<RunPage, 'fingerprint'>): Promise<Page | undefined> {
    const response = await this.readResponse(page);
    return response && pageOf(response, this.settings);
  }

  /** The items that the run got from a page, each as JSON. */
  itemsOf({ position }: RunPage): string[] {
    return this.history.itemsAt(position)?.split('\n') ?? [];
  }
}
