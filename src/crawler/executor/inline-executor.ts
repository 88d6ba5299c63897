import { decodeOptionsFor } from '../../document/encoding/settings.js';
import { ENCODING_WARNING_LABELS } from '../../document/encoding/warning.js';
import { UsageError } from '../../util/errors.js';
import { parseData } from '../../util/json.js';
import { type Failure, isRequest } from '../../document/request/request.js';
import type { Refresh, Runner } from '../model/interfaces.js';
import { isSuccess } from '../../document/request/statuses.js';
import { canonicalUrl } from '../../util/urls.js';
import { FetchError, type Notice, type Outcome, type Snapshot, type Visit } from '../model/queued-request.js';
import { Page } from '../../document/page/page.js';
import { findReferrerPolicy } from '../../document/page/referrer-policy.js';
import { headerRefreshOf, metaRefreshOf } from '../../document/page/refresh.js';
import { hooksOf, noticesAddedTo } from '../spider/hooks.js';
import type { Settings } from '../spider/settings.js';
import type { Spider } from '../spider/spider.js';
import { explain, thrownBy } from './explain.js';
import { Harvest } from './output-collector.js';
import { OutputLimit, OutputMeter } from './output-limit.js';
import type { LoadedSpider } from './project.js';
import { visitOf } from './serialize.js';
import { unyieldedNotices } from './unyielded.js';
import { Call, CallbackTimeoutError, watched } from './watchdog.js';

const MAX_REFRESH_SECONDS = 5;

export function pageOf(
  { url, status, headers: pairs, body, rendering, fetchedAt }: Snapshot,
  settings: Settings,
): Page {
  const joined = new Map<string, string>();
  for (const [name, value] of pairs) joined.set(name, joined.has(name) ? `${joined.get(name)}, ${value}` : value);
  const contentType = joined.get('content-type');
  // The settings on encodings applied to the bytes that the browser was given.
  const options =
    rendering === undefined
      ? { url, contentType, fetchedAt, ...decodeOptionsFor(settings, url) }
      : { url: rendering.movedTo ?? url, contentType, fetchedAt, scripting: true };
  return new Page(body, options, {
    status,
    headers: Object.fromEntries(joined),
    headerLines: pairs,
    renderedFrom: rendering?.encoding,
  });
}

export function refreshOf(page: Page): Refresh | undefined {
  const refresh = isSuccess(page.status) ? (headerRefreshOf(page) ?? metaRefreshOf(page)) : null;
  if (refresh === null || refresh.delaySeconds > MAX_REFRESH_SECONDS) return undefined;
  return canonicalUrl(refresh.url) === canonicalUrl(page.url) ? undefined : { refreshTo: refresh.url };
}

function noticesOf(page: Page, { rendering }: Snapshot): Notice[] {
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

export function errorCallbackOf(spider: Spider, visit: Visit): string | undefined {
  return visit.onError ?? (spider.onError && 'onError');
}

export interface RunnerOptions {
  /** A callback that times out fails the run, and not only its page. */
  readonly stopsAtTimeout?: boolean;
  /** Resolves once the commits so far are written. */
  readonly written?: () => Promise<void>;
}

/** Runs a spider's code on this thread. */
export class InlineRunner implements Runner {
  private readonly limit: OutputLimit;

  constructor(
    private readonly loaded: LoadedSpider,
    private readonly settings: Settings,
    private readonly options: RunnerOptions = {},
  ) {
    this.limit = new OutputLimit(settings.maxOutputBytes ?? Infinity, options.written);
  }

  async *startVisits(): AsyncGenerator<Visit> {
    const { spider } = this.loaded;
    try {
      for await (const request of spider.start()) {
        if (!isRequest(request)) throw new TypeError('start() must yield requests: yield new Request(url).');
        yield visitOf(spider, request, 0);
      }
    } catch (error) {
      throw new UsageError(explain(this.loaded, error, 'start'));
    }
  }

  run(visit: Visit, snapshot: Snapshot): Promise<Outcome | Refresh> {
    const call = new Call(visit.callback, visit);
    return this.withinLimits(call, { isPage: true }, (meter) => this.runCallback(visit, snapshot, meter));
  }

  async recover(visit: Visit, failure: Failure): Promise<Outcome> {
    const call = new Call(errorCallbackOf(this.loaded.spider, visit) ?? 'onError', visit);
    return this.withinLimits(call, { failure }, (meter) => this.runErrorCallback(visit, failure, meter));
  }

  private async withinLimits<Result>(
    call: Call,
    known: Partial<Outcome>,
    step: (meter: OutputMeter) => Promise<Result>,
  ): Promise<Result | Outcome> {
    const meter = new OutputMeter(this.limit, call);
    while (this.limit.writing !== undefined) await this.limit.writing;
    try {
      return await watched(this.loaded.spider, call, () => step(meter));
    } catch (error) {
      if (!(error instanceof CallbackTimeoutError) || this.options.stopsAtTimeout === true) throw error;
      return { items: [], visits: [], ...known, thrown: error.failure };
    } finally {
      meter.close();
    }
  }

  private async runCallback(visit: Visit, snapshot: Snapshot, meter: OutputMeter): Promise<Outcome | Refresh> {
    let page: Page | undefined;
    try {
      page = pageOf(snapshot, this.settings);
      const refresh = this.settings.metaRefresh ? refreshOf(page) : undefined;
      if (refresh !== undefined) return refresh;
      if (visit.hop?.looksOnly === true) return { items: [], visits: [] };
      const { spider } = this.loaded;
      const hooks = hooksOf(spider);
      const harvest = new Harvest(spider, visit.depth + 1, meter);
      page.content.madeRequests = [];
      page.content.maxRequests = this.limit.maxRequests;
      const callback = hooks?.callbackFor?.(page, visit) ?? visit.callback;
      await harvest.gather(this.call(callback, page, visit), callback);
      if (hooks?.requestsAfter !== undefined) await harvest.gather(hooks.requestsAfter(page, visit), visit.callback);
      const { outcome } = harvest;
      const notices = [...noticesOf(page, snapshot), ...unyieldedNotices(page.content.madeRequests, outcome)];
      const referrerPolicy = outcome.visits.length === 0 ? undefined : findReferrerPolicy(page);
      // To add a field after a spread takes ten times as long.
      return { isPage: visit.callback !== hooks?.signpost, notices, referrerPolicy, ...outcome };
    } catch (error) {
      // One of weir's own callbacks found the response unusable, which is the site's fault and not the spider's.
      if (error instanceof FetchError) return this.runErrorCallback(visit, error.failureAt(visit.url), meter);
      const thrown = thrownBy(this.loaded, error, visit.callback, visit.url);
      return { items: [], visits: [], isPage: true, thrown, notices: page && noticesOf(page, snapshot) };
    }
  }

  private async runErrorCallback(visit: Visit, failure: Failure, meter: OutputMeter): Promise<Outcome> {
    const method = errorCallbackOf(this.loaded.spider, visit);
    if (method === undefined) return { items: [], visits: [], failure };
    try {
      // An error callback that only takes note need not be a generator.
      const results = (await this.call(method, { ...failure }, visit)) ?? [];
      const harvest = new Harvest(this.loaded.spider, visit.depth + 1, meter);
      await harvest.gather(results, method);
      return { ...harvest.outcome, failure };
    } catch (error) {
      return { items: [], visits: [], failure, thrown: thrownBy(this.loaded, error, method, visit.url) };
    }
  }

  private call(method: string, subject: Page | Failure, { data }: Visit): unknown {
    const { spider } = this.loaded;
    const callback: unknown = Reflect.get(spider, method);
    if (typeof callback !== 'function') throw new TypeError(`The spider has no method called "${method}".`);
    return Reflect.apply(callback, spider, [subject, data === undefined ? undefined : parseData(data)]);
  }
}
