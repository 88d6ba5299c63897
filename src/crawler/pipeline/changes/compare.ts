/** Compares a good run's items with those last seen, by the spider's key. */
import { setImmediate } from 'node:timers/promises';
import type { Commit } from '../../feeds/item-log.js';
import { digestOf } from '../../model/fingerprint.js';
import { type ItemKey, readKey, toComparable } from '../../model/item-fields.js';
import type { JobState } from '../../model/job-state.js';
import { PARTIAL_PAGES } from '../../model/response.js';
import { type ChangeCounts, hasBrokenCode } from '../../model/stats.js';
import type { RunHistory } from '../../storage/history.js';
import type { Store } from '../../storage/store.js';
import type { RunRecord } from '../../storage/tables.js';
import { readRunStats } from '../baseline.js';
import { INVALID_TOPIC, type InvalidNote } from '../output-filter.js';
import { RequestResults } from '../request-results.js';
import { UnfetchedPages } from '../unfetched-pages.js';
import { FailedLists } from './failed-lists.js';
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

/** What a run's failures may hide of the items last seen. */
interface Doubts {
  readonly failedLists: FailedLists;
  readonly ofOwn: UnfetchedPages;
  /** Only an item that the baseline saw itself may have moved, or daily failures would keep it for ever. */
  readonly ofCarried: UnfetchedPages;
}

/** Gives nothing for a run that had every page that it asked for. */
function findDoubts({ store, run }: ChangeQuery, baseline: RunHistory, earlier: LastSeen): Doubts | undefined {
  const history = store.historyOf(run).snapshot();
  const stats = readRunStats(store, run);
  const [partial] = history.notes(PARTIAL_PAGES);
  const countsThrown = hasBrokenCode(stats);
  const arePagesWhole = partial === undefined && !countsThrown;
  if (arePagesWhole && history.length === stats.pages) return undefined;
  const results = new RequestResults(history);
  if (arePagesWhole && !results.hasProblems) return undefined;
  const failedLists = new FailedLists(history, baseline, results);
  const isPartial = (position: number, within: RunHistory = history): boolean =>
    partial !== undefined && within.note(PARTIAL_PAGES, history.requestAt(position)?.fingerprint ?? '') === true;
  // A page that is always partial can still lose an item.
  const isInDoubt = (position: number): boolean =>
    failedLists.findKeeper(position) !== undefined || (isPartial(position) && !isPartial(position, baseline));
  return {
    failedLists,
    ofOwn: new UnfetchedPages(earlier, history, true, { results, countsThrown, isInDoubt }),
    ofCarried: new UnfetchedPages(earlier, history, true, { results, countsThrown, isInDoubt: isPartial }),
  };
}

class Comparer {
  readonly counts: ChangeCounts;
  private readonly history: RunHistory;
  private readonly earlier: LastSeen | undefined;
  private readonly doubts: Doubts | undefined;
  /** The keys of the items that the schema refused. Such an item is still on its page, so it is not gone. */
  private readonly invalidKeys: Set<string> = new Set();
  private steps: number = 0;

  constructor(private readonly query: ChangeQuery) {
    const { store, run, baseline } = query;
    this.history = store.historyOf(run).snapshot();
    this.earlier = baseline && new LastSeen(store.historyOf(baseline));
    this.doubts = baseline && this.earlier && findDoubts(query, store.historyOf(baseline), this.earlier);
    for (const [, { item }] of this.earlier === undefined ? [] : this.history.notes<InvalidNote>(INVALID_TOPIC))
      this.invalidKeys.add(this.keyOf(item));
    const counts = { added: 0, changed: 0, gone: 0, unfetched: 0, keyless: 0, repeatedKeys: 0 };
    this.counts = { baseline: baseline?.id ?? null, ...counts };
  }

  /** The keys of the items that the run may have to carry. */
  listDoubtfulKeys(): Set<string> {
    const keys = new Set(this.invalidKeys);
    if (this.doubts === undefined) return keys;
    for (const [{ items }, isUnfetched] of this.readEarlier())
      if (isUnfetched) for (const json of items) keys.add(this.keyOf(json));
    return keys;
  }

  async compare(onChange: (line: string) => void, onlyKeys?: ReadonlySet<string>): Promise<void> {
    const { store, run, jobState } = this.query;
    const { history, earlier, counts } = this;
    const partitions = new Partitions(store.workFolderOf(run));
    const carrier = earlier && new Carrier(earlier, history, jobState, this.doubts?.failedLists);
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
      for (const item of this.readItems()) {
        if (onlyKeys?.has(item.key) !== false) partitions.add(item);
        if (++this.steps % SLICE === 0) await setImmediate();
      }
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

  /** An item with no key is known by a digest of all that it holds. Only a key of its own is in quotes. */
  private keyOf(json: string): string {
    const item: unknown = JSON.parse(json);
    const own = readKey(item, this.query.key);
    return own === undefined ? digestOf(toComparable(item, this.query.diffIgnore)) : JSON.stringify(own);
  }

  private *readEarlier(): Iterable<readonly [Commit, isUnfetched: boolean]> {
    const { earlier, doubts } = this;
    for (const commit of earlier?.ownItems() ?? [])
      yield [commit, doubts?.ofOwn.findProblem(commit.position) !== undefined];
    for (const commit of earlier?.carriedItems() ?? [])
      yield [commit, doubts?.ofCarried.findProblem(commit.position) !== undefined];
  }

  private *readItems(): Iterable<KeyedItem> {
    for (const { position, items } of this.history.itemsAfter(-1)) {
      for (const json of items) {
        const key = this.keyOf(json);
        if (!key.startsWith('"')) this.counts.keyless++;
        yield { side: 'new', position, key, json };
      }
    }
    for (const [{ position, items }, isUnfetched] of this.readEarlier()) {
      for (const json of items) {
        const key = this.keyOf(json);
        yield { side: isUnfetched || this.invalidKeys.has(key) ? 'unfetched' : 'old', position, key, json };
      }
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
  const keys = comparer.listDoubtfulKeys();
  if (keys.size > 0) await comparer.compare(() => {}, keys);
}
