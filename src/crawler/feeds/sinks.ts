/** Gives a run's committed items to the user's sinks, each at its own pace and at least once. */
import { setImmediate, setTimeout } from 'node:timers/promises';
import { messageOf, WeirError } from '../../util/errors.js';
import type { KeyValueState } from '../model/job-state.js';
import type { RunInfo, RunOutcome } from '../model/run-signals.js';
import { Feed } from './feed.js';
import type { ItemLog } from './item-log.js';

export interface Delivery<Item = Record<string, unknown>> {
  /** The same each time that this item is delivered. */
  readonly id: string;
  readonly item: Item;
}

/** Takes items once they are committed. A batch that `write` has not finished is delivered again. */
export interface Sink<Item = Record<string, unknown>> {
  /** By which a resumed crawl knows how far this sink has got. */
  readonly name: string;
  /** Takes items as the run goes, and so even those of a run that then fails its checks. */
  readonly live?: boolean;
  open?(run: RunInfo): unknown;
  write(batch: readonly Delivery<Item>[]): unknown;
  close?(outcome: RunOutcome): unknown;
}

/** A difference from the baseline. The `item` of one that is gone is as it was last seen. */
export interface Change<Item = Record<string, unknown>> extends Delivery<Item> {
  readonly change: 'added' | 'changed' | 'gone';
  readonly before?: Item;
}

/** Takes a good run's changes in place of its items. */
export interface ChangeSink<Item = Record<string, unknown>> extends Pick<Sink, 'name' | 'open' | 'close'> {
  /** Must be `true`. */
  readonly changes: boolean;
  write(batch: readonly Change<Item>[]): unknown;
}

/** Either kind, as a spider declares it. */
export interface AnySink extends Pick<Sink, 'name' | 'live' | 'open' | 'close'> {
  readonly changes?: unknown;
  write(batch: readonly Change<never>[]): unknown;
}

/** A run's changes, each as JSON. */
export interface ChangeSource extends ItemLog {
  /** Of them all. It is absent until they are known, which only a good run's are. */
  readonly digest: string | undefined;
  idOf(change: Record<string, unknown>): string;
  /** Runs a sink's `write`, and records that the sink may now hold changes. */
  send(write: () => unknown): Promise<void>;
}

export interface SinkContext {
  readonly log: ItemLog;
  readonly changes: ChangeSource;
  readonly run: RunInfo;
  /** By sink, the position of the last commit that it has taken in full. */
  readonly progress: KeyValueState<number>;
  readonly idOf: (item: object, position: number, index: number) => string;
  readonly settings: { readonly retries: number; readonly retryDelayMs: number };
  /** Whether the sinks that are not live wait until the run has been judged. */
  readonly waits: boolean;
  /** Once aborted, no further write begins. */
  readonly signal: AbortSignal;
  readonly onNote: (line: string) => void;
  /** A sink has failed, so the run should stop. `close` throws the error again. */
  readonly onError: (error: Error) => void;
}

/** No name of a user's sink. */
const READER = '';
const MAX_BATCH_ITEMS = 500;
const MAX_BATCH_LENGTH = 4 * 1024 * 1024;
const MAX_RETRY_DELAY_MS = 60_000;

interface Entry {
  readonly json: string;
  readonly position: number;
  readonly index: number;
}

function failure({ name }: AnySink, doing: string, error: unknown): WeirError {
  return new WeirError(`The sink "${name}" failed to ${doing}: ${messageOf(error)}`, { cause: error });
}

/** Whole commits, until they would fill a batch. */
function entriesAfter(log: ItemLog, after: number): Entry[] {
  const entries: Entry[] = [];
  let length = 0;
  for (const { position, items } of log.itemsAfter(after)) {
    if (entries.length > 0 && (entries.length + items.length > MAX_BATCH_ITEMS || length > MAX_BATCH_LENGTH)) break;
    for (const [index, json] of items.entries()) {
      entries.push({ json, position, index });
      length += json.length;
    }
  }
  return entries;
}

export class Sinks {
  /** The names of the sinks that were not given the run's items, because of its verdict. */
  readonly held: string[] = [];
  private readonly feed: Feed;
  private readonly halt: AbortController = new AbortController();
  private readonly stopped: AbortSignal;
  private readonly opened: AnySink[] = [];
  private readonly faults: WeirError[] = [];
  private following: Promise<boolean>[] = [];

  constructor(private readonly context: SinkContext) {
    this.feed = new Feed(context.log);
    this.stopped = AbortSignal.any([context.signal, this.halt.signal]);
  }

  /**
   * Opens all the sinks before it writes to any. Call `close` even if it throws. A `reader` is a sink that starts from
   * the run's first item each time.
   */
  async open(named: readonly AnySink[], reader?: Sink['write']): Promise<void> {
    const sinks: readonly AnySink[] =
      reader === undefined ? named : [...named, { name: READER, live: true, write: reader }];
    for (const sink of sinks) {
      try {
        await sink.open?.({ ...this.context.run });
      } catch (error) {
        throw failure(sink, 'open', error);
      }
      this.opened.push(sink);
    }
    this.following = sinks.map((sink) =>
      this.follow(sink).catch((error: unknown) => {
        const fault = failure(sink, 'write', error);
        this.faults.push(fault);
        this.context.onError(fault);
        return false;
      }),
    );
  }

  /** Says that the log has grown. */
  wake(): void {
    if (this.opened.some(({ live }) => live === true || !this.context.waits)) this.feed.wake();
  }

  /** The log must no longer grow. `hold` lets only the live sinks catch up. Gives false if any was stopped first. */
  async close(
    rest: 'deliver' | 'hold' | 'leave',
    describeEnd: (hasDeliveredAll: boolean) => Pick<RunOutcome, 'summary' | 'error'>,
  ): Promise<boolean> {
    if (rest === 'leave') this.halt.abort();
    this.feed.end(rest === 'deliver' ? 'succeeded' : 'failed');
    const hasDeliveredAll = (await Promise.all(this.following)).every(Boolean);
    const ending = this.faults.length > 0 ? { error: this.faults[0] } : describeEnd(hasDeliveredAll);
    for (const sink of this.opened.splice(0)) {
      try {
        await sink.close?.({ ...this.context.run, ...ending });
      } catch (error) {
        this.faults.push(failure(sink, 'close', error));
      }
    }
    if (this.faults.length > 0) throw this.faults[0];
    return hasDeliveredAll;
  }

  private async follow(sink: AnySink): Promise<boolean> {
    const { changes, progress, waits } = this.context;
    const takesChanges = sink.changes === true;
    const ending = takesChanges || (waits && sink.live !== true) ? await this.feed.ended() : 'succeeded';
    if (ending !== 'succeeded' || (takesChanges && changes.digest === undefined)) {
      this.held.push(sink.name);
      return true;
    }
    // A resume finds the changes again, and a position holds only if they are the same.
    const [log, name] = takesChanges ? [changes, `${sink.name}\n${changes.digest}`] : [this.context.log, sink.name];
    for (let position = progress.get(name) ?? -1; ;) {
      const entries = entriesAfter(log, position);
      if (entries.length === 0) {
        if (this.feed.ending !== undefined) return true;
        await this.feed.change();
        continue;
      }
      for (let start = 0; start < entries.length; start += MAX_BATCH_ITEMS)
        if (!(await this.write(sink, entries.slice(start, start + MAX_BATCH_ITEMS)))) return false;
      position = entries[entries.length - 1].position;
      if (sink.name !== READER) progress.set(name, position);
      // Lets the crawl and signals through while a sink catches up.
      await setImmediate();
    }
  }

  /** Gives false if it was stopped first. */
  private async write(sink: AnySink, entries: readonly Entry[]): Promise<boolean> {
    const { idOf, changes, settings, onNote } = this.context;
    for (let failedTries = 0; !this.stopped.aborted; failedTries++) {
      // Made for each try, since a sink may change what it is given.
      const batch = entries.map(({ json, position, index }) => {
        const item = JSON.parse(json) as Record<string, unknown>;
        return sink.changes === true ? { id: changes.idOf(item), ...item } : { id: idOf(item, position, index), item };
      }) as Change<never>[];
      try {
        await (sink.changes === true ? changes.send(() => sink.write(batch)) : sink.write(batch));
        return true;
      } catch (error) {
        if (sink.name === READER) return false;
        if (failedTries >= settings.retries) throw error;
        onNote(`The sink "${sink.name}" failed, and will be tried again: ${messageOf(error)}`);
      }
      const delayMs = Math.min(settings.retryDelayMs * 2 ** failedTries, MAX_RETRY_DELAY_MS);
      await setTimeout(delayMs, undefined, { signal: this.stopped }).catch(() => {});
    }
    return false;
  }
}
