/** Takes what an open spider logs and counts. A callback's counts go into its output, and so share its commit. */
import { AsyncLocalStorage } from 'node:async_hooks';
import type { CallbackOutput, Count, MetaRefresh } from '../model/executor.js';
import { LOG_LEVELS, type LogRecord, type LogLevel, logLine } from '../model/log.js';
import { RECORDER, type Recorder } from '../spider/log.js';
import type { Spider } from '../spider/spider.js';

interface Scope {
  /** Absent once the callback has ended, and for `start()`. */
  counts?: Map<string, number>;
  readonly isStart?: true;
}

export interface LogOptions {
  readonly logLevel: LogLevel;
  readonly onNote: (line: string, entry: LogRecord) => void;
}

/** A count from outside any callback. `start()` and `open()` make theirs again at a resume. */
type CountListener = (count: Count, isRepeatable: boolean) => void;

function add(counts: Map<string, number>, name: string, amount: number): void {
  counts.set(name, (counts.get(name) ?? 0) + amount);
}

function mentionsStats(spider: Spider): boolean {
  if (Object.hasOwn(spider, 'stats')) return false;
  for (let Class: unknown = spider.constructor; typeof Class === 'function'; Class = Object.getPrototypeOf(Class))
    if (/\bstats\b/.test(Function.prototype.toString.call(Class))) return true;
  return false;
}

export class SpiderRecorder implements Recorder {
  /** To follow a callback through its awaits slows every promise, so it is done only for a spider that counts. */
  isCounting: boolean;
  private readonly scopes: AsyncLocalStorage<Scope> = new AsyncLocalStorage();
  /** What was counted outside callbacks while nobody listened. */
  private readonly waiting: Map<string, number> = new Map();
  private onCount: CountListener | undefined;

  static of(spider: Spider): SpiderRecorder | undefined {
    return Reflect.get(spider, RECORDER) as SpiderRecorder | undefined;
  }

  constructor(
    spider: Spider,
    private readonly options: LogOptions,
  ) {
    this.isCounting = mentionsStats(spider);
    Object.defineProperty(spider, RECORDER, { value: this, configurable: true });
  }

  shows(level: LogLevel): boolean {
    return LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(this.options.logLevel);
  }

  log(entry: LogRecord): void {
    this.options.onNote(logLine(entry), entry);
  }

  count(name: string, amount: number): void {
    this.isCounting = true;
    const { counts, isStart = false } = this.scopes.getStore() ?? {};
    if (counts === undefined && this.onCount !== undefined) this.onCount([name, amount], isStart);
    else add(counts ?? this.waiting, name, amount);
  }

  /** Call once the spider is open. With no listener, as on a thread, `open()` counts for nothing. */
  begin(onCount?: CountListener): void {
    this.onCount = onCount;
    for (const count of this.waiting) onCount?.(count, true);
    this.waiting.clear();
  }

  end(): void {
    this.onCount = undefined;
    this.scopes.disable();
  }

  /** Runs a callback. One that throws or asks for a retry loses its counts, as it loses its items. */
  async collect<Result extends CallbackOutput | MetaRefresh>(step: () => Promise<Result>): Promise<Result> {
    const counts = new Map<string, number>();
    const scope: Scope = { counts };
    const result = await this.scopes.run(scope, step).finally(() => (scope.counts = undefined));
    const isLost = 'items' in result && (result.thrown !== undefined || result.wantsRetry === true);
    return this.addCounts(result, isLost ? [] : [...counts]);
  }

  /** On a thread, the counts that belong to no callback travel with the next output. */
  addCounts<Result extends CallbackOutput | MetaRefresh>(result: Result, own: readonly Count[] = []): Result {
    if ('refreshTo' in result || own.length + this.waiting.size === 0) return result;
    const counts = [...(result.counts ?? []), ...own, ...this.waiting];
    this.waiting.clear();
    return { ...result, counts };
  }

  async *readStarts<Value>(start: () => Iterable<Value> | AsyncIterable<Value>): AsyncIterable<Value> {
    const starts = (async function* (): AsyncGenerator<Value> {
      yield* start();
    })();
    try {
      for (;;) {
        const next = await this.scopes.run({ isStart: true }, () => starts.next());
        if (next.done === true) return;
        yield next.value;
      }
    } finally {
      await starts.return(undefined);
    }
  }
}
