import type { Result } from '../engine/job.js';
import { withRunOpen } from '../engine/lifecycle.js';
import { readRunStats } from '../pipeline/baseline.js';
import { withOverridesOfCrawl } from '../spider/settings.js';
import { Store } from '../storage/store.js';
import type { RunRecord } from '../storage/tables.js';
import { replay, type ReplayJob } from './replay.js';
import { findCrawl, findLatestRun, findRun } from './runs.js';

export interface ReparseJob extends ReplayJob {
  /** The crawl to replay, or a reparse of it. The default is the spider's latest crawl. */
  readonly run?: number;
  /** The run to compare with. The default is the last one over the same pages. */
  readonly against?: number;
  /** Called for a reparse that came to its end, while the store is still open. */
  readonly compare?: (store: Store, before: RunRecord, after: RunRecord) => Promise<void>;
}

/** The job with the crawl's arguments and overrides, where it has none of its own. */
function inheritFromCrawl(job: ReplayJob, crawl: RunRecord): ReplayJob {
  for (const name of crawl.secretArgs.filter((secret) => !Object.hasOwn(job.args, secret)))
    job.signals.emit(
      'note',
      `The crawl had -a ${name}=..., which the store doesn't keep. If its requests use it, give it again.`,
    );
  return {
    ...job,
    args: { ...crawl.args, ...job.args },
    settings: withOverridesOfCrawl(job.settings, job.overridden, crawl),
    overridden: [...new Set([...job.overridden, ...Object.keys(crawl.overrides)])],
  };
}

/** Runs today's spider over the pages of a stored crawl, from the start requests. */
export async function reparse(job: ReparseJob): Promise<Result> {
  const { name } = job.loaded.spider;
  const { store, crawl: latest } = await Store.atLatestCrawl(job.settings.dataDir, name, job.settings.pageStore);
  try {
    const crawl = job.run === undefined ? latest : findCrawl(store, job.run, name);
    store.checkPagesOf(crawl);
    const before = job.against === undefined ? findLatestRun(store, crawl) : findRun(store, job.against);
    if (crawl.finishedAt === null)
      job.signals.emit('note', `Crawl ${crawl.id} is unfinished, so pages will be missing.`);
    const own = inheritFromCrawl(job, crawl);
    const facts = { kind: 'reparse', isResumed: false } as const;
    const result = await withRunOpen(own, facts, store, (remote) => replay(store, crawl, { ...own, remote }));
    const isPartOfImport = crawl.imported === true && result.summary.pages < readRunStats(store, crawl).pages;
    if (isPartOfImport && job.everyPage === undefined && result.stoppedBy === undefined)
      job.signals.emit(
        'note',
        'The start requests did not lead to every imported page. --every-page runs a callback on each.',
      );
    if (result.stoppedBy === undefined) await job.compare?.(store, before, result.run);
    return result;
  } finally {
    await store.close();
  }
}
