import { Agent, request } from 'undici';
import { charsetOf } from '../encoding/labels.js';
import { messageOf } from '../model/errors.js';
import type { HttpRequest } from '../model/request.js';
import { headerOf, type Snapshot } from '../model/visit.js';
import { DownloadError } from './faults.js';
import type { DownloadSettings } from './settings.js';

export interface ExchangeOptions {
  /** The user named this URL's host, so it may be at a private address. */
  readonly named?: boolean;
  /** Called once at most, as the request is written to its socket: after DNS, the proxy and TLS. */
  readonly onSent?: () => void;
  readonly signal?: AbortSignal;
  /** Gives this many bytes of a longer body, where `maxBytes` would fail. For robots.txt. */
  readonly keepFirst?: number;
}

/** Makes single HTTP exchanges. Redirects and retries belong to the engine, because they pass the host's gate. */
export class Downloader {
  private readonly agent: Agent;

  constructor(private readonly options: DownloadSettings) {
    this.agent = new Agent({ maxResponseSize: options.maxBytes });
  }

  async fetch({ url, method, headers, body }: HttpRequest, { onSent }: ExchangeOptions = {}): Promise<Snapshot> {
    onSent?.();
    try {
      const response = await request(url, {
        dispatcher: this.agent,
        method,
        headers: { 'user-agent': this.options.userAgent, accept: 'text/html,*/*;q=0.8', ...headers },
        body,
        signal: AbortSignal.timeout(this.options.timeoutMs),
      });
      const pairs = Object.entries(response.headers).flatMap(([name, values = []]) =>
        [values].flat().map((value) => [name, value] as const),
      );
      return {
        url,
        status: response.statusCode,
        headers: pairs,
        body: await response.body.bytes(),
        declaredCharset: charsetOf(headerOf({ headers: pairs }, 'content-type')),
        fetchedAt: Date.now(),
      };
    } catch (error) {
      throw new DownloadError({ code: 'reset', message: messageOf(error), sent: true, head: null });
    }
  }

  close(): Promise<void> {
    return this.agent.destroy();
  }
}
