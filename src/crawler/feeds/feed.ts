import { setImmediate } from 'node:timers/promises';
import type { RunRecord } from '../storage/tables.js';
import { Cursor, type ItemLog } from './item-log.js';

/**
 * How an attempt at a run ends. A limited one has the part that the user asked for, and a paused one was interrupted.
 * Only one that succeeded or was limited may replace a file. An abandoned one should leave no trace in any.
 */
export type Ending = 'succeeded' | 'limited' | 'failed' | 'paused' | 'abandoned';

/** Commits that come this close together share one write. */
const GATHER_MS = 50;

/** Follows a run's log while it grows. Each output reads at its own pace, so a slow one holds up nothing. */
export class Feed {
  ending: Ending | undefined;
  private waiting: (() => void)[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(readonly log: ItemLog) {}

  wake(): void {
    this.timer ??= setTimeout(() => this.release(), GATHER_MS);
  }

  end(ending: Ending): void {
    this.ending = ending;
    this.release();
  }

  async ended(): Promise<Ending> {
    while (this.ending === undefined) await this.change();
    return this.ending;
  }

  /** The run's items but for the first `skipped`, until it ends. */
  async *batches(skipped: number): AsyncGenerator<readonly string[]> {
    const cursor = new Cursor(this.log, skipped);
    while (this.ending !== 'abandoned') {
      const batch = cursor.next();
      if (batch.length === 0) {
        if (this.ending !== undefined) return;
        await this.change();
      } else {
        yield batch;
        // Lets the crawl and signals through while an output catches up.
        await setImmediate();
      }
    }
  }

  /** Resolves once the log has grown or the feed has ended. */
  change(): Promise<void> {
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  private release(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const resolve of this.waiting.splice(0)) resolve();
  }
}

export type OutputRun = Pick<RunRecord, 'id' | 'spider' | 'key' | 'startedAt' | 'argsDigest'>;

export interface OutputContext {
  readonly log: ItemLog;
  readonly run: OutputRun;
  /** For the checkpoints. It belongs to this run, and can go once the run is finished. */
  readonly folder: string;
  readonly onNote: (line: string) => void;
  /** An output has failed, so the run should stop. `close` throws the error again. */
  readonly onError: (error: Error) => void;
  /** Every output is a pipe whose reader has left. */
  readonly onUnwanted: () => void;
}

/** A file that `-O` left as it was, or a table or an object that was given nothing. */
export interface KeptFile {
  readonly file: string;
  /** Where the run's items went. It is `null` if there are none. */
  readonly itemsAt: string | null;
  /** The items wait in the store. */
  readonly isHeld?: true;
}
