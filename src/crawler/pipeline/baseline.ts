/** Which runs are good, and which of them a run is held to. */
import { isDeepStrictEqual } from 'node:util';
import { countMissing, emptyStats, hasSucceeded, type Stats } from '../model/stats.js';
import type { StoredRuns } from '../storage/history.js';
import type { RunRecord } from '../storage/tables.js';

export type Verdict = NonNullable<RunRecord['verdict']>;

export function readRunStats(store: StoredRuns, run: RunRecord): Stats {
  const [saved] = Array.from(store.historyOf(run).notes<Stats>('summary'));
  return saved?.[1] ?? emptyStats();
}

/** An unfinished run has none, and nor has an import. A run from before there were verdicts is judged by its summary. */
export function readVerdict(store: StoredRuns, run: RunRecord): Verdict | undefined {
  if (run.finishedAt === null || run.imported === true) return undefined;
  if (run.verdict !== undefined) return run.verdict;
  const summary = readRunStats(store, run);
  if (!hasSucceeded(summary) || summary.items === 0 || summary.errors > summary.pages) return 'failed';
  return countMissing(summary) > 0 ? 'partial' : 'good';
}

/** The same for runs of one spider with the same `-a` values. A reparse need not repeat its crawl's secret ones. */
export function seriesKey(run: RunRecord, all: readonly RunRecord[]): string {
  const crawl = run.replays === null ? undefined : all.find(({ id }) => id === run.replays);
  const { argsDigest } = crawl !== undefined && isDeepStrictEqual(crawl.args, run.args) ? crawl : run;
  return `${argsDigest} ${run.spider}`;
}

/** The last other good run of the same series. A reparse is not held to pages that are newer than its own. */
export function findBaseline(store: StoredRuns, run: RunRecord): RunRecord | undefined {
  const all = store.runs();
  const series = seriesKey(run, all);
  return all.find(
    (other) =>
      other.id !== run.id &&
      (other.replays ?? other.id) <= (run.replays ?? Infinity) &&
      seriesKey(other, all) === series &&
      readVerdict(store, other) === 'good',
  );
}

/** The last good run of each series: what the next crawls will be held to. */
export function listBaselines(store: StoredRuns): RunRecord[] {
  const all = store.runs();
  const baselines = new Map<string, RunRecord>();
  for (const run of all) {
    const series = seriesKey(run, all);
    if (!baselines.has(series) && readVerdict(store, run) === 'good') baselines.set(series, run);
  }
  return [...baselines.values()];
}

/**
 * The good runs that changes can be found from, the newest pages first. A reparse of older pages would repeat the changes
 * since, and one that `passesOnChanges` would lose its crawl's.
 */
function listDelivered(store: StoredRuns): RunRecord[] {
  return store
    .runs()
    .filter((run) => run.passesOnChanges !== true && readVerdict(store, run) === 'good')
    .toSorted((a, b) => (b.replays ?? b.id) - (a.replays ?? a.id));
}

/** As a rule it is the baseline. */
export function findChangeBaseline(store: StoredRuns, run: RunRecord): RunRecord | undefined {
  const all = store.runs();
  const series = seriesKey(run, all);
  return listDelivered(store).find(
    (other) =>
      other.id !== run.id &&
      (other.replays ?? other.id) <= (run.replays ?? run.id - 1) &&
      seriesKey(other, all) === series,
  );
}

/** What the next crawl of each series will find its changes from. */
export function listChangeBaselines(store: StoredRuns): RunRecord[] {
  const all = store.runs();
  const oldestFirst = listDelivered(store).toReversed();
  return [...new Map(oldestFirst.map((run) => [seriesKey(run, all), run])).values()];
}
