import type { Job } from '../crawl/crawl.js';
import { Engine } from '../crawl/engine.js';
import type { Summary } from '../crawl/summary.js';
import { WeirError } from '../model/errors.js';
import { type Fetcher, SYSTEM_CLOCK } from '../model/seams.js';
import { FetchError } from '../model/visit.js';
import { InlineRunner } from '../runner/inline-runner.js';
import { storeExists } from '../store/format.js';
import { Store } from '../store/store.js';

const ONE_AT_A_TIME = { delayMs: 0, perHost: 1, concurrency: 1 };

/**
 * Runs today's spider over the pages of its latest crawl, from the start requests. Visits go in the order that the
 * crawl committed them, so where several pages offer one URL with different data, the same offer wins as did then.
 */
export async function reparse({ loaded, args, settings, sinks, onFailure }: Job): Promise<Summary> {
  const { name } = loaded.spider;
  const store = storeExists(settings.dataDir) ? new Store(settings.dataDir) : undefined;
  try {
    const crawl = store?.latestCrawl(name);
    if (store === undefined || crawl === undefined) {
      throw new WeirError(`There is no crawl of "${name}" in ${settings.dataDir} to re-parse. Run weir crawl first.`);
    }
    const run = store.beginRun({ spider: name, kind: 'reparse', replays: crawl.id, args: { ...crawl.args, ...args } });
    loaded.spider.args = run.args;
    const ledger = store.ledgerOf(run, (visit) => ({
      lane: '',
      rank: store.commitOrderOf(crawl, visit) ?? Number.MAX_SAFE_INTEGER,
    }));
    const fetch: Fetcher = async (visit) => {
      const snapshot = await store.cache.get(crawl.id, visit);
      if (snapshot === undefined) throw new FetchError('missing', 'it is not in the cache');
      return snapshot;
    };
    const runner = new InlineRunner(loaded);
    const engine = new Engine({ ledger, fetch, runner, sinks, onFailure, pace: ONE_AT_A_TIME, clock: SYSTEM_CLOCK });
    const summary = await engine.run(runner.startVisits());
    await store.finishRun(run);
    return summary;
  } finally {
    await store?.close();
  }
}
