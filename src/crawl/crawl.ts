import { Downloader } from '../download/downloader.js';
import { type Fetcher, type Sink, SYSTEM_CLOCK } from '../model/seams.js';
import type { Failure, Snapshot, Visit } from '../model/visit.js';
import { InlineRunner } from '../runner/inline-runner.js';
import type { LoadedSpider } from '../runner/project.js';
import type { Settings } from '../spider/settings.js';
import { type RunRecord, Store } from '../store/store.js';
import { Engine } from './engine.js';
import type { Summary } from './summary.js';

/** What a crawl or a reparse is asked to do. */
export interface Job {
  readonly loaded: LoadedSpider;
  readonly args: Readonly<Record<string, string>>;
  readonly settings: Settings;
  readonly sinks: readonly Sink[];
  readonly onFailure: (failure: Failure) => void;
}

/** Keeps each response, and downloads a URL once in a run however many callbacks want it. */
function caching(download: Fetcher, store: Store, run: RunRecord): Fetcher {
  const underWay = new Map<string, Promise<Snapshot>>();
  const obtain = async (visit: Visit): Promise<Snapshot> => {
    const stored = await store.cache.get(run.id, visit);
    if (stored !== undefined) return stored;
    const snapshot = await download(visit);
    await store.cache.put(run.id, visit, snapshot);
    return snapshot;
  };
  return (visit) => {
    const key = store.fingerprints.ofRequest(visit);
    const snapshot = underWay.get(key) ?? obtain(visit).finally(() => underWay.delete(key));
    underWay.set(key, snapshot);
    return snapshot;
  };
}

export async function crawl({ loaded, args, settings, sinks, onFailure }: Job): Promise<Summary> {
  const store = new Store(settings.dataDir);
  const downloader = new Downloader(settings);
  try {
    loaded.spider.args = args;
    const run = store.beginRun({ spider: loaded.spider.name, kind: 'crawl', replays: null, args });
    const ledger = store.ledgerOf(run, ({ url }) => ({ lane: new URL(url).host, rank: 0 }));
    const fetch = caching((visit) => downloader.fetch(visit), store, run);
    const runner = new InlineRunner(loaded);
    const engine = new Engine({ ledger, fetch, runner, sinks, onFailure, pace: settings, clock: SYSTEM_CLOCK });
    const summary = await engine.run(runner.startVisits());
    await store.finishRun(run);
    return summary;
  } finally {
    await downloader.close();
    await store.close();
  }
}
