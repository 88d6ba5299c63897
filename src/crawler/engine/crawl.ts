import { setImmediate, setTimeout } from 'node:timers/promises';
import { isSuccess } from '../../document/request/statuses.js';
import { type Clock, SYSTEM_CLOCK } from '../../util/clock.js';
import { duration } from '../../util/printable.js';
import { BodyBudget } from '../downloader/body/budget.js';
import { Downloader } from '../downloader/downloader.js';
import { InlineExecutor } from '../executor/inline-executor.js';
import { buildLinkTest } from '../executor/known-links.js';
import { Quarantine, type Watch } from '../executor/quarantine.js';
import { StateKeeper } from '../executor/state/state-keeper.js';
import type { Watchdog } from '../executor/watchdog.js';
import { ItemFiles } from '../files/item-files.js';
import { DownloadChain } from '../middleware/chain.js';
import { filterRedirect } from '../middleware/redirect/duplicates.js';
import { placeRequest } from '../middleware/redirect/middleware.js';
import { withBuiltInNames } from '../model/dedupe-rules.js';
import type { Claim } from '../model/job-state.js';
import type { StoredResponse } from '../model/response.js';
import { Scheduler } from '../scheduler/scheduler.js';
import type { SharedHosts } from '../scheduler/shared-hosts.js';
import { StoreBeingPruned } from '../storage/process-registry.js';
import { STORE_RULES } from '../storage/settings.js';
import { Store } from '../storage/store.js';
import { hasSameCode, type RunRecord } from '../storage/tables.js';
import { isDelivering, refuseToAbandon } from './change-delivery.js';
import { Engine } from './engine.js';
import { describeRun, type Job, noteOtherRules, readDeclarations, type Remote, type Result } from './job.js';
import { withRunOpen } from './lifecycle.js';
import { runCrawler, watchFields } from './run.js';
import { Scraper } from './scraper.js';

const PRUNE_POLL_MS = 100;

export interface CrawlJob extends Job {
  /** Begin a new run even if there is one to resume. */
  readonly fresh: boolean;
  /**
   * Until `forget` is called, the same command resumes a finished run, and finds nothing left to do. A command calls it
   * as it exits, so that a kill just before can't make the next one append every item again.
   */
  readonly onFinished?: (forget: () => void) => void;
  readonly clock?: Clock;
  /** The hosts that the command's other spiders may ask too. */
  readonly hosts?: SharedHosts;
}

/** The same command resumes: that is the same spider and arguments. Settings and outputs may differ. */
function findRunToResume(job: CrawlJob, store: Store): RunRecord | undefined {
  const details = describeRun(job, store);
  const latest = store.crawlsOf(details.spider).find(({ argsDigest }) => argsDigest === details.argsDigest);
  const isUnfinished = latest !== undefined && (latest.finishedAt === null || store.hasWorkFolder(latest));
  if (isUnfinished && job.fresh) refuseToAbandon(store, latest);
  if (!isUnfinished || job.fresh) return undefined;
  const ageMs = Date.now() - latest.startedAt;
  if (ageMs < (job.settings.resumeWithinMs ?? Infinity) || isDelivering(store, latest)) return latest;
  job.signals.emit(
    'note',
    `Crawl ${latest.id} began ${duration(ageMs / 1000)} ago, which is past resumeWithinMs, so a new one starts.`,
  );
  return undefined;
}

function beginOrResume(job: CrawlJob, store: Store, resumed: RunRecord | undefined): RunRecord {
  const details = describeRun(job, store);
  const dedupe = withBuiltInNames(job.settings);
  if (resumed === undefined) return store.beginRun({ ...details, dedupe, kind: 'crawl', replays: null });
  noteOtherRules(job, resumed);
  if (!hasSameCode(resumed, details))
    job.signals.emit(
      'note',
      'The spider has changed since this crawl began. For items from the new code alone, run weir reparse once it ends.',
    );
  return store.updateRun(resumed, { ...details, stoppedAt: null, finishedAt: null, verdict: undefined });
}

/** The bodies of unsent requests must not outlast the chance of a resume. Pages and items stay. */
function clearUpAfterSuperseded(crawls: readonly RunRecord[], store: Store): void {
  const commands = new Set<string>();
  for (const run of crawls) {
    if (commands.has(run.argsDigest)) store.removeWorkFolder(run);
    commands.add(run.argsDigest);
  }
}

/** So that hosts are not idle while callbacks run. undici writes a request in the turn of the event loop after it gets it. */
async function letRequestsLeave(): Promise<void> {
  await setImmediate();
  await setImmediate();
}

async function crawlInto(
  store: Store,
  downloader: Downloader,
  job: CrawlJob,
  resumed: RunRecord | undefined,
  remote: Remote | undefined,
  watchdog: Watchdog,
): Promise<Result> {
  const { loaded, settings, signals, clock = SYSTEM_CLOCK } = job;
  const declared = readDeclarations(loaded, settings);
  const run = beginOrResume(job, store, resumed);
  const jobState = store.openJobState(run, { place: placeRequest, filterRedirect, offsite: declared.offsite, signals });
  // After a crash, the last request may have left just now.
  const lastSentAt = resumed && Math.min(resumed.stoppedAt ?? Infinity, clock.now());
  const scheduler = new Scheduler(jobState, settings, clock, signals, lastSentAt, remote);
  const shared = { jobState, scheduler, signals, clock, bodies: new BodyBudget() };

  // A callback on another machine can't kill this process, or change this copy of the spider.
  const note = (line: string): void => void signals.emit('note', line);
  // Outputs that wait together are committed together, which would pass maxItems.
  const mayGather = settings.concurrency > 1 && settings.maxItems === null;
  const state = remote ? undefined : new StateKeeper(loaded.spider, jobState, store.workFolderOf(run), note, mayGather);
  const terms = [run.codeDigest, run.importsDigest, settings.callbackTimeoutMs].join(' ');
  const quarantine = new Quarantine(store.workFolderOf(run), jobState, terms);
  watchdog.onCulprit = ({ request }) => quarantine.blame(request);
  const watch: Watch = (claim, step, beforeWaiting) => quarantine.watch(claim, step, beforeWaiting);
  const watchCallback: Watch | undefined =
    state &&
    ((claim, step) =>
      state.run(
        claim,
        () => engine.wants(claim),
        () => watch(claim, step),
      ));

  const chain = new DownloadChain(
    { ...shared, loaded, settings, store, run, watch, hosts: job.hosts, isNewRun: resumed === undefined },
    remote ?? downloader,
  );
  signals.on('startRequestRead', ({ url }) => chain.addStart(url));
  const executor = new InlineExecutor(loaded, settings, { written: () => jobState.written() });
  const scraper = new Scraper({
    ...declared,
    executor: remote?.executor ?? executor,
    isKnown: buildLinkTest(jobState, settings.maxDepth),
    watch: watchCallback,
    retry: chain.retry,
  });
  const mustCommit = state && ((claim: Claim): boolean => state.mustCommit(claim));
  const forFiles = { settings, store, run, executor, network: { chain, scheduler }, watch: watchCallback };
  const engine: Engine = new Engine({
    ...shared,
    files: new ItemFiles({ ...shared, ...forFiles, hasChangedState: mustCommit }),
    limits: settings,
    offsite: declared.offsite,
    starts: state?.watchStarts(executor.startRequests()) ?? watchFields(executor.startRequests(), job),
    isEager: false,
    async scrape(claim, lease) {
      let response: StoredResponse;
      try {
        response = await chain.fetch(claim, lease);
      } catch (error) {
        return scraper.recover(claim, error);
      }
      // A redirect must be queued before others take its place. With no cache, gates rely on that for a meta refresh too.
      if (isSuccess(response.status) && settings.cache !== 'off' && remote === undefined) await letRequestsLeave();
      return scraper.scrape(claim, response);
    },
    review: chain.redirects.review,
    mustCommit,
    async settle() {
      await chain.close();
      state?.finish();
      if (remote !== undefined) signals.emit('stateChanged', await remote.finish());
    },
  });
  try {
    // The count of crashes must be safe before the code that caused one runs again.
    await jobState.written();
    return await runCrawler(job, { store, run, isResumed: resumed !== undefined, engine, jobState });
  } finally {
    quarantine.close();
    clearUpAfterSuperseded(store.crawlsOf(run.spider), store);
  }
}

async function crawlAlone(store: Store, downloader: Downloader, job: CrawlJob): Promise<Result> {
  store.lockCrawlsOf(job.loaded.spider.name);
  const resumed = findRunToResume(job, store);
  const facts = { kind: 'crawl', isResumed: resumed !== undefined } as const;
  return withRunOpen(job, facts, store, (remote, watchdog) =>
    crawlInto(store, downloader, job, resumed, remote, watchdog),
  );
}

/** With `keepRuns`, another spider's command may be pruning, and that must not cost this one its day. */
async function openStore({ settings, signal, signals }: CrawlJob): Promise<Store> {
  for (let tries = 0; ; tries++) {
    try {
      return new Store(settings.dataDir, settings.pageStore);
    } catch (error) {
      if (!(error instanceof StoreBeingPruned) || signal.aborted) throw error;
      if (tries === 0) signals.emit('note', 'Waiting for a prune of the store to end.');
      await setTimeout(PRUNE_POLL_MS);
    }
  }
}

export async function crawl(job: CrawlJob): Promise<Result> {
  // Most spiders download nothing, and need no such folder.
  if (job.settings.filesStore !== STORE_RULES.filesStore.fallback)
    await (await import('../files/file-store.js')).checkFileStore(job.settings);
  const downloader = new Downloader(job.settings);
  try {
    const store = await openStore(job);
    const result = await crawlAlone(store, downloader, job).finally(() => store.close());
    const { onFinished = (forget): void => forget() } = job;
    if (result.stoppedBy === undefined) onFinished(() => store.removeWorkFolder(result.run));
    return result;
  } finally {
    await downloader.close();
  }
}
