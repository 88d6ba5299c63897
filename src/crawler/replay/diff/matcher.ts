import type { Commit } from '../../feeds/item-log.js';
import { type ItemKey, withoutFields } from '../../model/item-fields.js';
import type { RunHistory } from '../../storage/history.js';
import type { DoneRequest } from '../../storage/tables.js';
import { type DiffEntry, entryOf, keyOf, type Pair } from './entry.js';
import { joined, pairByLikeness, type Unpaired, withoutTwins } from './pairing.js';
import type { DiffIndex } from './scratch.js';

const KEY_SAMPLES = 3;

/** How well the key tells the later run's items apart. */
export interface KeyFacts {
  readonly field: ItemKey;
  /** Items with no value in it. */
  lacking: number;
  /** Items whose key an earlier item has too. */
  repeated: number;
  readonly repeatedSamples: string[];
}

function placeIn(history: RunHistory, request: DoneRequest | undefined): number | undefined {
  return request && history.counterpartOf(request);
}

/**
 * Pairs two runs' items. Most find their match on their own page. The others are strays, which meet by their key, or
 * with no key by their page's URL.
 */
export class ItemMatcher {
  readonly keyFacts: KeyFacts | null;

  constructor(
    private readonly runs: Readonly<Record<keyof Unpaired, RunHistory>>,
    private readonly key: ItemKey | undefined,
    private readonly ignored: readonly string[],
    private readonly scratch: DiffIndex,
  ) {
    this.keyFacts = key === undefined ? null : { field: key, lacking: 0, repeated: 0, repeatedSamples: [] };
  }

  /** The pairs that may differ, a page's worth at a time. `itemsBefore` counts the earlier run's own items, and not the `carried` ones. */
  *pairs(itemsBefore: number, carried: Iterable<Commit>): Iterable<readonly Pair[]> {
    const { before, after } = this.runs;
    if (!after.hasSameItemsAs(before)) yield* this.pairByPage(itemsBefore);
    else if (this.key !== undefined)
      for (const { position, items } of after.itemsAfter(-1)) {
        this.noteKeys(this.entriesOf(position, items));
        yield [];
      }
    // Below zero, so that each has an index of its own.
    let index = 0;
    for (const { position, items } of carried)
      this.setAside(
        'before',
        this.entriesOf(position, items).map((entry) => ({ ...entry, index: --index })),
      );
    for (const group of this.scratch.groups()) {
      const pairs: Pair[] = [];
      const rest = pairByLikeness(withoutTwins(group), pairs);
      const gone = rest.before.map((entry): Pair => [entry, undefined]);
      yield [...pairs, ...gone, ...rest.after.map((entry): Pair => [undefined, entry])];
    }
  }

  private *pairByPage(itemsBefore: number): Iterable<readonly Pair[]> {
    const { before, after } = this.runs;
    let met = 0;
    for (const { position, items } of after.itemsAfter(-1)) {
      const earlier = placeIn(before, after.requestAt(position)) ?? -1;
      const old = before.itemsAt(earlier)?.split('\n') ?? [];
      met += old.length;
      const isSame = old.length === items.length && old.every((json, index) => json === items[index]);
      const entries = isSame && this.key === undefined ? [] : this.entriesOf(position, items);
      this.noteKeys(entries);
      yield isSame ? [] : this.withinPage({ before: this.entriesOf(earlier, old), after: entries });
    }
    for (const { position, items } of met === itemsBefore ? [] : before.itemsAfter(-1)) {
      const isMet = after.itemsAt(placeIn(after, before.requestAt(position)) ?? -1) !== undefined;
      if (!isMet) this.setAside('before', this.entriesOf(position, items));
      yield [];
    }
  }

  private entriesOf(position: number, items: readonly string[]): DiffEntry[] {
    const { ignored } = this;
    const compared =
      ignored.length === 0 ? items : items.map((json) => JSON.stringify(withoutFields(JSON.parse(json), ignored)));
    return compared.map((json, index) => entryOf(position, index, json));
  }

  private noteKeys(entries: readonly DiffEntry[]): void {
    const facts = this.keyFacts;
    if (facts === null) return;
    for (const entry of entries) {
      const key = keyOf(entry, facts.field);
      if (key === undefined) facts.lacking++;
      else
        this.scratch.noteKey(key, () => {
          facts.repeated++;
          const samples = facts.repeatedSamples;
          if (samples.length < KEY_SAMPLES && !samples.includes(key)) samples.push(key);
        });
    }
  }

  private withinPage(page: Unpaired): Pair[] {
    const pairs: Pair[] = [];
    const { before, after } = withoutTwins(page);
    const byKey = new Map<string | undefined, Record<keyof Unpaired, DiffEntry[]>>();
    for (const [side, entries] of [['before', before] as const, ['after', after] as const]) {
      for (const entry of entries) {
        const key = keyOf(entry, this.key);
        const group = byKey.get(key) ?? { before: [], after: [] };
        byKey.set(key, group);
        group[side].push(entry);
      }
    }
    const keyless = pairByLikeness(byKey.get(undefined) ?? { before: [], after: [] }, pairs);
    byKey.delete(undefined);
    const keyed = joined(Array.from(byKey.values(), (group) => pairByLikeness(group, pairs)));
    // A broken selector for the key then shows as that field being empty, and not as every item being replaced.
    const rest = joined([
      pairByLikeness({ before: keyed.before, after: keyless.after }, pairs),
      pairByLikeness({ before: keyless.before, after: keyed.after }, pairs),
    ]);
    this.setAside('before', rest.before);
    this.setAside('after', rest.after);
    return pairs;
  }

  private setAside(side: keyof Unpaired, entries: readonly DiffEntry[]): void {
    for (const entry of entries) {
      const key = keyOf(entry, this.key);
      const identity = key === undefined ? `url ${this.runs[side].requestAt(entry.position)?.url}` : `key ${key}`;
      this.scratch.addStray(side, identity, entry);
    }
  }
}
