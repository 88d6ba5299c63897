/** Finds stored runs, and reads what they recorded of themselves. */
import { UsageError } from '../../util/errors.js';
import { maskArguments, maskSecrets } from '../../util/masking.js';
import { type FileRecord, FILES_TOPIC, isKept } from '../files/file-records.js';
import { countMissing } from '../model/stats.js';
import { findBaseline, readRunStats, readVerdict, type Verdict } from '../pipeline/baseline.js';
import type { Store } from '../storage/store.js';
import type { RunRecord } from '../storage/tables.js';

export interface RunFacts {
  readonly id: number;
  readonly spider: string;
  readonly kind: RunRecord['kind'];
  /** For a reparse, the crawl whose pages it read. */
  readonly replays: number | null;
  readonly args: RunRecord['args'];
  readonly startedAt: string;
  readonly finished: boolean;
  readonly good: boolean;
  /** `null` for an unfinished run and for an import. */
  readonly verdict: Verdict | null;
  readonly pages: number;
  readonly items: number;
  readonly errors: number;
  readonly missing: number;
}

export interface MissingRequest {
  readonly url: string;
  readonly callback: string;
  /** The page that asked for it. A start request has none. */
  readonly from: string | null;
}

export function findRun(store: Store, id: number): RunRecord {
  const run = store.runs().find((each) => each.id === id);
  if (run === undefined) throw new UsageError(`There is no run ${id} in ${store.folder}. weir runs lists them.`);
  return run;
}

/** The last run that came to its end, good or not, after the run that was its baseline then. */
export function findLatestPair(store: Store, spider: string | undefined): [before: RunRecord, after: RunRecord] {
  const own = store.runs().filter((run) => run.finishedAt !== null && (spider ?? run.spider) === run.spider);
  const latest = own.at(0);
  if (own.some((run) => run.spider !== latest?.spider))
    throw new UsageError('The store has runs of several spiders. Name one with --spider, or name two runs.');
  const before = latest && findBaseline(store, latest);
  if (latest !== undefined && before !== undefined) return [before, latest];
  const lack = latest === undefined ? 'No run has come to its end' : `Run ${latest.id} has no good run before it`;
  throw new UsageError(`${lack}, so there is nothing to compare. weir runs lists the runs.`);
}

/** The crawl that a run is or replays, which must be the spider's own. */
export function findCrawl(store: Store, id: number, spider: string): RunRecord {
  const run = findRun(store, id);
  if (run.spider !== spider)
    throw new UsageError(`Run ${id} is of the spider "${run.spider}", not "${spider}". weir runs lists them.`);
  return run.replays === null ? run : findRun(store, run.replays);
}

/** The last reparse of a crawl to have finished since the crawl last stopped, or else the crawl itself. */
export function findLatestRun(store: Store, crawl: RunRecord): RunRecord {
  const isLater = ({ replays, startedAt, finishedAt }: RunRecord): boolean =>
    replays === crawl.id && finishedAt !== null && startedAt >= (crawl.stoppedAt ?? 0);
  return store.runs().find(isLater) ?? crawl;
}

/** The runs that hold the pages which a run could read: its crawl, then those that fetched for it, the newest first. */
export function listPageSources(store: Store, run: RunRecord): number[] {
  if (run.replays === null) return [run.id];
  const hasFetched = ({ id, replays, fetchesMissing }: RunRecord): boolean =>
    replays === run.replays && fetchesMissing === true && id <= run.id;
  return [run.replays, ...store.runs().flatMap((each) => (hasFetched(each) ? each.id : []))];
}

/** Whether a reparse has downloaded pages that only one of two runs could read. */
export function hasFetchedBetween(store: Store, a: RunRecord, b: RunRecord): boolean {
  const [ofA, ofB] = [listPageSources(store, a), listPageSources(store, b)];
  return store
    .runs()
    .some(
      (run) =>
        run.replays !== null && ofA.includes(run.id) !== ofB.includes(run.id) && readRunStats(store, run).requests > 0,
    );
}

export function readRunFacts(store: Store, run: RunRecord): RunFacts {
  const { id, spider, kind, replays } = run;
  const summary = readRunStats(store, run);
  const { pages, items, errors } = summary;
  const args = maskArguments(run.args);
  const times = { startedAt: new Date(run.startedAt).toISOString(), finished: run.finishedAt !== null };
  const verdict = readVerdict(store, run) ?? null;
  return {
    id,
    spider,
    kind,
    replays,
    args,
    ...times,
    good: verdict === 'good',
    verdict,
    pages,
    items,
    errors,
    missing: countMissing(summary),
  };
}

export function* listMissing(store: Store, run: RunRecord): Iterable<MissingRequest> {
  if (countMissing(readRunStats(store, run)) === 0) return;
  const history = store.historyOf(run);
  for (const { url, callback, parent, failure } of history.requests()) {
    if (failure?.kind !== 'missing') continue;
    const from = parent === undefined ? undefined : history.requestAt(parent)?.url;
    yield { url: maskSecrets(url), callback, from: from === undefined ? null : maskSecrets(from) };
  }
  for (const [, file] of history.notes<FileRecord>(FILES_TOPIC))
    if (!isKept(file) && file.failure.kind === 'missing')
      yield { url: file.failure.url, callback: file.callback, from: file.from };
}
