import { Engine, summaryIn } from '../crawl/engine.js';
import { conduct, declarationsOf, detailsOf, type Job, type Result } from '../crawl/job.js';
import { NO_LIMITS } from '../crawl/limits.js';
import { Scheduler } from '../crawl/scheduler.js';
import { UNWATCHED, visitorOf } from '../crawl/visitor.js';
import { SYSTEM_CLOCK } from '../model/seams.js';
import { InlineRunner } from '../runner/inline-runner.js';
import { Store } from '../store/store.js';
import type { RunRecord } from '../store/tables.js';
import { Replay } from './replay.js';

const ONE_AT_A_TIME = { delayMs: 0, perHost: 1, concurrency: 1, timeoutMs: Infinity };

/** The job with the crawl's arguments and overrides, where it has none of its own. */
function inheriting(job: Job, crawl: RunRecord): Job {
  const inherited = Object.entries(crawl.overrides).filter(([name]) => !job.overridden.includes(name));
  for (const name of crawl.secretArgs.filter((secret) => !Object.hasOwn(job.args, secret)))
    job.observer.note(
      `The crawl had -a ${name}=..., which the store doesn't keep. If its requests use it, give it again.`,
    );
  return {
    ...job,
    args: { ...crawl.args, ...job.args },
    settings: { ...job.settings, ...Object.fromEntries(inherited) },
    overridden: [...job.overridden, ...inherited.map(([name]) => name)],
  };
}

async function replayInto(store: Store, crawl: RunRecord, job: Job): Promise<Result> {
  const { loaded, settings } = job;
  const { scope, acceptStatuses } = declarationsOf(loaded, settings);
  loaded.spider.args = job.args;
  const run = store.beginRun({ ...detailsOf(job, store), kind: 'reparse', replays: crawl.id });
  try {
    const replay = new Replay(store, crawl, run);
    const ledger = store.ledgerOf(run, (visit, exchange) => replay.placeOf(visit, exchange));
    const runner = new InlineRunner(loaded, settings);
    const parts = {
      ledger,
      scheduler: new Scheduler(ledger, ONE_AT_A_TIME, SYSTEM_CLOCK),
      summary: summaryIn(ledger),
      visit: visitorOf({ fetch: (claim) => replay.fetch(claim), runner, scope, acceptStatuses, watch: UNWATCHED }),
      starts: runner.startVisits(),
      seedsEagerly: true,
      scope,
      limits: NO_LIMITS,
      clock: SYSTEM_CLOCK,
    };
    return await conduct(job, { store, run, isResumed: false, engine: new Engine(parts, job.observer) });
  } finally {
    store.removeWorkFolder(run);
  }
}

/** Runs today's spider over the pages of its latest crawl, from the start requests. */
export async function reparse(job: Job): Promise<Result> {
  const { store, crawl } = await Store.atLatestCrawl(job.settings.dataDir, job.loaded.spider.name);
  try {
    if (crawl.finishedAt === null) job.observer.note(`Crawl ${crawl.id} is unfinished, so pages will be missing.`);
    return await replayInto(store, crawl, inheriting(job, crawl));
  } finally {
    await store.close();
  }
}
