/** Runs a spider's callbacks on stored pages. It makes no run, and nothing reaches an output or a sink. */
import { callHook } from '../../../crawler/executor/explain.js';
import { OutputCollector } from '../../../crawler/executor/output-collector.js';
import type { LoadedSpider } from '../../../crawler/executor/project.js';
import { toQueuedRequest } from '../../../crawler/executor/serialize.js';
import type { QueuedRequest } from '../../../crawler/model/queued-request.js';
import { hooksOf } from '../../../crawler/spider/hooks.js';
import { messageWithHint } from '../../../crawler/spider/scrapy-names.js';
import { holdLinesOf } from '../../../crawler/spider/start-urls.js';
import type { Page } from '../../../document/page/page.js';
import { isRequest } from '../../../document/request/request.js';
import { parseData } from '../../../util/json.js';
import { canonicalUrl, splitUserInfo } from '../../../util/urls.js';
import { recordPage } from './instrument.js';
import type { QueryCall } from './query.js';
import { PageRecording, type QueryRecorder } from './recorder.js';
import type { RunPage, RunPages } from './run-pages.js';

export type TrialRequest = Pick<QueuedRequest, 'url' | 'callback' | 'data' | 'depth' | 'redirectedFrom'>;

export interface TrialOutput {
  /** Each as JSON, with those that the schema refused. */
  readonly items: readonly string[];
  readonly requests: readonly QueuedRequest[];
  /** Empty unless the queries were recorded. */
  readonly calls: readonly QueryCall[];
  /** The message of what the callback threw. */
  readonly error?: string;
}

export interface TrialPage extends TrialOutput {
  readonly stored: RunPage;
  readonly page: Page;
  readonly request: TrialRequest;
}

export interface TrialOptions {
  readonly recorder?: QueryRecorder;
  /** Only these pages are given. Those that led to them run too, for their callback data. */
  readonly only?: Iterable<RunPage>;
  /** A callback that throws runs again with these. */
  readonly retry?: { readonly recorder: QueryRecorder; readonly standIn: PageRecording['standIn'] };
}

/** A trial is one more copy of the spider that only runs callbacks. */
const AS_WORKER = { kind: 'reparse', isResumed: false, isWorker: true } as const;

/** Calls `open()` and `close()` around `use`. */
export async function withTrialSpider<Result>(
  loaded: LoadedSpider,
  args: Readonly<Record<string, string>>,
  use: () => Promise<Result>,
): Promise<Result> {
  loaded.spider.args = args;
  await callHook(loaded, 'open', AS_WORKER);
  holdLinesOf(loaded.spider.startUrls);
  try {
    return await use();
  } finally {
    await callHook(loaded, 'close', AS_WORKER);
  }
}

export async function runOnPage(
  { spider }: LoadedSpider,
  page: Page,
  request: TrialRequest,
  storedItems: () => readonly string[],
  recorder?: QueryRecorder,
  standIn?: PageRecording['standIn'],
): Promise<TrialOutput> {
  const queued = { method: 'GET', headers: {}, body: null, ...request };
  const collector = new OutputCollector(spider, request.depth + 1);
  const hooks = hooksOf(spider);
  const recording = recorder && new PageRecording(recorder, request.callback, standIn);
  const stop = recording && recordPage(page, recording);
  const calls = recording?.calls ?? [];
  try {
    const name = hooks?.callbackFor?.(page, queued) ?? request.callback;
    const callback: unknown = Reflect.get(spider, name);
    if (typeof callback !== 'function') throw new TypeError(`The spider has no method called "${name}".`);
    const data = request.data === undefined ? undefined : parseData(request.data);
    await collector.gather(Reflect.apply(callback, spider, [page, data]), name);
    if (hooks?.requestsAfter !== undefined) await collector.gather(hooks.requestsAfter(page, queued), name);
    const { items, requests, invalid = [] } = await collector.completeOffline(storedItems);
    return { items: [...items, ...invalid.map(({ item }) => item)], requests, calls };
  } catch (error) {
    return { items: [], requests: [], calls, error: messageWithHint(error) };
  } finally {
    stop?.();
  }
}

function spellUrl(url: string): string {
  return canonicalUrl(splitUserInfo(url)[1]);
}

/** Gives each stored page the first of `requests` that asks for it, and one for its own callback if there is any. */
function assignRequests(
  pages: readonly RunPage[],
  requests: readonly TrialRequest[],
  to: Map<RunPage, TrialRequest>,
): void {
  let left = pages;
  for (const spell of [(url: string): string => url, spellUrl]) {
    if (left.length === 0) return;
    const byUrl = new Map<string, TrialRequest[]>();
    for (const request of requests) {
      const url = spell(request.url);
      const same = byUrl.get(url);
      if (same === undefined) byUrl.set(url, [request]);
      else same.push(request);
    }
    left = left.filter((page) => {
      const same = byUrl.get(spell(page.askedUrl)) ?? [];
      const at = Math.max(
        same.findIndex(({ callback }) => callback === page.callback),
        0,
      );
      // A URL that is asked for several times, as by POSTs, has a page for each request.
      const [request] = same.length > 1 ? same.splice(at, 1) : same;
      if (request !== undefined) to.set(page, request);
      return request === undefined;
    });
  }
}

/** `start()` may never end, or need what a worker lacks. Its requests serve only for their data. */
async function readStarts({ spider }: LoadedSpider, most: number): Promise<TrialRequest[]> {
  const requests: TrialRequest[] = [];
  try {
    for await (const request of spider.start())
      if (isRequest(request) && requests.push(toQueuedRequest(spider, request, 0)) >= most) break;
  } catch {
    return requests;
  }
  return requests;
}

function withAncestors(pages: ReadonlySet<RunPage>): Set<RunPage> {
  const all = new Set(pages);
  // The loop reaches what it adds.
  for (const { parent } of all) if (parent !== undefined) all.add(parent);
  return all;
}

/**
 * Runs an open spider on the pages of a run, in their order. The run's own requests decide which pages those are, so a
 * broken link selector hides none. Callback data comes from the page that asked.
 */
export async function* runTrial(
  loaded: LoadedSpider,
  run: RunPages,
  { recorder, only, retry }: TrialOptions = {},
): AsyncGenerator<TrialPage> {
  const wanted = only && new Set(only);
  const needed = wanted && withAncestors(wanted);
  const isNeeded = (page: RunPage): boolean => needed?.has(page) ?? true;
  const requests = new Map<RunPage, TrialRequest>();
  const starts = run.pages.filter((page) => page.parent === undefined && isNeeded(page));
  assignRequests(starts, await readStarts(loaded, run.history.length), requests);
  for (const stored of run.pages) {
    const page = isNeeded(stored) ? await run.read(stored) : undefined;
    if (page === undefined) continue;
    const { url, askedUrl, callback, parent } = stored;
    // Where today's spider no longer asks for the page, its stored item is the best guess at its data.
    const asked = requests.get(stored) ?? { callback, data: run.itemsOf(stored)[0] ?? '{}', depth: parent ? 1 : 0 };
    const redirectedFrom = askedUrl === url ? undefined : [askedUrl];
    const request = { url, callback: asked.callback, data: asked.data, depth: asked.depth, redirectedFrom };
    requests.delete(stored);
    const storedItems = (): string[] => run.itemsOf(stored);
    let output = await runOnPage(loaded, page, request, storedItems, recorder);
    if (output.error !== undefined && retry !== undefined)
      output = {
        ...(await runOnPage(loaded, page, request, storedItems, retry.recorder, retry.standIn)),
        error: output.error,
      };
    assignRequests(stored.children.filter(isNeeded), output.requests, requests);
    if (wanted?.has(stored) ?? true) yield { stored, page, request, ...output };
  }
}
