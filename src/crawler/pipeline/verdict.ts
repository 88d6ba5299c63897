/** Decides, once a run's engine has stopped, whether its items may replace the last good ones. */
import { countMissing, hasBrokenCode, hasSucceeded, type Stats, type StopReason } from '../model/stats.js';
import type { Spider } from '../spider/spider.js';
import type { Store } from '../storage/store.js';
import type { RunRecord } from '../storage/tables.js';
import { findBaseline, readRunStats, type Verdict } from './baseline.js';
import { findFailedChecks } from './checks.js';
import type { CheckedRun } from './field-fill.js';

export interface RunVerdict {
  /** An interrupted run has none. */
  readonly verdict: Verdict | undefined;
  readonly failedChecks: readonly string[];
}

export interface EndedRun {
  readonly store: Store;
  readonly run: RunRecord;
  /** A reparse that runs one callback on each stored page, and so can't be compared with a crawl. */
  readonly isEveryPage?: boolean;
  /** A sentence for each reason of its own that the run has to doubt its items. */
  readonly faults: readonly string[];
}

export function isUsersLimit(stoppedBy: StopReason | undefined): boolean {
  return stoppedBy === 'maxPages' || stoppedBy === 'maxItems' || stoppedBy === 'maxTimeMs';
}

function checkFinished(
  { store, run, isEveryPage = false, faults }: EndedRun,
  spider: Spider,
  summary: Stats,
): RunVerdict {
  const read = (each: RunRecord, own: Stats = readRunStats(store, each)): CheckedRun => ({
    run: each,
    summary: own,
    history: store.historyOf(each).snapshot(),
  });
  const crawl = store.runs().find(({ id }) => id === run.replays);
  const isCrawlWhole = crawl === undefined || (crawl.finishedAt !== null && crawl.imported !== true);
  const isPartial = isEveryPage || (!isCrawlWhole && countMissing(summary) > 0);
  // The limit that paused a crawl holds for its reparses too. After a Ctrl-C, nobody has asked for a part.
  const isPartAskedFor = isEveryPage || (isPartial && crawl?.isLimited === true && crawl.stoppedAt !== null);
  const before = isPartAskedFor ? undefined : findBaseline(store, run);
  const context = { spider, baseline: before && read(before), needsAllPages: isCrawlWhole || before !== undefined };
  const failedChecks = [...faults, ...findFailedChecks(read(run, summary), context)];
  const hasFailed = !hasSucceeded(summary) || failedChecks.length > 0;
  return { verdict: hasFailed ? 'failed' : isPartial ? 'partial' : 'good', failedChecks };
}

export function decideVerdict(ended: EndedRun, spider: Spider, summary: Stats, stoppedBy?: StopReason): RunVerdict {
  if (stoppedBy === undefined) return checkFinished(ended, spider, summary);
  const hasFailed = hasBrokenCode(summary) || stoppedBy === 'maxErrors';
  return { verdict: hasFailed ? 'failed' : isUsersLimit(stoppedBy) ? 'partial' : undefined, failedChecks: [] };
}
