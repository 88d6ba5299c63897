import { isHttpUrl } from '../../document/request/request.js';
import { isCredentialHeader } from '../../util/secret-names.js';
import { splitUserInfo } from '../../util/urls.js';
import type { DownloadRequest } from '../model/queued-request.js';
import type { StoredResponse } from '../model/response.js';
import type { Renderer } from './browser/renderer.js';
import { Connector } from './connect/connector.js';
import { proxyChoice, type ProxyChoice } from './connect/proxies.js';
import { type Lookup, systemLookup } from './connect/resolver.js';
import { Exchange, type ExchangeOptions } from './exchange.js';
import { DownloadError, faultOf } from './faults.js';
import { buildWireRequest, commonHeaders } from './http/outgoing.js';
import { ConnectionPools } from './http/pools.js';
import type { DownloaderSettings } from './settings.js';

/** A longer timer would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** What a downloader takes from the machine that it runs on. */
interface Host {
  readonly lookup?: Lookup;
  readonly environment?: NodeJS.ProcessEnv;
}

export type { ExchangeOptions };

/**
 * Makes single HTTP exchanges, and keeps nothing between them but connections. Redirects and retries belong to the
 * engine, because they wait for the host's download slot. So do cookies, because a crawl has one jar and may have many downloaders.
 */
export class Downloader {
  private readonly settings: DownloaderSettings;
  private readonly headers: Readonly<Record<string, string>>;
  private readonly proxyFor: ProxyChoice;
  private readonly pools: ConnectionPools;
  private readonly inFlight: Map<Exchange, AbortSignal | undefined> = new Map();
  private readonly watchedSignals: WeakSet<AbortSignal> = new WeakSet();
  private renderer: Promise<Renderer> | undefined;
  private turn: number = 0;
  private isClosed: boolean = false;

  constructor(
    settings: DownloaderSettings,
    private readonly host: Host = {},
  ) {
    // The engine adds a credential to the requests that it is meant for.
    const headers = Object.fromEntries(Object.entries(settings.headers).filter((each) => !isCredentialHeader(...each)));
    this.settings = { ...settings, headers, timeoutMs: Math.min(settings.timeoutMs, MAX_TIMER_MS) };
    this.headers = commonHeaders(this.settings);
    this.proxyFor = proxyChoice(settings.proxy, host.environment ?? process.env);
    this.pools = new ConnectionPools(new Connector(this.settings, host.lookup ?? systemLookup), settings.http2);
  }

  /** Gives a response of any status, or throws a `DownloadError`. The request is sent once at most. */
  async fetch(given: DownloadRequest, options: ExchangeOptions = {}): Promise<StoredResponse> {
    // Only a worker with a list of its own gets requests for which no proxy has been chosen.
    const mustChoose = typeof this.settings.proxy !== 'string' && given.proxyIndex === undefined;
    const request = mustChoose ? { ...given, proxyIndex: this.turn++ } : given;
    const { named = false, onSent, signal, keepFirst, reserve } = options;
    if (this.isClosed || signal?.aborted) throw faultOf('aborted', 'the download was stopped');
    if (request.render !== undefined) return (await (this.renderer ??= this.openRenderer())).fetch(request, options);
    const url = URL.parse(request.url);
    if (url === null || !isHttpUrl(url)) throw faultOf('blocked', 'it is not an http or https URL');
    const { maxBytes, maxFileBytes } = this.settings;
    const timeoutMs = request.timeoutMs ?? this.settings.timeoutMs;
    const proxy = this.proxyFor(url, request);
    const outgoing = buildWireRequest(url, request, this.headers, proxy);
    const limit = { bytes: keepFirst ?? maxBytes, cuts: keepFirst !== undefined };
    const address = splitUserInfo(request.url)[1];
    const file = request.fileFolder === undefined ? undefined : { folder: request.fileFolder, maxBytes: maxFileBytes };
    if (signal !== undefined) this.watch(signal);
    const plan = { file, address, url, proxy, outgoing, named, limit, timeoutMs, onSent, reserve };
    return new Promise((resolve, reject) => {
      const exchange: Exchange = new Exchange(plan, (result) => {
        this.inFlight.delete(exchange);
        if (result instanceof DownloadError) reject(result);
        else resolve(result);
      });
      this.inFlight.set(exchange, signal);
      try {
        this.pools.send(exchange);
      } catch (error) {
        exchange.fail(error);
      }
    });
  }

  /** Stops the exchanges that are under way, and closes every connection and the browser. */
  async close(): Promise<void> {
    this.isClosed = true;
    for (const exchange of this.inFlight.keys()) exchange.abort();
    this.pools.close();
    await (await this.renderer)?.close();
  }

  /** One signal serves all the exchanges of a crawl, and a listener for each would take 10 µs to add and remove. */
  private watch(signal: AbortSignal): void {
    if (this.watchedSignals.has(signal)) return;
    this.watchedSignals.add(signal);
    const abort = (): void => this.inFlight.forEach((own, exchange) => own === signal && exchange.abort());
    signal.addEventListener('abort', abort, { once: true });
  }

  private async openRenderer(): Promise<Renderer> {
    const { Renderer } = await import('./browser/renderer.js');
    return new Renderer(this.settings, this, new Downloader({ ...this.settings, headers: {} }, this.host));
  }
}
