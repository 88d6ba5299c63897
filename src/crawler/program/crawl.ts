/** Crawls from a program. The crawler is loaded only once a crawl starts, so a program that only parses has none. */
import {
  FLAG,
  isRecord,
  type Kind,
  type OneOrMany,
  oneOrMany,
  optionChecker,
  TEXT,
} from '../../document/page/arguments.js';
import { WeirError } from '../../util/errors.js';
import type { Sink } from '../feeds/sinks.js';
import type { RunSummary } from '../spider/run.js';
import type { Settings } from '../spider/settings.js';
import type { Spider } from '../spider/spider.js';

/** A spider, its class, its name in the project around the current folder, or its file. */
export type SpiderSource = Spider | (new () => Spider) | string;

export interface CrawlOptions {
  /** As `-a` gives them. */
  readonly args?: Readonly<Record<string, string>>;
  /** As `-s` gives them. */
  readonly settings?: Partial<Settings>;
  /** Files to append to, as with `-o`. */
  readonly output?: OneOrMany<string>;
  /** Files to replace, as with `-O`. */
  readonly overwrite?: OneOrMany<string>;
  /** Begin a new run even if there is one to resume. */
  readonly fresh?: boolean;
  /** The URL of a Redis, as with `--cluster`. The spider must then be given by its name or its file. */
  readonly cluster?: string;
  /** Stops the crawl in good order, so that it can be resumed. */
  readonly signal?: AbortSignal;
  /** Gets each warning and failure. Without it nothing is printed. */
  readonly log?: (line: string) => void;
}

export type AcceptOptions = Pick<CrawlOptions, 'args' | 'settings' | 'signal' | 'log'>;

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

const OBJECT: Kind = { expected: 'an object', accepts: isRecord };

const SHARED_OPTIONS: Readonly<Record<keyof AcceptOptions, Kind>> = {
  args: {
    expected: 'an object of strings',
    accepts: (value) => isRecord(value) && Object.values(value).every(TEXT.accepts),
  },
  settings: OBJECT,
  signal: { expected: 'an AbortSignal', accepts: (value) => value instanceof AbortSignal },
  log: { expected: 'a function', accepts: (value) => typeof value === 'function' },
};

const checkAcceptOptions = optionChecker<AcceptOptions>('accept()', SHARED_OPTIONS);

const checkOptions = optionChecker<CrawlOptions>('crawl()', {
  ...SHARED_OPTIONS,
  output: oneOrMany(TEXT),
  overwrite: oneOrMany(TEXT),
  fresh: FLAG,
  cluster: TEXT,
});

interface Handover {
  readonly items: readonly unknown[];
  readonly done: () => void;
}

class LazyCrawl<Item> implements Crawl<Item> {
  readonly #left: AbortController = new AbortController();
  readonly #stopped: AbortSignal;
  #ending: Promise<RunSummary> | undefined;
  #loop: 'none' | 'open' | 'too late' = 'none';
  #handOver: (handover: Handover) => void = () => {};
  #next: Promise<Handover> = this.#expect();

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
    const ending = this.finished();
    let hasEnded = false;
    const onEnd = (): void => {
      hasEnded = true;
      this.#handOver({ items: [], done: () => {} });
    };
    ending.then(onEnd, onEnd);
    try {
      while (!hasEnded) {
        const { items, done } = await this.#next;
        this.#next = this.#expect();
        for (const item of items) if (!this.#stopped.aborted) yield item as Item;
        done();
      }
    } finally {
      // After a `break` too, the store must be closed before the program goes on.
      this.#left.abort();
      await ending;
    }
  }

  #expect(): Promise<Handover> {
    return new Promise((resolve) => (this.#handOver = resolve));
  }

  /** Ends once the loop has taken the whole batch. */
  #offer(items: readonly unknown[]): Promise<void> {
    return new Promise((resolve, reject) => {
      const onStop = (): void => reject(new Error('The loop has ended.'));
      this.#stopped.addEventListener('abort', onStop, { once: true });
      const done = (): void => {
        this.#stopped.removeEventListener('abort', onStop);
        resolve();
      };
      this.#handOver({ items, done });
    });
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
  checkOptions(options);
  return new LazyCrawl(spider, { ...options });
}

/** Takes a failed run as good and publishes it, as `weir accept` does. `run` is the number in its summary. */
export async function accept(spider: SpiderSource, run: number, options: AcceptOptions = {}): Promise<RunSummary> {
  if (!Number.isSafeInteger(run)) throw new TypeError("accept() takes a spider and a run's number, as in summary.run.");
  checkAcceptOptions(options);
  return (await import('./job.js')).acceptForProgram(spider, run, options);
}
