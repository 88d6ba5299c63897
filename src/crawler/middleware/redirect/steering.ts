/** Wires the following of redirects into a crawl. */
import type { Ledger } from '../../model/interfaces.js';
import type { Settings } from '../../spider/settings.js';
import type { Store } from '../../storage/store.js';
import type { RunRecord } from '../../storage/tables.js';
import { Chains, type Judge, NOTHING } from './chains.js';
import type { EngineParts } from '../../engine/engine.js';
import { knownTo, liveJudge, recordedJudge } from './judges.js';
import type { Scheduler } from '../../scheduler/scheduler.js';
import { Solo } from './solo.js';
import type { Visitor } from '../../engine/scraper.js';
import type { Wire } from '../wire.js';

export interface SteeringParts {
  readonly store: Store;
  readonly run: RunRecord;
  readonly ledger: Ledger;
  readonly scheduler: Scheduler;
  readonly wire: Wire;
  readonly settings: Settings;
}

function judgeOf({ store, run, ledger, wire, settings }: SteeringParts): Judge {
  const { fingerprints } = ledger;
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
  visitor: Visitor,
  parts: SteeringParts,
): Pick<EngineParts, 'visit' | 'chains' | 'onCommitted'> {
  const chains = new Chains(parts.ledger, parts.ledger.fingerprints, judgeOf(parts));
  const solo = new Solo(parts.scheduler, parts.ledger);
  const unlessLanded: Visitor = (claim, turn) => {
    if (!chains.hasLanded(claim)) return visitor(claim, turn);
    turn.end();
    return Promise.resolve(NOTHING);
  };
  return {
    chains,
    visit: (claim, turn) =>
      claim.visit.restarts === undefined ? unlessLanded(claim, turn) : solo.visit(claim, turn, unlessLanded),
    onCommitted: (claim) => solo.committed(claim),
  };
}
