/** Runs one callback as a crawl would, but for this: nothing is fetched or stored, and no sink is called. */
import { explain } from '../../crawler/executor/explain.js';
import { errorCallbackOf, pageOf } from '../../crawler/executor/inline-executor.js';
import { OutputCollector } from '../../crawler/executor/output-collector.js';
import type { LoadedSpider } from '../../crawler/executor/project.js';
import { buildProvenance } from '../../crawler/executor/provenance.js';
import { toQueuedRequest } from '../../crawler/executor/serialize.js';
import { findStandIns } from '../../crawler/executor/waiting-items.js';
import type { CallbackOutput } from '../../crawler/model/executor.js';
import type { QueuedRequest } from '../../crawler/model/queued-request.js';
import type { StoredResponse } from '../../crawler/model/response.js';
import { hooksOf } from '../../crawler/spider/hooks.js';
import type { Settings } from '../../crawler/spider/settings.js';
import type { DownloadedFile } from '../../document/page/download.js';
import type { Page } from '../../document/page/page.js';
import { type Failure, isRequest, type Request } from '../../document/request/request.js';
import { parseData } from '../../util/json.js';
import { recordPage } from '../repair/recording/instrument.js';
import type { QueryCall } from '../repair/recording/query.js';
import { PageRecording, type QueryRecorder } from '../repair/recording/recorder.js';
import { withTrialSpider } from '../repair/recording/trial.js';
import type { SpiderFiles } from '../repair/source/spider-files.js';
import type { SnapshotIndex, SnapshotInput } from './format.js';
import { restoreRequest, restoreResponse } from './input.js';

/** `start()` may never end, and a replay runs it only for the state that it sets. */
const MOST_STARTS_IN_REPLAY = 1000;

export interface CallInput {
  readonly request: QueuedRequest;
  readonly response?: StoredResponse;
  readonly failure?: Failure;
  /** JSON that tells what came of the page's downloads. */
  readonly knownFiles: readonly string[];
}

export interface CallResult {
  readonly input: CallInput;
  /** The method that was called. */
  callback: string;
  page?: Page;
  queries: readonly QueryCall[];
  output: CallbackOutput;
  files?: readonly DownloadedFile[];
  hasReadRequest: boolean;
  /** What it threw, and where. */
  error?: string;
}

export async function callSpider(
  loaded: LoadedSpider,
  settings: Settings,
  input: CallInput,
  recorder?: QueryRecorder,
): Promise<CallResult> {
  const { spider } = loaded;
  const { request, response, failure, knownFiles } = input;
  const callback = response === undefined ? (errorCallbackOf(spider, request) ?? 'onError') : request.callback;
  const result: CallResult = {
    input,
    callback,
    queries: [],
    output: { items: [], requests: [] },
    hasReadRequest: false,
  };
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
      const recording = new PageRecording(recorder, result.callback);
      result.queries = recording.calls;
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
    result.files = waiting && findStandIns(waiting, knownFiles);
    result.output = await collector.completeOffline(() => knownFiles);
  } catch (error) {
    result.error = explain(loaded, error, result.callback);
  } finally {
    stopRecording?.();
  }
  return result;
}

/** As many start requests as `start()` gives before it fails: it may need a file or a service that is not there. */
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

export interface ReplayPlan extends Pick<SnapshotIndex, 'args' | 'runsStart'> {
  readonly source: SpiderFiles;
  readonly settings: Settings;
  readonly inputs: readonly SnapshotInput[];
}

/** One new copy of the spider gets all the inputs in turn, so each callback finds the state that the earlier ones left. */
export async function replayInputs(plan: ReplayPlan, recorder?: QueryRecorder): Promise<CallResult[]> {
  const loaded = await plan.source.load();
  return withTrialSpider(loaded, { ...plan.args }, async () => {
    if (plan.runsStart) await readStartRequests(loaded, MOST_STARTS_IN_REPLAY);
    const results: CallResult[] = [];
    for (const { request, response, failure, files = [] } of plan.inputs) {
      const input = {
        request: restoreRequest(request),
        response: response && restoreResponse(response),
        failure,
        knownFiles: [JSON.stringify(files)],
      };
      results.push(await callSpider(loaded, plan.settings, input, recorder));
    }
    return results;
  });
}
