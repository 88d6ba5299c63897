import { SYSTEM_CLOCK } from '../../util/clock.js';
import { hostOf } from '../../util/urls.js';
import { Downloader } from '../downloader/downloader.js';
import type { Job } from '../engine/job.js';
import { UNWATCHED } from '../engine/scraper.js';
import type { Stats } from '../engine/stats.js';
import { LiveFetcher } from '../middleware/live-fetcher.js';
import type { Claim, JobState } from '../model/interfaces.js';
import { FetchError } from '../model/queued-request.js';
import { Scheduler, type Start } from '../scheduler/scheduler.js';
import { Postponed } from '../scheduler/slot-lease.js';
import type { Store } from '../storage/store.js';
import type { RunRecord } from '../storage/tables.js';
import { pageSourcesOf } from './runs.js';
import type { ResponseSource } from './task.js';

/** The session, the hosts that the user named and their credentials, what hosts have asked for, and the unsafe requests that were sent. */
const INHERITED_NOTES = ['cookies', 'named', 'origins', 'credentials', 'hosts', 'sent'];

export interface MissingFetcherParts {
  readonly job: Job;
  readonly store: Store;
  readonly run: RunRecord;
  readonly jobState: JobState;
  readonly summary: Stats;
  readonly onError: (error: unknown) => void;
}

/** Downloads for a reparse as its crawl would: with its cookies, by robots.txt, and at each host's pace. */
export class MissingFetcher {
  private readonly downloader: Downloader;
  private readonly scheduler: Scheduler;
  private readonly fetcher: LiveFetcher;
  private readonly asked: Map<number, (source: ResponseSource) => void> = new Map();
  private readonly underWay: Set<Promise<void>> = new Set();
  private isClosed: boolean = false;

  private constructor(
    private readonly parts: MissingFetcherParts,
    lastSentAt: number,
  ) {
    const { job, store, run, jobState, summary, onError } = parts;
    // The pages are fetched in order to be kept.
    const settings = { ...job.settings, cache: 'revalidate' } as const;
    const clock = SYSTEM_CLOCK;
    const noFrontier = { slotKeys: () => [], peek: () => undefined, claim: () => undefined };
    const scheduler = new Scheduler(
      { ...noFrontier, notes: (topic) => jobState.notes(topic) },
      settings,
      clock,
      lastSentAt,
    );
    scheduler.onChange = () => queueMicrotask(() => this.startWhatMay());
    this.scheduler = scheduler;
    this.downloader = new Downloader(settings);
    this.fetcher = new LiveFetcher({
      jobState,
      scheduler,
      settings,
      summary,
      clock,
      loaded: job.loaded,
      cache: store.cache,
      run: run.id,
      downloader: this.downloader,
      watch: UNWATCHED,
      onNote: (line) => job.observer.note(line),
      onError,
    });
  }

  /** Takes over from the runs that have downloaded for this crawl. */
  static async open(parts: MissingFetcherParts): Promise<MissingFetcher> {
    const { store, run, jobState } = parts;
    const sources = pageSourcesOf(store, run);
    const earlier = store.runs().filter(({ id }) => id !== run.id && sources.includes(id));
    for (const each of earlier.toReversed())
      for (const topic of INHERITED_NOTES)
        for (const [key, value] of store.historyOf(each).notes(topic)) jobState.notes(topic).set(key, value);
    await jobState.written();
    return new MissingFetcher(parts, Math.max(...earlier.map(({ stoppedAt }) => stoppedAt ?? SYSTEM_CLOCK.now())));
  }

  /** Allows a host that the user named to be at a private address. */
  name(hostname: string): void {
    this.fetcher.wire.name(hostname);
  }

  nameStart(url: string): void {
    this.fetcher.wire.nameStart(url);
  }

  hasCookieSince(url: string, time: number): boolean {
    return this.fetcher.wire.hasCookieSince(url, time);
  }

  fetch(claim: Claim): Promise<ResponseSource> {
    const { url, depth, redirectedFrom } = claim.request;
    if (depth === 0 && redirectedFrom === undefined) this.nameStart(url);
    return new Promise((resolve) => {
      this.asked.set(claim.id, resolve);
      this.scheduler.postpone({ ...claim, slotKey: hostOf(url) }, 0);
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.scheduler.close();
    await Promise.all([...this.underWay, this.fetcher.close()]);
    await this.downloader.close();
  }

  private startWhatMay(): void {
    while (!this.isClosed) {
      const start = this.scheduler.next(true);
      if (start === undefined) return;
      const attempt = this.attempt(start).finally(() => this.underWay.delete(attempt));
      this.underWay.add(attempt);
    }
  }

  private async attempt({ claim, lease }: Start): Promise<void> {
    let source: ResponseSource;
    try {
      source = { response: await this.fetcher.fetch(claim, lease) };
    } catch (error) {
      if (error instanceof Postponed) return this.scheduler.postpone(claim, error.ms);
      if (!(error instanceof FetchError)) return this.parts.onError(error);
      source = { failure: { kind: error.kind, reason: error.reason, message: error.message, status: error.status } };
    } finally {
      lease.end();
    }
    this.asked.get(claim.id)?.(source);
    this.asked.delete(claim.id);
  }
}
