import type { Visitor } from '../crawl/visitor.js';
import type { Claim } from '../model/seams.js';
import { isIdempotent, type Outcome } from '../model/visit.js';
import type { PageCache } from '../store/page-cache.js';
import { asStored } from './every-page.js';
import type { MissingFetcher } from './missing-fetcher.js';
import type { Finish, ReplayOrder } from './order.js';
import type { Recording } from './recording.js';
import type { Performer, Source } from './task.js';

export interface ReplayParts {
  readonly recording: Recording;
  readonly cache: PageCache;
  readonly order: ReplayOrder;
  readonly performer: Performer;
  /** Present with `--fetch-missing`. */
  readonly fetcher: MissingFetcher | undefined;
}

/** Finds each visit's response and runs its callback, as far ahead of its commit as the spider allows. */
export function replayVisitor({ recording, cache, order, performer, fetcher }: ReplayParts): Visitor {
  async function substituteFor(claim: Claim): Promise<Source> {
    const failure = await recording.absenceOf(claim);
    // An unsafe request that failed may still have had its effect.
    const mayAsk = failure.kind === 'missing' || (failure.kind !== 'crash' && isIdempotent(claim.visit));
    return fetcher !== undefined && mayAsk ? fetcher.fetch(claim) : { failure };
  }

  async function perform(claim: Claim, source: Source): Promise<Outcome> {
    return (await performer.perform({ claim, source })) ?? perform(claim, await substituteFor(claim));
  }

  /** Lets downloads overlap, although the callbacks run one at a time. */
  async function fetchedIfAbsent(claim: Claim, runs: readonly number[]): Promise<Source> {
    for (const run of runs) if ((await cache.record(run, claim.exchange)) !== undefined) return { runs };
    return substituteFor(claim);
  }

  async function workAhead(claim: Claim): Promise<Finish> {
    const runs = recording.runsFor(claim);
    if (performer.runsAhead) {
      const outcome = await perform(claim, { runs });
      return () => outcome;
    }
    const source = fetcher === undefined ? { runs } : await fetchedIfAbsent(claim, runs);
    return () => perform(claim, source);
  }

  return (claim) => order.inOrder(claim, workAhead(asStored(claim)));
}
