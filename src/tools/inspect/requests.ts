/** A run's requests, and the stored pages that they gave. */
import type { Settings } from '../../crawler/spider/settings.js';
import type { RunHistory } from '../../crawler/storage/history.js';
import type { Store } from '../../crawler/storage/store.js';
import type { DoneRequest, RunRecord } from '../../crawler/storage/tables.js';
import type { Page } from '../../document/page/page.js';
import { WeirError } from '../../util/errors.js';
import { maskSecrets } from '../../util/masking.js';
import { isPage, RunPages } from '../repair/recording/run-pages.js';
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
export class PageReader extends RunPages {
  constructor(
    store: Store,
    run: RunRecord,
    settings: Settings,
    /** Why the settings lack the spider's own. */
    readonly unloadable?: unknown,
  ) {
    super(store, run, settings);
  }

  requestAt(position: number): DoneRequest {
    return findRequest(this.history, position);
  }

  linkTo(position: number): PageLink {
    return { position, url: maskSecrets(this.requestAt(position).url) };
  }

  async pageAt(position: number): Promise<Page> {
    const page = await this.read(this.requestAt(position));
    if (page === undefined) throw new WeirError('The cache has no response for this request.');
    return page;
  }
}
