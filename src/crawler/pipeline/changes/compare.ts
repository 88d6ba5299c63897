/** Compares a good run's items with those last seen, by the spider's key. */
import { setImmediate } from 'node:timers/promises';
import { digestOf } from '../../model/fingerprint.js';
import { type ItemKey, readKey, toComparable } from '../../model/item-fields.js';
import type { JobState } from '../../model/job-state.js';
import { type ChangeCounts, hasBrokenCode } from '../../model/stats.js';
import type { RunHistory } from '../../storage/history.js';
import type { Store } from '../../storage/store.js';
import type { RunRecord } from '../../storage/tables.js';
import { readRunStats } from '../baseline.js';
import { RequestResults } from '../request-results.js';
import { UnfetchedPages } from '../unfetched-pages.js';
import { Carrier, LastSeen } from './last-seen.js';
import { matchGroup, type MatchResults, type MatchRules } from './match.js';
import { type KeyedItem, Partitions } from './partitions.js';

/** After this many items, signals and the store's writes get their turn. */
const SLICE = 10_000;

export interface ChangeQuery {
  readonly store: Store;
  readonly run: RunRecord;
  readonly jobState: JobState;
  readonly baseline: RunRecord | undefined;
  readonly key: ItemKey;
  readonly diffIgnore: readonly string[];
}

type UnfetchedTest = (position: number) => boolean;

/** Gives nothing for a run that had every page that it asked for. */
function createUnfetchedTest({ store, run }: ChangeQuery, earlier: LastSeen): UnfetchedTest | undefined {
  const history = store.historyOf(run).snapshot();
  const stats = readRunStats(store, run);
  const results = history.length === stats.pages ? undefined : new RequestResults(history);
  const countsThrown = hasBrokenCode(stats);
  if (results?.hasProblems !== true && !countsThrown) return undefined;
  const unfetched = new UnfetchedPages(earlier, history, true, { results, countsThrown });
  return (position) => unfetched.findProblem(position) !== undefined;
}

class Comparer {
  readonly counts: ChangeCounts;
  private readonly history: RunHistory;
  private readonly earlier: LastSeen | undefined;
  private readonly isUnfetched: UnfetchedTest | undefined;
  private steps: number = 0;

  constructor(private readonly query: ChangeQuery) {
    const { store, run, baseline } = query;
    this.history = store.historyOf(run).snapshot();
    this.earlier = baseline && new LastSeen(store.historyOf(baseline));
    this.isUnfetched = this.earlier && createUnfetchedTest(query, this.earlier);
    const counts = { added: 0, changed: 0, gone: 0, unfetched: 0, keyless: 0, repeatedKeys: 0 };
    this.counts = { baseline: baseline?.id ?? null, ...counts };
  }

  hasUnfetched(): boolean {
    if (this.isUnfetched === undefined) return false;
    for (const { position } of this.earlier?.commits() ?? []) if (this.isUnfetched(position)) return true;
    return false;
  }

  async compare(onChange: (line: string) => void): Promise<void> {
    const { store, run, jobState } = this.query;
    const { history, earlier, counts } = this;
    const partitions = new Partitions(store.workFolderOf(run));
    const carrier = earlier && new Carrier(earlier, history, jobState);
    const rules: MatchRules = {
      comparableOf: (json) => toComparable(JSON.parse(json), this.query.diffIgnore),
      urlOf: ({ side, position }) => (side === 'new' ? history : earlier)?.requestAt(position)?.url,
    };
    const tell = (change: 'added' | 'changed' | 'gone', json: string, rest: string = ''): void => {
      counts[change]++;
      onChange(`{"change":"${change}","item":${json}${rest}}`);
    };
    const results: MatchResults = {
      added: (json) => tell('added', json),
      changed: (json, before) => tell('changed', json, `,"before":${before}`),
      gone: (json) => tell('gone', json),
      unfetched: ({ position, json }) => (counts.unfetched++, carrier?.carry(position, json)),
    };
    try {
      for (const { position, items } of history.itemsAfter(-1)) await this.add(partitions, 'new', position, items);
      for (const { position, items } of earlier?.commits() ?? [])
        await this.add(partitions, this.isUnfetched?.(position) === true ? 'unfetched' : 'old', position, items);
      for (const group of partitions.groups()) {
        if (group.at(1)?.side === 'new' && group[0].key.startsWith('"')) counts.repeatedKeys++;
        matchGroup(group, rules, results);
        if (++this.steps % SLICE === 0) await jobState.written();
      }
    } finally {
      partitions.close();
    }
    carrier?.finish();
    await jobState.written();
  }

  /** An item with no key is known by all that it holds. */
  private async add(
    partitions: Partitions,
    side: KeyedItem['side'],
    position: number,
    items: readonly string[],
  ): Promise<void> {
    for (const json of items) {
      const item: unknown = JSON.parse(json);
      const own = readKey(item, this.query.key);
      if (own === undefined && side === 'new') this.counts.keyless++;
      const key = own === undefined ? digestOf(toComparable(item, this.query.diffIgnore)) : JSON.stringify(own);
      partitions.add({ side, position, key, json });
      if (++this.steps % SLICE === 0) await setImmediate();
    }
  }
}

/** Gives each change as a line of JSON, and has the run carry the items whose pages it could not fetch. */
export async function listChanges(query: ChangeQuery, onChange: (line: string) => void): Promise<ChangeCounts> {
  const comparer = new Comparer(query);
  await comparer.compare(onChange);
  return comparer.counts;
}

/** For a run whose changes nobody wants. It is the next run's baseline all the same. */
export async function carryUnfetched(query: ChangeQuery): Promise<void> {
  const comparer = new Comparer(query);
  if (comparer.hasUnfetched()) await comparer.compare(() => {});
}
