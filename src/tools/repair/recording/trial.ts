/** Runs a spider's callbacks on a stored run's pages. It makes no run, and nothing reaches an output or a sink. */
import { errorCallbackOf } from '../../../crawler/executor/inline-executor.js';
import type { LoadedSpider } from '../../../crawler/executor/project.js';
import type { QueuedRequest } from '../../../crawler/model/queued-request.js';
import { Page } from '../../../document/page/page.js';
import { maskSecrets, stripUserInfo } from '../../../util/masking.js';
import { canonicalUrl } from '../../../util/urls.js';
import { groupBy } from '../../../util/group-by.js';
import { type CallResult, callSpider, listAllItems, readStartRequests } from './call.js';
import { PageRecording, QueryRecorder } from './recorder.js';
import { type RunPage, RunPages } from './run-pages.js';

const KEEPS_METHOD = [307, 308];
/** From the exact to the loose: a URL may have had another key in it, or the time. */
const SPELLINGS: readonly ((url: string) => string)[] = [
  (url) => url,
  (url) => canonicalUrl(maskSecrets(url)),
  (url) => stripUserInfo(url).replaceAll(/(?<==)\d{10,}\b/g, ''),
];

export interface TrialPage extends CallResult {
  readonly stored: RunPage;
  readonly page: Page;
  /** Each as JSON, with those that the schema refused. */
  readonly items: readonly string[];
  readonly requests: readonly QueuedRequest[];
}

export interface TrialOptions {
  readonly recorder?: QueryRecorder;
  /** Only these pages are given. Those that led to them run too, for their callback data. */
  readonly only?: Iterable<RunPage>;
  /** A callback that throws runs again with these. */
  readonly retry?: { readonly recorder: QueryRecorder; readonly standIn: PageRecording['standIn'] };
}

interface WalkOptions extends TrialOptions {
  readonly starts: readonly QueuedRequest[];
  /** For a page that the spider doesn't ask for. With no guess, the page is left out. */
  readonly guess: (stored: RunPage) => Pick<QueuedRequest, 'data' | 'depth'> | undefined;
}

/** Gives each stored page the first of `requests` that asks for it, and one for its own callback if there is any. */
function assignRequests(
  pages: readonly RunPage[],
  requests: readonly QueuedRequest[],
  to: Map<RunPage, QueuedRequest>,
): void {
  // One request has two pages where a gate made its redirects fork.
  let left = [...groupBy(pages, (page) => page.redirects.at(0) ?? page).values()];
  const unused = new Set(requests);
  for (const spell of SPELLINGS) {
    if (left.length === 0) return;
    const byUrl = groupBy(unused, ({ url }) => spell(url));
    left = left.filter((ends) => {
      const same = byUrl.get(spell(ends[0].askedUrl)) ?? [];
      const own = same.findIndex(({ callback }) => callback === ends[0].callback);
      const request = same.splice(Math.max(own, 0), 1).at(0);
      if (request !== undefined && unused.delete(request)) for (const page of ends) to.set(page, request);
      return request === undefined;
    });
  }
}

async function followRedirects(run: RunPages, stored: RunPage, asked: QueuedRequest): Promise<QueuedRequest> {
  let request = { ...asked, url: stored.url };
  for (const redirect of stored.redirects) {
    request.redirectedFrom = [...(request.redirectedFrom ?? []), redirect.url];
    if (request.method !== 'GET' && !KEEPS_METHOD.includes((await run.readResponse(redirect))?.status ?? 0))
      request = { ...request, method: 'GET', body: null };
  }
  return request;
}

export function withAncestors(pages: Iterable<RunPage>): Set<RunPage> {
  const all = new Set(pages);
  // The loop reaches what it adds.
  for (const { parent } of all) if (parent !== undefined) all.add(parent);
  return all;
}

/** Runs an open spider on a run's pages and failures, in their order, each with the request that it now makes for it. */
export async function* walkRun(
  loaded: LoadedSpider,
  run: RunPages,
  { starts, guess, recorder, only, retry }: WalkOptions,
): AsyncGenerator<[RunPage, CallResult]> {
  const needed = only && withAncestors(only);
  const requests = new Map<RunPage, QueuedRequest>();
  const roots = run.outcomes.filter(({ parent }) => parent === undefined);
  assignRequests(roots, starts, requests);
  for (const stored of run.outcomes.filter((each) => needed?.has(each) ?? true)) {
    const { url, callback, failure } = stored;
    const guessed = requests.has(stored) ? undefined : guess(stored);
    const plain = { url, method: 'GET', headers: {}, body: null, callback: callback || 'parse' };
    const asked = requests.get(stored) ?? (guessed && { ...plain, ...guessed });
    requests.delete(stored);
    if (asked === undefined) continue;
    const response = failure === undefined ? await run.readResponse(stored) : undefined;
    if ((failure === undefined ? response : errorCallbackOf(loaded.spider, asked)) === undefined) continue;
    const request = await followRedirects(run, stored, asked);
    const input = { request, response, failure, readKnownFiles: () => run.itemsOf(stored) };
    let result = await callSpider(loaded, run.settings, input, recorder);
    const { error } = result;
    if (error !== undefined && retry !== undefined)
      result = { ...(await callSpider(loaded, run.settings, input, retry.recorder, retry.standIn)), error };
    assignRequests(stored.children, result.output.requests, requests);
    yield [stored, result];
  }
}

/** The run's own requests decide which pages the spider gets, so a broken link selector hides none. */
export async function* runTrial(
  loaded: LoadedSpider,
  run: RunPages,
  options: TrialOptions = {},
): AsyncGenerator<TrialPage> {
  const only = new Set(options.only ?? run.pages);
  const starts = await readStartRequests(loaded, run.history.length);
  // A page's stored item is the best guess at its data.
  const guess: WalkOptions['guess'] = (stored) => ({
    data: run.itemsOf(stored)[0] ?? '{}',
    depth: stored.parent === undefined ? 0 : 1,
  });
  for await (const [stored, result] of walkRun(loaded, run, { ...options, only, starts, guess })) {
    const { page, output } = result;
    if (page !== undefined && only.has(stored))
      yield { ...result, stored, page, items: listAllItems(output), requests: output.requests };
  }
}
