/** Decides which of a few items before is which after, where nothing but their content tells. */
import { isDeepStrictEqual } from 'node:util';
import { isFilled, ownField } from '../../model/item-fields.js';
import { type DiffEntry, type Pair } from './entry.js';

/** Likeness is measured between all pairs of this many items at a time. */
export const CHUNK = 200;

export interface Unpaired {
  readonly before: readonly DiffEntry[];
  readonly after: readonly DiffEntry[];
}

export function isSameValue(a: unknown, b: unknown): boolean {
  return a === b || (typeof a === 'object' && typeof b === 'object' && isDeepStrictEqual(a, b));
}

/** Takes out the items that are the same on both sides. */
export function withoutTwins({ before, after }: Unpaired): Unpaired {
  const spare = new Map<string, DiffEntry[]>();
  for (const entry of before.toReversed()) {
    const twins = spare.get(entry.json);
    if (twins === undefined) spare.set(entry.json, [entry]);
    else twins.push(entry);
  }
  const restAfter = after.filter(({ json }) => spare.get(json)?.pop() === undefined);
  const restBefore = new Set([...spare.values()].flat());
  return { before: before.filter((entry) => restBefore.has(entry)), after: restAfter };
}

/** For each candidate, how many of the entry's filled fields it has too. */
function likenessesOf({ item }: DiffEntry, candidates: readonly DiffEntry[]): number[] {
  const filled = Object.entries(item).filter(([, value]) => isFilled(value));
  return candidates.map((other) =>
    filled.reduce((sum, [name, value]) => sum + Number(isSameValue(value, ownField(other.item, name))), 0),
  );
}

/** The most alike pair off first, and the equally alike in order. */
function pairChunk({ before, after }: Unpaired, pairs: Pair[]): Unpaired {
  const likenesses = before.map((entry) => likenessesOf(entry, after));
  const taken = new Set<DiffEntry>();
  for (const level of [...new Set(likenesses.flat())].toSorted((a, b) => b - a)) {
    before.forEach((entry, row) => {
      if (taken.has(entry)) return;
      const match = after.find((other, column) => likenesses[row][column] === level && !taken.has(other));
      if (match === undefined) return;
      taken.add(entry).add(match);
      pairs.push([entry, match]);
    });
  }
  return { before: before.filter((entry) => !taken.has(entry)), after: after.filter((entry) => !taken.has(entry)) };
}

/** Adds as many pairs as the shorter side has items, and gives the rest. */
export function pairByLikeness({ before, after }: Unpaired, pairs: Pair[]): Unpaired {
  if (before.length === 0 || after.length === 0) return { before, after };
  if (before.length === 1 && after.length === 1) {
    pairs.push([before[0], after[0]]);
    return { before: [], after: [] };
  }
  const rests: Unpaired[] = [];
  for (let start = 0; start < Math.max(before.length, after.length); start += CHUNK) {
    const end = start + CHUNK;
    rests.push(pairChunk({ before: before.slice(start, end), after: after.slice(start, end) }, pairs));
  }
  return joined(rests);
}

export function joined(groups: readonly Unpaired[]): Unpaired {
  return { before: groups.flatMap(({ before }) => before), after: groups.flatMap(({ after }) => after) };
}
