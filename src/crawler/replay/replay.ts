/** The engine, with a crawl's stored pages in place of the network. */
import { availableParallelism } from 'node:os';
import { SYSTEM_CLOCK } from '../../util/clock.js';
import { WeirError } from '../../util/errors.js';
import { Engine } from '../engine/engine.js';
import { describeRun, type Job, noteOtherRules, readDeclarations, type Remote, type Result } from '../engine/job.js';
import { NO_LIMITS } from '../engine/limits.js';
import { runCrawler, watchFields } from '../engine/run.js';
import { Scraper } from '../engine/scraper.js';
import { InlineExecutor } from '../executor/inline-executor.js';
import { buildLinkTest } from '../executor/known-links.js';
import { describeState, FieldWatch, stateStillIn } from '../executor/state/fields.js';
import { CHANGED_STATE } from '../executor/state/state-keeper.js';
import { ThreadPool, type ThreadPoolOptions } from '../executor/thread-pool.js';
import { ItemFiles } from '../files/item-files.js';
import { RedirectChains } from '../middleware/redirect/chains.js';
import { filterRedirect } from '../middleware/redirect/duplicates.js';
import type { QueuedRequest } from '../model/queued-request.js';
import type { RunHistory } from '../storage/history.js';
import type { Placement } from '../storage/job-state.js';
import type { Store } from '../storage/store.js';
import type { RunRecord } from '../storage/tables.js';
import { checkCallback, listEveryPage } from './every-page.js';
import { IN_TURN, placeAsCrawled, ReplayOrder } from './order.js';
import { ReadAhead } from './read-ahead.js';
import { Recording } from './recording.js';
import { ReplayScraper } from './replay-scraper.js';
import { WorkSharing } from './work-sharing.js';

/** So that a small crawl starts few threads, however slow its callbacks are. */
const LEAST_REQUESTS_PER_THREAD = 10;
/** A smaller reparse is over before threads would pay. */
const LEAST_REQUESTS_FOR_HINT = 1000;
/** A smaller one is over before the thread that reads ahead has started. */
const LEAST_REQUESTS_FOR_READER = 200;
const LOOKAHEAD_PER_THREAD = 128;
const REMOTE_LOOKAHEAD = 512;

export interface ReplayJob extends Job {
  /** Threads for a `parallel` spider. By default this one works too, beside one for each other core. */
  readonly workers?: number;
  readonly fetchMissing?: boolean;
  /** A callback to run on each stored page, in place of the spider's start requests. */
  readonly everyPage?: string;
  /** Runs the callbacks in place of threads. */
  readonly remote?: Remote;
}

function countThreads({ loaded: { spider }, workers, signals }: ReplayJob, crawl: RunHistory): number {
  if (workers === 0) return 0;
  if (!spider.parallel) {
    const hint = `"${spider.name}" runs on one thread. If its callbacks keep no state, set parallel = true to use every core.`;
    if (workers !== undefined || crawl.length >= LEAST_REQUESTS_FOR_HINT) signals.emit('note', hint);
    return 0;
  }
  const changed = stateStillIn(
    spider,
    Array.from(crawl.notes(CHANGED_STATE), ([name]) => name),
  );
  if (changed.length === 0)
    return workers ?? Math.min(availableParallelism() - 1, Math.ceil(crawl.length / LEAST_REQUESTS_PER_THREAD));
  signals.emit('note', `In the crawl, ${describeState(spider, changed)} So the reparse runs on one thread.`);
  return 0;
}

function startPool({ loaded, args, settings, signals }: ReplayJob, size: number): ThreadPool {
  const onNote: ThreadPoolOptions['onNote'] = (line, entry) => void signals.emit('note', line, entry);
  const onDeath = (cause: string): void => void signals.emit('fault', new WeirError(cause));
  const pool = new ThreadPool({ loaded, args, settings, kind: 'reparse' }, { size, overlaps: false, onNote, onDeath });
  pool.open().catch((error: unknown) => signals.emit('fault', error));
  return pool;
}

function isWorthReadingAhead(crawl: RunRecord, history: RunHistory): boolean {
  return history.length >= LEAST_REQUESTS_FOR_READER && availableParallelism() > 1 && crawl.hasPagesOutside !== true;
}

/** A spider with no start requests goes over all of an import's pages. */
async function* orEveryPage(
  starts: AsyncIterable<QueuedRequest>,
  store: Store,
  crawl: RunRecord,
): AsyncIterable<QueuedRequest> {
  let isEmpty = true;
  for await (const request of starts) {
    isEmpty = false;
    yield request;
  }
  if (isEmpty) yield* listEveryPage(store, crawl, 'parse');
}

async function runReplay(store: Store, crawl: RunRecord, run: RunRecord, job: ReplayJob): Promise<Result> {
  const { loaded, settings, signals, everyPage, remote } = job;
  const isEveryPage = everyPage !== undefined;
  const declared = readDeclarations(loaded, settings);
  const history = store.historyOf(crawl);
  const place: Placement = isEveryPage ? () => IN_TURN : placeAsCrawled(history);
  const jobState = store.openJobState(run, { place, filterRedirect, offsite: declared.offsite, signals });
  const recording = new Recording(store, crawl, run, jobState, isEveryPage);
  const context = { loaded, settings, signals, store, run, jobState };
  const fetcher =
    job.fetchMissing === true ? await (await import('./missing-fetcher.js')).MissingFetcher.open(context) : undefined;

  const threads = remote === undefined ? countThreads(job, history) : 0;
  const isShared = threads > 0 && job.workers === undefined;
  const pool = threads > 0 && !isShared ? startPool(job, threads) : undefined;
  const readsAhead = pool === undefined && remote === undefined && isWorthReadingAhead(crawl, history);
  const readAhead = readsAhead ? new ReadAhead() : undefined;
  const startHelpers = (): ThreadPool => {
    // Each reads its own pages.
    void readAhead?.close();
    order.setWorksAhead(true);
    return startPool(job, threads);
  };
  const sharing = isShared ? new WorkSharing(threads, history.length, startHelpers) : undefined;
  // Whether or not threads come to help, so that the verdict doesn't depend on the machine's speed.
  const fields = isShared ? new FieldWatch(loaded.spider) : undefined;
  const isKnown = buildLinkTest(jobState, settings.maxDepth);
  const inline = new InlineExecutor(loaded, settings, { stopsAtTimeout: true });
  const executor = remote?.executor ?? pool ?? inline;
  const lookahead = remote === undefined ? Math.max(threads + 1, 2) * LOOKAHEAD_PER_THREAD : REMOTE_LOOKAHEAD;
  // A download may lead to a private host that a later start request names. This thread is busy with those anyway.
  const headStart = fetcher === undefined && executor !== inline ? lookahead : 0;
  const order = new ReplayOrder(jobState, signals, lookahead, headStart);
  order.setWorksAhead(executor !== inline || fetcher !== undefined);
  const scraper = new ReplayScraper({
    recording,
    readAhead,
    order,
    pool,
    sharing,
    fetcher,
    isKnown,
    cache: store.cache,
    isRemote: remote !== undefined,
    scraper: new Scraper({ ...declared, executor, isKnown }),
  });

  if (fetcher !== undefined && !isEveryPage) signals.on('startRequestRead', ({ url }) => fetcher.chain.addStart(url));
  const readStarts = (): AsyncIterable<QueuedRequest> => {
    const starts = executor === inline ? inline.startRequests() : watchFields(inline.startRequests(), job);
    return crawl.imported === true ? orEveryPage(starts, store, crawl) : starts;
  };

  let closed: Promise<unknown> | undefined;
  const close = async (): Promise<void> => {
    const others = [fetcher?.close(), readAhead?.close()];
    const [changed = []] = await Promise.all([remote?.finish() ?? (pool ?? sharing)?.close(), ...others]);
    signals.emit('stateChanged', [...changed, ...(fields?.look() ?? [])]);
  };
  const engine = new Engine({
    jobState,
    signals,
    clock: SYSTEM_CLOCK,
    limits: NO_LIMITS,
    offsite: declared.offsite,
    scheduler: order,
    starts: isEveryPage ? listEveryPage(store, crawl, everyPage) : readStarts(),
    isEager: true,
    scrape: (claim) => scraper.scrape(claim),
    files: new ItemFiles({ ...context, executor: inline, network: fetcher }),
    review: (fetcher?.chain.redirects ?? new RedirectChains(context)).review,
    settle: () => (closed = close()),
  });
  const crawled = history.length;
  const readFraction = (): number => {
    const done = store.historyOf(run).length;
    return done / Math.max(done + Math.max(crawled - (order.position ?? crawled), jobState.pending), 1);
  };
  try {
    readAhead?.start(store.folder, crawl.id);
    return await runCrawler(job, { store, run, jobState, isResumed: false, engine, readFraction, isEveryPage });
  } finally {
    // The engine never ran if an output could not be opened.
    await (closed ?? close()).catch(() => {});
  }
}

/** Makes a new run, in which the job's spider goes over a crawl's pages from its start requests. */
export async function replay(store: Store, crawl: RunRecord, job: ReplayJob): Promise<Result> {
  // A mistake in the spider must be found before there is a run.
  readDeclarations(job.loaded, job.settings);
  if (job.everyPage !== undefined) checkCallback(job.loaded.spider, job.everyPage);
  const fetchesMissing = job.fetchMissing === true || undefined;
  noteOtherRules(job, crawl);
  const { dedupe } = crawl;
  const run = store.beginRun({
    ...describeRun(job, store),
    dedupe,
    kind: 'reparse',
    replays: crawl.id,
    fetchesMissing,
  });
  try {
    return await runReplay(store, crawl, run, job);
  } finally {
    store.removeWorkFolder(run);
  }
}
