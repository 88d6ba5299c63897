/** Takes a good run's changes to the file of `--changes`, and to the sinks that want them. */
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../util/errors.js';
import { type OutputPlan, openOutputs, type Outputs } from '../feeds/outputs.js';
import type { AnySink } from '../feeds/sinks.js';
import type { JobState } from '../model/job-state.js';
import type { ChangeCounts } from '../model/stats.js';
import { findChangeBaseline } from '../pipeline/baseline.js';
import { ChangeLog, hasSentChanges } from '../pipeline/changes/change-log.js';
import { carryUnfetched } from '../pipeline/changes/compare.js';
import type { Store } from '../storage/store.js';
import type { RunRecord } from '../storage/tables.js';

const MARK = 'delivering';

/** Some of the run's changes may have arrived. A new run would compare with the old baseline, and not correct them. */
export function isDelivering(store: Store, run: RunRecord): boolean {
  return run.verdict !== 'good' && existsSync(join(store.workFolderOf(run), MARK));
}

/** A new crawl would not take back what a sink has had of this one's changes. */
export function refuseToAbandon(store: Store, run: RunRecord): void {
  if (isDelivering(store, run) && hasSentChanges(store.workFolderOf(run)))
    throw new UsageError(
      `A sink has taken changes from crawl ${run.id}, which a new crawl would not correct. ` +
        'Run the command without --fresh first, to finish that crawl.',
    );
}

export class ChangeDelivery {
  readonly log: ChangeLog;
  /** Whether a file or a sink waits for the changes. */
  isWanted: boolean = false;
  private counts: ChangeCounts | undefined;
  private outputs: Outputs | undefined;

  constructor(
    private readonly store: Store,
    private readonly run: RunRecord,
    private readonly jobState: JobState,
  ) {
    this.log = new ChangeLog(store.workFolderOf(run));
  }

  /** Shows now, and not after the crawl, whether the changes can be found and written. */
  async open(plan: OutputPlan, sinks: readonly AnySink[], onNote: (line: string) => void): Promise<void> {
    const { store, run, log } = this;
    this.isWanted = plan.length > 0 || sinks.some(({ changes }) => changes === true);
    if (this.isWanted && run.key === undefined)
      throw new UsageError(
        `Changes are found by the spider's key, and "${run.spider}" has none. ` +
          "Name the field that identifies an item, as in key = 'sku'.",
      );
    const folder = join(store.workFolderOf(run), 'changes');
    const ignore = (): void => {};
    this.outputs = await openOutputs(plan, { log, run, folder, onNote, onError: ignore, onUnwanted: ignore });
  }

  /** Call for every run that is about to be good, since the next run is compared with what this one last saw. */
  async compare(): Promise<void> {
    const { store, run, jobState } = this;
    const { key, diffIgnore = [] } = run;
    if (key === undefined) return;
    const query = { store, run, jobState, key, diffIgnore, baseline: findChangeBaseline(store, run) };
    if (!this.isWanted) return carryUnfetched(query);
    this.counts = await this.log.fill(query);
    writeFileSync(join(store.workFolderOf(run), MARK), '');
  }

  /** Whether this is a reparse that leaves changes to the next run: a skipped sink's, or those that its crawl held back. */
  passesOn(skipped: readonly AnySink[]): boolean {
    const { store, run } = this;
    if (run.kind !== 'crawl' && skipped.some(({ changes }) => changes === true)) return true;
    const crawl = store.runs().find(({ id }) => id === run.replays);
    const isHeldBack = crawl?.finishedAt === null || crawl?.unpublished?.changes !== undefined;
    if (this.isWanted || crawl === undefined || !isHeldBack) return false;
    return findChangeBaseline(store, run)?.replays !== crawl.id;
  }

  describe(verdict: RunRecord['verdict']): ChangeCounts | 'held' | undefined {
    return this.isWanted && verdict !== 'good' ? 'held' : this.counts;
  }

  /** Only the first call counts. */
  async close(isGood: boolean): Promise<void> {
    const { outputs } = this;
    this.outputs = undefined;
    try {
      await outputs?.close(isGood ? 'succeeded' : 'abandoned');
    } finally {
      this.log.close();
    }
  }
}
