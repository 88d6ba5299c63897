import { setImmediate } from 'node:timers/promises';
import type { Scraper } from '../engine/scraper.js';
import type { ThreadPool } from '../executor/thread-pool.js';
import { FetchError } from '../model/errors.js';
import type { CallbackOutput, LinkTest } from '../model/executor.js';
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
  readonly readAhead: ReadAhead | undefined;
  readonly order: ReplayOrder;
  /** Its executor is the pool or the workers, if there are any. */
  readonly scraper: Scraper;
  readonly pool: ThreadPool | undefined;
  /** In place of a pool that runs all the callbacks. */
  readonly sharing: WorkSharing | undefined;
  readonly isRemote: boolean;
  readonly isKnown: LinkTest;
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
    const { order, pool, isRemote, fetcher } = this.parts;
    const claim = withStoredFingerprint(given);
    // A restarted chain must be alone at its host, so it is not fetched ahead.
    if (fetcher !== undefined && claim.request.restarts !== undefined)
      return order.inOrder(given, () => this.run(claim));
    if (pool !== undefined || isRemote) return order.inOrder(given, this.runAhead(claim));
    return order.inOrder(given, fetcher === undefined ? this.defer(claim) : this.fetchAndDefer(claim));
  }

  private async runAhead(claim: Claim): Promise<Finish> {
    const { pool } = this.parts;
    const finish = pool && (await this.runOn(pool, claim));
    if (finish) return finish;
    const output = await this.run(claim);
    return () => output;
  }

  /** A thread reads a plain page by itself. What any other response leads to is decided here. */
  private async runOn(pool: ThreadPool, claim: Claim): Promise<Finish | null> {
    const runs = this.parts.recording.locate(claim);
    return 'requests' in runs ? () => runs : pool.runStored(claim.request, runs, claim.fingerprint, this.parts.isKnown);
  }

  /** Downloads overlap, although callbacks don't. */
  private async fetchAndDefer(claim: Claim): Promise<Finish> {
    const runs = this.parts.recording.locate(claim);
    const isAtHand = 'requests' in runs || (await this.isStored(claim, runs));
    return this.defer(claim, isAtHand ? undefined : await this.findSubstitute(claim));
  }

  /** On this thread, callbacks run one at a time, and in order unless threads share them. */
  private defer(claim: Claim, substitute?: StoredResponse | FetchError): Finish | Promise<Finish> {
    const { sharing } = this.parts;
    const runHere = (): Promise<CallbackOutput> => {
      const known = substitute ?? this.takeAhead(claim);
      return known === undefined ? this.run(claim) : this.answer(claim, known);
    };
    if (sharing === undefined)
      return () => (performance.now() < this.sliceEnd ? runHere() : this.startSlice().then(runHere));
    return sharing.add({
      runHere: () => runHere().then((output) => () => output),
      runOn: substitute === undefined ? (pool) => this.runOn(pool, claim) : undefined,
    });
  }

  private takeAhead(claim: Claim): StoredResponse | undefined {
    const { readAhead, recording, sharing, order } = this.parts;
    const position = readAhead && recording.findPosition(claim);
    // Shared callbacks run ahead of their turn.
    return position === undefined ? undefined : readAhead?.take(position, sharing && order.position);
  }

  private async startSlice(): Promise<void> {
    await setImmediate();
    this.sliceEnd = performance.now() + SLICE_MS;
  }

  private async run(claim: Claim): Promise<CallbackOutput> {
    const runs = this.parts.recording.locate(claim);
    if ('requests' in runs) return runs;
    const stored = await firstStored(this.pages, runs, claim.fingerprint);
    return this.answer(claim, stored ?? (await this.findSubstitute(claim)));
  }

  private answer(claim: Claim, answer: StoredResponse | FetchError): Promise<CallbackOutput> {
    const { scraper } = this.parts;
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
