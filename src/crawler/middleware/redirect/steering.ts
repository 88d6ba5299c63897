/** Wires the following of redirects into a crawl. */
import type { EngineParts } from '../../engine/engine.js';
import type { Scraper } from '../../engine/scraper.js';
import type { JobState } from '../../model/interfaces.js';
import type { Scheduler } from '../../scheduler/scheduler.js';
import type { Settings } from '../../spider/settings.js';
import type { Store } from '../../storage/store.js';
import type { RunRecord } from '../../storage/tables.js';
import type { Wire } from '../wire.js';
import { Chains, type Judge, NOTHING } from './chains.js';
import { knownTo, liveJudge, recordedJudge } from './judges.js';
import { Solo } from './solo.js';

export interface SteeringParts {
  readonly store: Store;
  readonly run: RunRecord;
  readonly jobState: JobState;
  readonly scheduler: Scheduler;
  readonly wire: Wire;
  readonly settings: Settings;
}

function judgeOf({ store, run, jobState, wire, settings }: SteeringParts): Judge {
  const { fingerprints } = jobState;
  const isKnown = knownTo(store.historyOf(run), fingerprints);
  const hasCookieSince = (url: string, time: number): boolean => wire.hasCookieSince(url, time);
  const live = liveJudge({ isKnown, hasCookieSince, keepsAnswers: settings.cache !== 'off' }, fingerprints);
  if (settings.cache !== 'prefer') return live;
  // Stored answers make sense only in the order in which they were given.
  const earlier = store.crawlsOf(run.spider).flatMap((each) => (each.id === run.id ? [] : [store.historyOf(each)]));
  const recorded = recordedJudge(earlier, fingerprints, live);
  return (claim, next, detours) => ((next.chain?.askedAt ?? 0) < run.startedAt ? recorded : live)(claim, next, detours);
}

/** Restarted chains run alone, and there is no request for a page that another chain has brought in. */
export function steering(
  scraper: Scraper,
  parts: SteeringParts,
): Pick<EngineParts, 'request' | 'chains' | 'onCommitted'> {
  const chains = new Chains(parts.jobState, parts.jobState.fingerprints, judgeOf(parts));
  const solo = new Solo(parts.scheduler, parts.jobState);
  const unlessLanded: Scraper = (claim, lease) => {
    if (!chains.hasLanded(claim)) return scraper(claim, lease);
    lease.end();
    return Promise.resolve(NOTHING);
  };
  return {
    chains,
    request: (claim, lease) =>
      claim.request.restarts === undefined ? unlessLanded(claim, lease) : solo.request(claim, lease, unlessLanded),
    onCommitted: (claim) => solo.committed(claim),
  };
}
