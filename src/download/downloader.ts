import { Agent, request } from 'undici';
import { charsetOf } from '../encoding/labels.js';
import { messageOf } from '../model/errors.js';
import type { HttpRequest } from '../model/request.js';
import { FetchError, headerOf, type Snapshot } from '../model/visit.js';
import type { DownloadSettings } from './settings.js';

/** Makes single HTTP exchanges. Redirects and retries belong to the engine, because they pass the host's gate. */
export class Downloader {
  private readonly agent: Agent;

  constructor(private readonly options: DownloadSettings) {
    this.agent = new Agent({ maxResponseSize: options.maxBytes });
  }

  async fetch({ url, method, headers, body }: HttpRequest): Promise<Snapshot> {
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
      throw new FetchError('download', messageOf(error));
    }
  }

  close(): Promise<void> {
    return this.agent.destroy();
  }
}
