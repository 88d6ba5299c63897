import { setImmediate } from 'node:timers/promises';
import type { Scraper } from '../engine/scraper.js';
import type { ThreadPool } from '../executor/thread-pool.js';
import { FetchError } from '../model/errors.js';
import type { CallbackOutput } from '../model/executor.js';
import type { Claim } from '../model/job-state.js';
import { isIdempotent } from '../model/queued-request.js';
import type { Cache, StoredResponse } from '../model/response.js';
import { firstStored, type PageCache } from '../storage/page-cache.js';
import { withStoredFingerprint } from './every-page.js';
import type { MissingFetcher } from './missing-fetcher.js';
import type { Finish, ReplayOrder } from './order.js';
import type { ReadAhead } from './read-ahead.js';
import type { Recording } from './recording.js';
import type { WorkSharing } from './work-sharing.js';

/** How long callbacks may keep signals, timers and the job state's writes waiting. */
const SLICE_MS = 5;

export interface ReplayParts {
  readonly recording: Recording;
  readonly cache: PageCache;
  readonly readAhead: ReadAhead;
  readonly order: ReplayOrder;
  /** Its executor is the pool or the workers, if there are any. */
  readonly scraper: Scraper;
  readonly pool: ThreadPool | undefined;
  /** In place of a pool that runs all the callbacks. */
  readonly sharing: WorkSharing | undefined;
  readonly isRemote: boolean;
  /** Present with `--fetch-missing`. */
  readonly fetcher: MissingFetcher | undefined;
}

/** Finds each request's stored response and scrapes it, as far ahead of its commit as the spider allows. */
export class ReplayScraper {
  private readonly pages: Pick<Cache, 'get'>;
  private sliceEnd: number = 0;

  constructor(private readonly parts: ReplayParts) {
    const { cache, isRemote } = parts;
    // Pages leave for other machines as they are stored, still compressed.
    this.pages = isRemote ? { get: (run, fingerprint) => cache.getPacked(run, fingerprint) } : cache;
  }

  scrape(given: Claim): Promise<CallbackOutput> {
    const { recording, order, pool, isRemote } = this.parts;
    const claim = withStoredFingerprint(given);
    const runs = recording.locate(claim);
    if ('requests' in runs)
      return order.inOrder(
        given,
        Promise.resolve(() => runs),
      );
    return order.inOrder(given, pool !== undefined || isRemote ? this.runAhead(claim, runs) : this.defer(claim, runs));
  }

  /** A thread reads a plain page by itself. What any other response leads to is decided here. */
  private async runAhead(claim: Claim, runs: readonly number[]): Promise<Finish> {
    const finish = await this.parts.pool?.runStored(claim.request, runs, claim.fingerprint);
    if (finish) return finish;
    const output = await this.run(claim, runs);
    return () => output;
  }

  /** On this thread, callbacks run one at a time, and in order unless threads share them. Only downloads overlap. */
  private async defer(claim: Claim, runs: readonly number[]): Promise<Finish> {
    const mayLack = this.parts.fetcher !== undefined && !(await this.isStored(claim, runs));
    const substitute = mayLack ? await this.findSubstitute(claim) : undefined;
    const { readAhead, sharing } = this.parts;
    const readsAhead = substitute === undefined && runs.length > 0 && sharing?.hasThreads !== true;
    const ahead = readsAhead ? await readAhead.read(runs[0], claim.fingerprint) : undefined;
    const runHere = (): Promise<CallbackOutput> => {
      ahead?.release();
      return this.run(claim, runs, substitute ?? ahead?.response);
    };
    if (sharing === undefined)
      return () => (performance.now() < this.sliceEnd ? runHere() : this.startSlice().then(runHere));
    return sharing.add({
      runHere: () => runHere().then((output) => () => output),
      runOn: mayLack ? undefined : (pool) => pool.runStored(claim.request, runs, claim.fingerprint),
    });
  }

  private async startSlice(): Promise<void> {
    await setImmediate();
    this.sliceEnd = performance.now() + SLICE_MS;
  }

  private async run(
    claim: Claim,
    runs: readonly number[],
    known?: StoredResponse | FetchError,
  ): Promise<CallbackOutput> {
    const { scraper } = this.parts;
    const answer =
      known ?? (await firstStored(this.pages, runs, claim.fingerprint)) ?? (await this.findSubstitute(claim));
    return answer instanceof FetchError ? scraper.recover(claim, answer) : scraper.scrape(claim, answer);
  }

  private async isStored({ fingerprint }: Claim, runs: readonly number[]): Promise<boolean> {
    for (const run of runs) if ((await this.parts.cache.record(run, fingerprint)) !== undefined) return true;
    return false;
  }

  private async findSubstitute(claim: Claim): Promise<StoredResponse | FetchError> {
    const { recording, fetcher } = this.parts;
    const { kind, message, reason, status } = await recording.explainAbsence(claim);
    // An unsafe request that failed may still have had its effect.
    const mayAsk = kind === 'missing' || (kind !== 'crash' && isIdempotent(claim.request));
    return fetcher !== undefined && mayAsk ? fetcher.fetch(claim) : new FetchError(kind, message, reason, status);
  }
}
