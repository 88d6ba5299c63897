import PQueue from 'p-queue';
import { SYSTEM_CLOCK } from '../../util/clock.js';
import { hostOf } from '../../util/urls.js';
import { Downloader } from '../downloader/downloader.js';
import { DownloadChain } from '../middleware/chain.js';
import { waitOutRetries } from '../middleware/lookahead.js';
import type { MiddlewareContext } from '../middleware/middleware.js';
import { FetchError, Postponed } from '../model/errors.js';
import type { Claim } from '../model/job-state.js';
import type { StoredResponse } from '../model/response.js';
import { Scheduler } from '../scheduler/scheduler.js';
import { isMidRestart } from './order.js';
import { listPageSources } from './runs.js';

/** The session, the hosts that the user named and their credentials, what hosts have asked for, and the unsafe requests that were sent. */
const INHERITED_NOTES = ['cookies', 'proxies', 'named', 'origins', 'credentials', 'hosts', 'sent'];

const POLL_MS = 5;

type Context = Omit<MiddlewareContext, 'scheduler' | 'clock'>;

/** Downloads for a reparse through a crawl's chain: with its cookies, by robots.txt, and at each host's pace. */
export class MissingFetcher {
  readonly chain: DownloadChain;
  private readonly downloader: Downloader;
  readonly scheduler: Scheduler;
  private readonly underWay: PQueue = new PQueue();
  /** Ends the hold on the host of the restarted chain that is under way. */
  private release: (() => void) | undefined;

  private constructor(context: Context, lastSentAt: number) {
    const { jobState, signals } = context;
    // The pages are fetched in order to be kept.
    const settings = { ...context.settings, cache: 'revalidate' } as const;
    const noFrontier = {
      slotKeys: () => [],
      peek: () => undefined,
      claim: () => undefined,
      notes: jobState.notes.bind(jobState),
    };
    this.scheduler = new Scheduler(noFrontier, settings, SYSTEM_CLOCK, signals, lastSentAt);
    this.downloader = new Downloader(settings);
    this.chain = new DownloadChain(
      { ...context, settings, scheduler: this.scheduler, clock: SYSTEM_CLOCK },
      this.downloader,
    );
    signals.on('committing', (claim) => {
      if (this.release === undefined || isMidRestart(claim, jobState)) return;
      this.release();
      this.release = undefined;
    });
  }

  /** Takes over from the runs that have downloaded for this crawl. */
  static async open(context: Context): Promise<MissingFetcher> {
    const { store, run, jobState } = context;
    const sources = listPageSources(store, run);
    const earlier = store.runs().filter(({ id }) => id !== run.id && sources.includes(id));
    for (const each of earlier.toReversed())
      for (const topic of INHERITED_NOTES)
        for (const [key, value] of store.historyOf(each).notes(topic)) jobState.notes(topic).set(key, value);
    await jobState.written();
    return new MissingFetcher(context, Math.max(...earlier.map(({ stoppedAt }) => stoppedAt ?? SYSTEM_CLOCK.now())));
  }

  fetch(claim: Claim): Promise<StoredResponse | FetchError> {
    const { url, depth, redirectedFrom, restarts } = claim.request;
    if (depth === 0 && redirectedFrom === undefined) this.chain.addStart(url);
    // A cookie that is newer than this may be a gate's.
    claim.askedAt = Date.now();
    return this.underWay.add(() => (restarts === undefined ? this.fetchWithRetries(claim) : this.fetchAlone(claim)));
  }

  async close(): Promise<void> {
    this.scheduler.close();
    await Promise.all([this.underWay.onIdle(), this.chain.close()]);
    await this.downloader.close();
  }

  /** As in a crawl, nothing else is asked of a host while a restarted chain passes its gate. */
  private async fetchAlone(claim: Claim): Promise<StoredResponse | FetchError> {
    const { scheduler, chain } = this;
    const { url, redirectedFrom } = claim.request;
    const host = hostOf(redirectedFrom?.[0] ?? url);
    this.release ??= scheduler.hold(host);
    while (scheduler.countInFlight(host) > 0 && !scheduler.isClosed) await scheduler.sleep(POLL_MS);
    try {
      return await waitOutRetries(this, async () => chain.fetch(claim, await scheduler.acquire(hostOf(url))));
    } catch (error) {
      if (error instanceof FetchError) return error;
      throw error;
    }
  }

  private async fetchWithRetries(claim: Claim): Promise<StoredResponse | FetchError> {
    for (;;) {
      try {
        return await this.chain.fetch(claim);
      } catch (error) {
        if (error instanceof FetchError) return error;
        if (!(error instanceof Postponed) || this.scheduler.isClosed) throw error;
        if (error.ms > 0) await this.scheduler.sleep(error.ms);
      }
    }
  }
}
