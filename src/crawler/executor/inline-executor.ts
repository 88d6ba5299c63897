import { inflateRawSync } from 'node:zlib';
import { decodeOptionsFor } from '../../document/encoding/settings.js';
import { ENCODING_WARNING_LABELS } from '../../document/encoding/warning.js';
import type { DownloadedFile } from '../../document/page/download.js';
import { type BrowserRecording, Page } from '../../document/page/page.js';
import type { Provenance } from '../../document/page/provenance.js';
import { findReferrerPolicy } from '../../document/page/referrer-policy.js';
import { headerRefreshOf, metaRefreshOf } from '../../document/page/refresh.js';
import { type Failure, isRequest, Request } from '../../document/request/request.js';
import { isSuccess } from '../../document/request/statuses.js';
import { UsageError } from '../../util/errors.js';
import { parseData } from '../../util/json.js';
import { canonicalUrl } from '../../util/urls.js';
import { skipsCallback } from '../model/dedupe-key.js';
import { BlockError, FetchError } from '../model/errors.js';
import type { CallbackOutput, Executor, LinkTest, MetaRefresh, WaitingItems } from '../model/executor.js';
import type { QueuedRequest } from '../model/queued-request.js';
import type { Notice, Rendering, StoredResponse } from '../model/response.js';
import { hooksOf, noticesAddedTo } from '../spider/hooks.js';
import type { Settings } from '../spider/settings.js';
import type { Spider } from '../spider/spider.js';
import { explain, thrownBy } from './explain.js';
import { OutputCollector, unyieldedNotices } from './output-collector.js';
import { OutputLimit, OutputMeter } from './output-limit.js';
import type { LoadedSpider } from './project.js';
import { SpiderRecorder } from './recorder.js';
import { buildProvenance } from './provenance.js';
import { toQueuedRequest } from './serialize.js';
import { Call, CallbackTimeoutError, watched } from './watchdog.js';

const MAX_REFRESH_SECONDS = 5;

function unpackRecording(
  { captured = [], screenshot }: Rendering,
  fetchedAt: number,
  settings: Settings,
): BrowserRecording {
  return {
    readCaptured: () =>
      captured.map(({ packedBody, method, ...head }) => {
        const body = inflateRawSync(Buffer.from(packedBody, 'base64'));
        const provenance = {
          depth: 0,
          redirects: undefined,
          buildRequest: (): Request => new Request(head.url, { method }),
        };
        return pageOf({ ...head, body, declaredCharset: null, fetchedAt }, settings, provenance);
      }),
    readScreenshot: () => (screenshot === undefined ? null : Buffer.from(screenshot, 'base64')),
  };
}

function joinHeaders(pairs: StoredResponse['headers']): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [name, value] of pairs) {
    if (Object.hasOwn(headers, name)) headers[name] += `, ${value}`;
    else if (name !== '__proto__') headers[name] = value;
    else Object.defineProperty(headers, name, { value, enumerable: true, writable: true });
  }
  return headers;
}

export function pageOf(
  { url, status, headers: pairs, body, rendering, fetchedAt }: StoredResponse,
  settings: Settings,
  provenance?: Provenance,
): Page {
  const headers = joinHeaders(pairs);
  const contentType = headers['content-type'] as string | undefined;
  const { encoding, fallbackEncoding, trustBytes } = decodeOptionsFor(settings, url);
  // The settings on encodings applied to the bytes that the browser was given.
  const options =
    rendering === undefined
      ? { url, contentType, fetchedAt, encoding, fallbackEncoding, trustBytes }
      : { url: rendering.movedTo ?? url, contentType, fetchedAt, scripting: true };
  return new Page(body, options, {
    status,
    headers,
    headerLines: pairs,
    renderedFrom: rendering?.encoding,
    provenance,
    recording: rendering && unpackRecording(rendering, fetchedAt, settings),
  });
}

export function refreshOf(page: Page): MetaRefresh | undefined {
  const refresh = isSuccess(page.status) ? (headerRefreshOf(page) ?? metaRefreshOf(page)) : null;
  if (refresh === null || refresh.delaySeconds > MAX_REFRESH_SECONDS) return undefined;
  return canonicalUrl(refresh.url) === canonicalUrl(page.url) ? undefined : { refreshTo: refresh.url };
}

function noticesOf(page: Page, { rendering }: StoredResponse): Notice[] {
  const { encodingWarning, brokenJsonLdSeen } = page;
  const notices = [...noticesAddedTo(page), ...(rendering?.notices ?? [])];
  if (encodingWarning !== null) {
    const { kind, message } = encodingWarning;
    notices.push({ label: ENCODING_WARNING_LABELS[kind], message, command: 'weir encodings <spider>' });
  }
  if (brokenJsonLdSeen > 0)
    notices.push({
      label: 'with broken JSON-LD',
      message: `${brokenJsonLdSeen} of its JSON-LD blocks could not be read`,
    });
  return notices;
}

export function errorCallbackOf(spider: Spider, request: QueuedRequest): string | undefined {
  return request.onError ?? (spider.onError && 'onError');
}

export interface InlineOptions {
  /** A callback that times out fails the run, and not only its page. */
  readonly stopsAtTimeout?: boolean;
  /** Resolves once the commits so far are written. */
  readonly written?: () => Promise<void>;
}

/** Runs a spider's code on this thread. */
export class InlineExecutor implements Executor {
  private readonly limit: OutputLimit;
  private readonly recorder: SpiderRecorder | undefined;

  constructor(
    private readonly loaded: LoadedSpider,
    private readonly settings: Settings,
    private readonly options: InlineOptions = {},
  ) {
    this.limit = new OutputLimit(settings.maxOutputBytes ?? Infinity, options.written);
    this.recorder = SpiderRecorder.of(loaded.spider);
  }

  async *startRequests(): AsyncGenerator<QueuedRequest> {
    const { spider } = this.loaded;
    try {
      const starts =
        this.recorder?.isCounting === true ? this.recorder.readStarts(() => spider.start()) : spider.start();
      for await (const request of starts) {
        if (!isRequest(request)) throw new TypeError('start() must yield requests: yield new Request(url).');
        yield toQueuedRequest(spider, request, 0);
      }
    } catch (error) {
      throw new UsageError(explain(this.loaded, error, 'start'));
    }
  }

  run(request: QueuedRequest, response: StoredResponse, isKnown?: LinkTest): Promise<CallbackOutput | MetaRefresh> {
    const call = new Call(request.callback, request);
    return this.withinLimits(call, { isPage: true }, (meter) => this.runCallback(request, response, meter, isKnown));
  }

  async recover(request: QueuedRequest, failure: Failure): Promise<CallbackOutput> {
    const call = new Call(errorCallbackOf(this.loaded.spider, request) ?? 'onError', request);
    return this.withinLimits(call, { failure }, (meter) => this.runErrorCallback(request, failure, meter));
  }

  /** Takes an output's waiting items, with their files, through the transforms and the schema. */
  complete(
    request: QueuedRequest,
    output: CallbackOutput,
    waiting: WaitingItems,
    files: readonly DownloadedFile[],
  ): Promise<CallbackOutput> {
    const { isPage, failure, hadNoResponse, notices } = output;
    const known = { isPage, failure, hadNoResponse, notices };
    return this.withinLimits(new Call('transforms', request), known, async (meter) => {
      try {
        return await new OutputCollector(this.loaded.spider, 0, meter).complete(output, waiting, files);
      } catch (error) {
        return {
          items: [],
          requests: [],
          ...known,
          thrown: thrownBy(this.loaded, error, request.callback, request.url),
        };
      }
    });
  }

  private async withinLimits<Result extends CallbackOutput | MetaRefresh>(
    call: Call,
    known: Partial<CallbackOutput>,
    step: (meter: OutputMeter) => Promise<Result>,
  ): Promise<Result | CallbackOutput> {
    const meter = new OutputMeter(this.limit, call);
    while (this.limit.writing !== undefined) await this.limit.writing;
    try {
      const { recorder } = this;
      const run = (): Promise<Result> => watched(this.loaded.spider, call, () => step(meter));
      if (recorder?.isCounting === true) return await recorder.collect(run);
      const result = await run();
      return recorder?.addCounts(result) ?? result;
    } catch (error) {
      if (!(error instanceof CallbackTimeoutError) || this.options.stopsAtTimeout === true) throw error;
      return { items: [], requests: [], ...known, thrown: error.failure };
    } finally {
      meter.close();
    }
  }

  private async runCallback(
    request: QueuedRequest,
    response: StoredResponse,
    meter: OutputMeter,
    isKnown: LinkTest | undefined,
  ): Promise<CallbackOutput | MetaRefresh> {
    let page: Page | undefined;
    try {
      page = pageOf(response, this.settings, buildProvenance(this.loaded.spider, request));
      const refresh = this.settings.metaRefresh ? refreshOf(page) : undefined;
      if (refresh !== undefined) return refresh;
      if (skipsCallback(request)) return { items: [], requests: [] };
      const { spider } = this.loaded;
      const hooks = hooksOf(spider);
      const collector = new OutputCollector(spider, request.depth + 1, meter, request, page, isKnown);
      page.content.madeRequests = [];
      page.content.maxRequests = this.limit.maxRequests;
      const callback = hooks?.callbackFor?.(page, request) ?? request.callback;
      const gathering = collector.gather(this.call(callback, page, request), callback);
      if (gathering !== undefined) await gathering;
      if (hooks?.requestsAfter !== undefined)
        await collector.gather(hooks.requestsAfter(page, request), request.callback);
      if (page.retryError !== undefined) throw page.retryError;
      const { output } = collector;
      const notices = [
        ...noticesOf(page, response),
        ...unyieldedNotices(page.content.madeRequests, output, collector.otherUrls),
      ];
      const leadsOn = output.requests.length > 0 || output.knownLinks !== 0 || output.waiting !== undefined;
      const referrerPolicy = leadsOn ? findReferrerPolicy(page) : undefined;
      // V8 is slow to add a field after a spread.
      return { isPage: request.callback !== hooks?.signpost, notices, referrerPolicy, ...output };
    } catch (error) {
      if (page?.retryError !== undefined) {
        const failure = new BlockError(page.retryError.message, response.status).toFailure(request.url);
        return { items: [], requests: [], wantsRetry: true, failure };
      }
      // One of weir's own callbacks found the response unusable, which is the site's fault and not the spider's.
      if (error instanceof FetchError) return this.runErrorCallback(request, error.toFailure(request.url), meter);
      const thrown = thrownBy(this.loaded, error, request.callback, request.url);
      return { items: [], requests: [], isPage: true, thrown, notices: page && noticesOf(page, response) };
    }
  }

  private async runErrorCallback(
    request: QueuedRequest,
    failure: Failure,
    meter: OutputMeter,
  ): Promise<CallbackOutput> {
    const method = errorCallbackOf(this.loaded.spider, request);
    if (method === undefined) return { items: [], requests: [], failure };
    try {
      // An error callback that only takes note need not be a generator.
      const results = (await this.call(method, { ...failure }, request)) ?? [];
      const collector = new OutputCollector(this.loaded.spider, request.depth + 1, meter, request);
      await collector.gather(results, method);
      return { ...collector.output, failure };
    } catch (error) {
      return { items: [], requests: [], failure, thrown: thrownBy(this.loaded, error, method, request.url) };
    }
  }

  private call(method: string, subject: Page | Failure, { data }: QueuedRequest): unknown {
    const { spider } = this.loaded;
    const callback: unknown = Reflect.get(spider, method);
    if (typeof callback !== 'function') throw new TypeError(`The spider has no method called "${method}".`);
    return Reflect.apply(callback, spider, [subject, data === undefined ? undefined : parseData(data)]);
  }
}
