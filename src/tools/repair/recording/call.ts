/** Runs one callback as a crawl would, but nothing is fetched or stored, and no sink is called. */
import { callHook, explain } from '../../../crawler/executor/explain.js';
import { errorCallbackOf, pageOf } from '../../../crawler/executor/inline-executor.js';
import { OutputCollector } from '../../../crawler/executor/output-collector.js';
import type { LoadedSpider } from '../../../crawler/executor/project.js';
import { buildProvenance } from '../../../crawler/executor/provenance.js';
import { toQueuedRequest } from '../../../crawler/executor/serialize.js';
import { findStandIns } from '../../../crawler/executor/waiting-items.js';
import type { CallbackOutput } from '../../../crawler/model/executor.js';
import type { QueuedRequest } from '../../../crawler/model/queued-request.js';
import type { StoredResponse } from '../../../crawler/model/response.js';
import { hooksOf } from '../../../crawler/spider/hooks.js';
import { messageWithHint } from '../../../crawler/spider/scrapy-names.js';
import type { Settings } from '../../../crawler/spider/settings.js';
import { holdLinesOf } from '../../../crawler/spider/start-urls.js';
import type { DownloadedFile } from '../../../document/page/download.js';
import { Page } from '../../../document/page/page.js';
import { type Failure, isRequest, type Request } from '../../../document/request/request.js';
import { parseData } from '../../../util/json.js';
import { recordPage } from './instrument.js';
import type { QueryCall } from './query.js';
import { PageRecording, QueryRecorder } from './recorder.js';

export interface CallInput {
  readonly request: QueuedRequest;
  /** An error callback gets a `failure` in its place. */
  readonly response?: StoredResponse;
  readonly failure?: Failure;
  /** JSON that tells what came of the page's downloads. */
  readonly readKnownFiles: () => readonly string[];
}

export interface CallResult extends CallInput {
  /** The method that was called. */
  callback: string;
  page?: Page;
  /** Empty unless the queries were recorded. */
  calls: readonly QueryCall[];
  output: CallbackOutput;
  files?: readonly DownloadedFile[];
  hasReadRequest: boolean;
  /** The message of what it threw, and the same with the line of the spider's file. */
  error?: string;
  explanation?: string;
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

/** As many as `start()` gives before it fails: it may never end, or need a file or a service that is not there. */
export async function readStartRequests({ spider }: LoadedSpider, most: number): Promise<QueuedRequest[]> {
  const requests: QueuedRequest[] = [];
  try {
    for await (const request of spider.start())
      if (!isRequest(request) || requests.push(toQueuedRequest(spider, request, 0)) >= most) break;
  } catch {
    return requests;
  }
  return requests;
}

export async function callSpider(
  loaded: LoadedSpider,
  settings: Settings,
  { request, response, failure, readKnownFiles }: CallInput,
  recorder?: QueryRecorder,
  standIn?: PageRecording['standIn'],
): Promise<CallResult> {
  const { spider } = loaded;
  const callback = response === undefined ? (errorCallbackOf(spider, request) ?? 'onError') : request.callback;
  const blank = { calls: [], output: { items: [], requests: [] }, hasReadRequest: false };
  const result: CallResult = { request, response, failure, readKnownFiles, callback, ...blank };
  const provenance = buildProvenance(spider, request);
  const buildRequest = (): Request => {
    result.hasReadRequest = true;
    return provenance.buildRequest();
  };
  let stopRecording: (() => void) | undefined;
  try {
    const page = (result.page = response && pageOf(response, settings, { ...provenance, buildRequest }));
    const hooks = hooksOf(spider);
    if (page !== undefined) result.callback = hooks?.callbackFor?.(page, request) ?? callback;
    if (page !== undefined && recorder !== undefined) {
      const recording = new PageRecording(recorder, callback, standIn);
      result.calls = recording.calls;
      stopRecording = recordPage(page, recording);
    }
    const method: unknown = Reflect.get(spider, result.callback);
    if (typeof method !== 'function') throw new TypeError(`The spider has no method called "${result.callback}".`);
    const data = request.data === undefined ? undefined : parseData(request.data);
    const yielded: unknown = Reflect.apply(method, spider, [page ?? { ...failure }, data]);
    const collector = new OutputCollector(spider, request.depth + 1, undefined, request, page);
    // An error callback that only takes note need not be a generator.
    await collector.gather(page === undefined ? ((await yielded) ?? []) : yielded, result.callback);
    if (page !== undefined) await collector.gather(hooks?.requestsAfter?.(page, request) ?? [], callback);
    if (page?.retryError !== undefined) throw page.retryError;
    const { waiting } = collector.output;
    result.files = waiting && findStandIns(waiting, readKnownFiles());
    result.output = await collector.completeOffline(readKnownFiles);
  } catch (error) {
    result.error = messageWithHint(error);
    result.explanation = explain(loaded, error, result.callback);
  } finally {
    stopRecording?.();
  }
  return result;
}

/** Each as JSON, with those that the schema refused. */
export function listAllItems({ items, invalid = [] }: CallbackOutput): string[] {
  return [...items, ...invalid.map(({ item }) => item)];
}
