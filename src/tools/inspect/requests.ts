/** A run's requests, and the stored pages that they gave. */
import { pageOf } from '../../crawler/executor/inline-executor.js';
import type { StoredResponse } from '../../crawler/model/response.js';
import { listPageSources } from '../../crawler/replay/runs.js';
import type { Settings } from '../../crawler/spider/settings.js';
import type { RunHistory } from '../../crawler/storage/history.js';
import { firstStored } from '../../crawler/storage/page-cache.js';
import type { Store } from '../../crawler/storage/store.js';
import type { DoneRequest, RunRecord } from '../../crawler/storage/tables.js';
import type { Page } from '../../document/page/page.js';
import { WeirError } from '../../util/errors.js';
import { maskSecrets } from '../../util/masking.js';
import { gavePage } from '../repair/recording/run-pages.js';
import { shorten } from './cells.js';
import { compileSearch, listRows, type RowRange } from './listing.js';
import type { CallbackCount, Listing, PageLink, RequestRow } from './views.js';
import { Slices, type ReadWatcher } from './watch.js';

const LONGEST_PROBLEM = 2000;

export interface RequestFilter extends RowRange {
  /** A part of the URL. */
  readonly search?: string;
  readonly callback?: string;
  readonly onlyProblems?: boolean;
}

/** Whether a request's response is one that selectors are written for. An imported one has no callback. */
export function isPage(request: DoneRequest): boolean {
  if (request.redirects === true || request.askedAgain === true) return false;
  return request.callback === '' ? request.failure === undefined : gavePage(request);
}

export function describeRequest(history: RunHistory, position: number, request: DoneRequest): RequestRow {
  const problem = request.thrown ?? request.failure;
  return {
    url: maskSecrets(request.url),
    callback: request.callback,
    items: history.itemsAt(position)?.split('\n').length ?? 0,
    outcome: problem !== undefined ? 'failure' : isPage(request) ? 'page' : 'redirect',
    problem: problem === undefined ? null : shorten(problem.message, LONGEST_PROBLEM),
  };
}

export function listRequests(
  store: Store,
  run: RunRecord,
  filter: RequestFilter,
  watch: ReadWatcher<Listing<RequestRow>>,
): Promise<Listing<RequestRow>> {
  const { search, callback, onlyProblems = false } = filter;
  const history = store.historyOf(run).snapshot();
  const { length } = history;
  const pattern = search === undefined ? undefined : compileSearch(search);
  const isFiltered = search !== undefined || callback !== undefined || onlyProblems;
  const passes = (request: DoneRequest | undefined): boolean =>
    request !== undefined &&
    (callback ?? request.callback) === request.callback &&
    (!onlyProblems || (request.thrown ?? request.failure) !== undefined) &&
    // The user may have pasted a URL as it is shown.
    (pattern === undefined || pattern.test(search?.includes('***') === true ? maskSecrets(request.url) : request.url));
  const source = {
    length,
    total: isFiltered ? undefined : length,
    find: (position: number) => (position < length && (!isFiltered || passes(history.requestAt(position))) ? [0] : []),
    build: (position: number) => describeRequest(history, position, findRequest(history, position)),
  };
  return listRows(source, filter, watch);
}

/** The callback with the most pages comes first. */
export async function countCallbacks(
  store: Store,
  run: RunRecord,
  watch: ReadWatcher<CallbackCount[]>,
): Promise<CallbackCount[]> {
  const counts = new Map<string, { name: string; pages: number; first: number }>();
  const soFar = (): CallbackCount[] => [...counts.values()].sort((a, b) => b.pages - a.pages);
  const slices = new Slices(watch);
  for (const request of store.historyOf(run).snapshot().requests()) {
    if (slices.isOver) await slices.pause(soFar());
    if (!isPage(request)) continue;
    const count = counts.get(request.callback) ?? { name: request.callback, pages: 0, first: request.position };
    counts.set(count.name, count);
    count.pages++;
  }
  return soFar();
}

function findRequest(history: RunHistory, position: number): DoneRequest {
  const request = history.requestAt(position);
  if (request === undefined) throw new WeirError(`The run has no page at position ${position}.`);
  return request;
}

/** Reads a run's pages by their positions, decoded as its spider had them. */
export class PageReader {
  readonly history: RunHistory;
  readonly sources: readonly number[];

  constructor(
    readonly store: Store,
    readonly run: RunRecord,
    readonly settings: Settings,
    /** Why the settings lack the spider's own. */
    readonly unloadable?: unknown,
  ) {
    store.checkPagesOf(run);
    this.history = store.historyOf(run).snapshot();
    this.sources = listPageSources(store, run);
  }

  requestAt(position: number): DoneRequest {
    return findRequest(this.history, position);
  }

  linkTo(position: number): PageLink {
    return { position, url: maskSecrets(this.requestAt(position).url) };
  }

  readResponse({ fingerprint }: DoneRequest): Promise<StoredResponse | undefined> {
    return firstStored(this.store.cache, this.sources, fingerprint);
  }

  async pageAt(position: number): Promise<Page> {
    const response = await this.readResponse(this.requestAt(position));
    if (response === undefined) throw new WeirError('The cache has no response for this request.');
    return pageOf(response, this.settings);
  }
}
