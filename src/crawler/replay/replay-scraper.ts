import type { CallbackOutput } from '../model/executor.js';
import type { Claim } from '../model/job-state.js';
import { isIdempotent } from '../model/queued-request.js';
import { askAgain } from '../model/redirect-chain.js';
import type { PageCache } from '../storage/page-cache.js';
import { asStored } from './every-page.js';
import type { MissingFetcher } from './missing-fetcher.js';
import type { Finish, ReplayOrder } from './order.js';
import type { Recording } from './recording.js';
import type { ReplayExecutor, ResponseSource } from './task.js';

export interface ReplayParts {
  readonly recording: Recording;
  readonly cache: PageCache;
  readonly order: ReplayOrder;
  readonly performer: ReplayExecutor;
  /** Present with `--fetch-missing`. */
  readonly fetcher: MissingFetcher | undefined;
}

/** Finds each request's response and runs its callback, as far ahead of its commit as the spider allows. */
export function replayScraper({
  recording,
  cache,
  order,
  performer,
  fetcher,
}: ReplayParts): (claim: Claim) => Promise<CallbackOutput> {
  async function substituteFor(claim: Claim): Promise<ResponseSource> {
    const failure = await recording.absenceOf(claim);
    // An unsafe request that failed may still have had its effect.
    const mayAsk = failure.kind === 'missing' || (failure.kind !== 'crash' && isIdempotent(claim.request));
    return fetcher !== undefined && mayAsk ? fetcher.fetch(claim) : { failure };
  }

  async function perform(claim: Claim, source: ResponseSource): Promise<Finish> {
    const result = await performer.perform({ claim, source });
    if (result === null) return perform(claim, await substituteFor(claim));
    return typeof result === 'function' ? result : () => result;
  }

  /** Lets downloads overlap, although the callbacks run one at a time. */
  async function fetchedIfAbsent(claim: Claim, runs: readonly number[]): Promise<ResponseSource> {
    for (const run of runs) if ((await cache.record(run, claim.fingerprint)) !== undefined) return { runs };
    return substituteFor(claim);
  }

  async function leaveForItsTurn(claim: Claim, runs: readonly number[]): Promise<Finish> {
    const source = fetcher === undefined ? { runs } : await fetchedIfAbsent(claim, runs);
    return () => perform(claim, source).then((finish) => finish());
  }

  return (given) => {
    const claim = asStored(given);
    const runs = recording.locate(claim);
    if (typeof runs === 'string') {
      const finish: Finish = () => askAgain(claim.request, runs);
      return order.inOrder(given, Promise.resolve(finish));
    }
    return order.inOrder(given, performer.runsAhead ? perform(claim, { runs }) : leaveForItsTurn(claim, runs));
  };
}
