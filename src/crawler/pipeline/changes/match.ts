/** Decides what has become of the items that share one key. As a rule that is one old item and one new one. */
import { groupBy } from '../../../util/group-by.js';
import type { KeyedItem } from './partitions.js';

export interface MatchRules {
  /** The same text for items that don't differ. */
  readonly comparableOf: (json: string) => string;
  readonly urlOf: (item: KeyedItem) => string | undefined;
}

export interface MatchResults {
  added(json: string): void;
  changed(json: string, before: string): void;
  gone(json: string): void;
  unfetched(item: KeyedItem): void;
}

/** Equal items count once, and as the first of them. */
function listVariants(items: readonly KeyedItem[], { comparableOf }: MatchRules): Map<string, KeyedItem> {
  const variants = new Map<string, KeyedItem>();
  for (const item of items) {
    const form = comparableOf(item.json);
    if (!variants.has(form)) variants.set(form, item);
  }
  return variants;
}

/** Gives each new item an old one from the same page, or else any. The rest of the old ones stay in `old`. */
function pair(fresh: readonly KeyedItem[], old: Set<KeyedItem>, { urlOf }: MatchRules): (KeyedItem | undefined)[] {
  const byUrl = groupBy(old.size > 1 ? [...old].toReversed() : [], urlOf);
  const take = (item: KeyedItem | undefined): KeyedItem | undefined => (item && old.delete(item), item);
  const rest = old.values();
  return fresh
    .map((item) => (byUrl.size === 0 ? undefined : take(byUrl.get(urlOf(item))?.pop())))
    .map((match) => match ?? take(rest.next().value));
}

/** A key is added only if no old item had it, and gone only if no item has it any more. Any other difference is a change. */
export function matchGroup(group: readonly KeyedItem[], rules: MatchRules, results: MatchResults): void {
  const [first, second] = group;
  if (group.length === 1 && first.side === 'new') return results.added(first.json);
  if (group.length === 2 && first.side === 'new' && second.side !== 'new' && first.json === second.json) return;
  const bySide = (wanted: KeyedItem['side']): KeyedItem[] => group.filter(({ side }) => side === wanted);
  const now = listVariants(bySide('new'), rules);
  const then = listVariants([...bySide('unfetched'), ...bySide('old')], rules);
  const fresh = [...now].flatMap(([form, item]) => (then.has(form) ? [] : item));
  const lost = new Set([...then].flatMap(([form, item]) => (now.has(form) ? [] : item)).toSorted(fetchedFirst));
  const [present]: Iterable<KeyedItem | undefined> = now.values();
  const [known]: Iterable<KeyedItem | undefined> = then.values();
  pair(fresh, lost, rules).forEach((before = known, at) =>
    before === undefined ? results.added(fresh[at].json) : results.changed(fresh[at].json, before.json),
  );
  const mayRemain = known?.side === 'unfetched';
  for (const item of lost) {
    if (item.side === 'unfetched' || (present === undefined && mayRemain)) results.unfetched(item);
    else if (present === undefined) results.gone(item.json);
    else results.changed(present.json, item.json);
  }
}

function fetchedFirst(a: KeyedItem, b: KeyedItem): number {
  return Number(a.side === 'unfetched') - Number(b.side === 'unfetched');
}
