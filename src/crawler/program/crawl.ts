/** Crawls from a program. The crawler is loaded only once a crawl starts, so a program that only parses has none. */
import { EventEmitter, on, once } from 'node:events';
import { WeirError } from '../../util/errors.js';
import type { Sink } from '../feeds/sinks.js';
import type { RunSummary } from '../model/stats.js';
import {
  type AcceptOptions,
  checkAcceptOptions,
  checkCrawlOptions,
  type CrawlOptions,
  type SpiderSource,
} from './options.js';

/** A crawl that starts when its items or its end are first asked for. */
export interface Crawl<Item = Record<string, unknown>> extends AsyncIterable<Item> {
  /** Rejects, as the loop over the items throws, if the crawl fails or its signal is aborted. */
  finished(): Promise<RunSummary>;
}

/** A crawl that ran, and for which the command would have exited with 1. */
export class CrawlError extends WeirError {
  override name: string = 'CrawlError';

  constructor(
    message: string,
    readonly summary: RunSummary,
  ) {
    super(message);
  }
}

class LazyCrawl<Item> implements Crawl<Item> {
  readonly #left: AbortController = new AbortController();
  readonly #stopped: AbortSignal;
  readonly #events: EventEmitter = new EventEmitter();
  #ending: Promise<RunSummary> | undefined;
  #loop: 'none' | 'open' | 'too late' = 'none';

  constructor(
    private readonly spider: SpiderSource,
    private readonly options: CrawlOptions,
  ) {
    this.#stopped = AbortSignal.any([this.#left.signal, ...(options.signal === undefined ? [] : [options.signal])]);
  }

  finished(): Promise<RunSummary> {
    return (this.#ending ??= this.#run());
  }

  async *[Symbol.asyncIterator](): AsyncIterator<Item> {
    if (this.#loop !== 'none')
      throw new TypeError("A crawl's items can be read once, in a loop that begins before finished() is called.");
    this.#loop = 'open';
    const batches = on(this.#events, 'batch', { close: ['end'] }) as AsyncIterable<[Item[]]>;
    const ending = this.finished();
    const onEnd = (): boolean => this.#events.emit('end');
    ending.then(onEnd, onEnd);
    try {
      for await (const [items] of batches) {
        for (const item of items) if (!this.#stopped.aborted) yield item;
        this.#events.emit('taken');
      }
    } finally {
      // After a `break` too, the store must be closed before the program goes on.
      this.#left.abort();
      await ending;
    }
  }

  /** Ends once the loop has taken the whole batch. */
  async #offer(items: readonly unknown[]): Promise<void> {
    this.#events.emit('batch', items);
    await once(this.#events, 'taken', { signal: this.#stopped });
  }

  async #run(): Promise<RunSummary> {
    const { spider, options } = this;
    options.signal?.throwIfAborted();
    const { crawlForProgram } = await import('./job.js');
    const write: Sink['write'] = (batch) => this.#offer(batch.map(({ item }) => item));
    if (this.#loop === 'none') this.#loop = 'too late';
    const reader = this.#loop === 'open' ? write : undefined;
    const { summary, fault } = await crawlForProgram(spider, { ...options, signal: this.#stopped }, reader);
    if (fault !== undefined) throw new CrawlError(fault, summary);
    if (summary.status === 'stopped') options.signal?.throwIfAborted();
    return summary;
  }
}

/** Runs a spider as `weir crawl` does, with the same store, settings and resume. */
export function crawl<Item = Record<string, unknown>>(spider: SpiderSource, options: CrawlOptions = {}): Crawl<Item> {
  checkCrawlOptions(options);
  return new LazyCrawl(spider, { ...options });
}

/** Takes a failed run as good and publishes it, as `weir accept` does. `run` is the number in its summary. */
export async function accept(spider: SpiderSource, run: number, options: AcceptOptions = {}): Promise<RunSummary> {
  if (!Number.isSafeInteger(run)) throw new TypeError("accept() takes a spider and a run's number, as in summary.run.");
  checkAcceptOptions(options);
  return (await import('./job.js')).acceptForProgram(spider, run, options);
}
