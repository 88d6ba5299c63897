import { setImmediate } from 'node:timers/promises';
import { maskStrings } from '../../../util/masking.js';
import { isFilled, ownField } from '../../model/item-fields.js';
import { LastSeen } from '../../pipeline/changes/last-seen.js';
import { UnfetchedPages } from '../../pipeline/unfetched-pages.js';
import { type Item, keyOf, type Pair } from './entry.js';
import type { ItemMatcher } from './matcher.js';
import { type PageState, PageStates, type StoredRun } from './page-states.js';
import { isSameValue } from './pairing.js';

/** How long a diff may keep signals waiting. */
const SLICE_MS = 50;

export type FieldChangeKind = 'changed' | 'nowEmpty' | 'newlyFilled';

export interface FieldChange {
  readonly name: string;
  readonly kind: FieldChangeKind;
  /** Absent if the item had no such field. */
  readonly before?: unknown;
  readonly after?: unknown;
}

export interface Whereabouts {
  readonly key: string | null;
  readonly url: string;
  readonly page: PageState;
}

export type ItemChange = Whereabouts &
  (
    | { readonly kind: 'added' | 'gone'; readonly item: Item }
    | { readonly kind: 'unfetched'; readonly item: Item; readonly reason: string }
    | { readonly kind: 'changed'; readonly fields: readonly FieldChange[] }
  );

/** A change, and where its item stands in its run. */
export interface PlacedChange {
  readonly change: ItemChange;
  readonly place: readonly [position: number, index: number];
}

export interface RunComparison {
  readonly before: StoredRun;
  readonly after: StoredRun;
  readonly itemsBefore: number;
  readonly matcher: ItemMatcher;
  readonly signal: AbortSignal | undefined;
}

function fieldChangesOf(old: Item, item: Item): FieldChange[] {
  return [...new Set([...Object.keys(item), ...Object.keys(old)])].flatMap((name): FieldChange | [] => {
    const [before, after] = [ownField(old, name), ownField(item, name)];
    if (isSameValue(before, after)) return [];
    const kind = isFilled(before) === isFilled(after) ? 'changed' : isFilled(before) ? 'nowEmpty' : 'newlyFilled';
    return { name, kind, before, after };
  });
}

/** Calls back for each item that was added, is gone or differs, and each whose page the later run could not fetch. */
export async function findChanges(comparison: RunComparison, onChange: (placed: PlacedChange) => void): Promise<void> {
  const { before, after, matcher, signal } = comparison;
  const states = new PageStates(before, after);
  const lastSeen = new LastSeen(before.history);
  const unfetched = new UnfetchedPages(lastSeen, after.history, after.isFinished);
  let last: { readonly positions: string; readonly url: string; readonly page: PageState } | undefined;

  async function tell([old, entry]: Pair): Promise<void> {
    const fields = old && entry && fieldChangesOf(old.item, entry.item);
    const shown = entry ?? old;
    if (shown === undefined || fields?.length === 0) return;
    const positions = `${old?.position} ${entry?.position}`;
    if (last?.positions !== positions) {
      const [was, is] = [old && lastSeen.requestAt(old.position), entry && after.history.requestAt(entry.position)];
      last = { positions, url: (is ?? was)?.url ?? '', page: await states.of(was, is) };
    }
    const field = matcher.keyFacts?.field;
    const where = { key: keyOf(shown, field) ?? (old && keyOf(old, field)) ?? null, url: last.url, page: last.page };
    const problem = entry === undefined ? unfetched.findProblem(shown.position) : undefined;
    const reason = problem?.reason;
    let change: ItemChange;
    if (fields !== undefined) change = { kind: 'changed', ...where, fields };
    else if (reason !== undefined) change = { kind: 'unfetched', ...where, item: shown.item, reason };
    else change = { kind: entry === undefined ? 'gone' : 'added', ...where, item: shown.item };
    // Before anything cuts a value short, which could leave a secret without its name.
    onChange({ change: maskStrings(change), place: [shown.position, shown.index] });
  }

  let sliceEnd = performance.now() + SLICE_MS;
  // An item that the earlier run could not fetch is not new in a later crawl.
  const carried = after.sources[0] > before.sources[0] ? lastSeen.carriedItems() : [];
  for (const pairs of matcher.pairs(comparison.itemsBefore, carried)) {
    for (const pair of pairs) await tell(pair);
    if (performance.now() < sliceEnd) continue;
    await setImmediate();
    signal?.throwIfAborted();
    sliceEnd = performance.now() + SLICE_MS;
  }
}
