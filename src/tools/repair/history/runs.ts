/** Chooses the two runs that a repair compares. */
import { readVerdict, seriesKey } from '../../../crawler/pipeline/baseline.js';
import { findCrawl, findRun } from '../../../crawler/replay/runs.js';
import type { RunRecord } from '../../../crawler/storage/tables.js';
import { UsageError, WeirError } from '../../../util/errors.js';
import type { SpiderContext } from '../context.js';
import { readRepairLog, type RepairLog } from './repair-log.js';

export interface RunChoice {
  /** The crawl whose pages are the new ones. The default is the latest with the given `-a` values. */
  readonly run?: number;
  /** The run whose pages are the old ones. The default is the last good run over an earlier crawl. */
  readonly against?: number;
}

export interface RepairRuns {
  readonly crawl: RunRecord;
  readonly baseline: RunRecord | undefined;
  /** What earlier repairs against the baseline's pages have changed. */
  readonly log: RepairLog | undefined;
}

export function readCrawlId({ id, replays }: RunRecord): number {
  return replays ?? id;
}

/** The latest that had the given `-a` values. The store keeps no secret ones. */
export function findLatestCrawl({ store, loaded: { spider }, options }: SpiderContext): RunRecord {
  const given = Object.entries(options.args ?? {});
  const crawl = store
    .crawlsOf(spider.name)
    .find(({ args, secretArgs }) => given.every(([name, value]) => secretArgs.includes(name) || args[name] === value));
  if (crawl !== undefined) return crawl;
  throw new WeirError(`There is no crawl of "${spider.name}" with those -a values. weir runs lists the crawls.`);
}

export function chooseRuns(context: SpiderContext, { run, against }: RunChoice): RepairRuns {
  const { store } = context;
  const { name } = context.loaded.spider;
  const crawl = run === undefined ? findLatestCrawl(context) : findCrawl(store, run, name);
  if (against !== undefined && findCrawl(store, against, name).id === crawl.id)
    throw new UsageError(
      `Run ${against} has the pages of crawl ${crawl.id} too. --against takes a run from before the change.`,
    );
  const all = store.runs();
  const good = all.filter(
    (each) =>
      readCrawlId(each) < crawl.id &&
      seriesKey(each, all) === seriesKey(crawl, all) &&
      readVerdict(store, each) === 'good',
  );
  const log = readRepairLog(store, name);
  // A crawl whose links a repair has mended lacks pages, even if it passed its checks.
  const whole = good.filter(
    (each) => log?.crawl !== readCrawlId(each) || !log.lacksPages || each.fetchesMissing === true,
  );
  const baseline = against === undefined ? whole.at(0) : findRun(store, against);
  return {
    crawl,
    baseline,
    log: baseline !== undefined && log?.baselineCrawl === readCrawlId(baseline) ? log : undefined,
  };
}
