/** How many of a run's items have a value in a field. */
import { isRecord } from '../../document/page/arguments.js';
import { readField, isFilled } from '../model/item-fields.js';
import type { Stats } from '../model/stats.js';
import type { RunHistory } from '../storage/history.js';
import type { RunRecord } from '../storage/tables.js';

const SAMPLED_COMMITS = 200;
const SAMPLED_PER_COMMIT = 5;
const MAX_SAMPLED_FIELDS = 2000;

export interface CheckedRun {
  readonly run: RunRecord;
  readonly summary: Stats;
  readonly history: RunHistory;
}

/** The summary counts only the first fields at the top level. The others are counted from the items, in one pass. */
export function countFilled({ summary, history }: CheckedRun, fields: readonly string[]): number[] {
  const counted = fields.map((field) =>
    field.includes('.') ? undefined : summary.fields.find(({ name }) => name === field)?.filled,
  );
  const counts = counted.map((filled) => filled ?? 0);
  for (const { items } of counted.includes(undefined) ? history.itemsAfter(-1) : [])
    for (const item of items.map((json): unknown => JSON.parse(json)))
      fields.forEach(
        (field, at) => (counts[at] += Number(counted[at] === undefined && isFilled(readField(item, field)))),
      );
  return counts;
}

function* filledPaths(value: object, prefix: string): Iterable<string> {
  for (const [name, inner] of Object.entries(value)) {
    if (!isFilled(inner)) continue;
    yield prefix + name;
    if (isRecord(inner)) yield* filledPaths(inner, `${prefix}${name}.`);
  }
}

/** The share of items with a value in each field: exact if the summary has it, and otherwise from an even sample. */
export function estimateFill({ summary, history }: CheckedRun): Map<string, number> {
  const counts = new Map<string, number>();
  const step = Math.ceil(history.length / SAMPLED_COMMITS);
  let sampled = 0;
  for (let after = -1; ;) {
    const [commit] = history.itemsAfter(after);
    if (commit === undefined) break;
    after = commit.position + step - 1;
    const stride = Math.ceil(commit.items.length / SAMPLED_PER_COMMIT);
    for (let at = 0; at < commit.items.length; at += stride) {
      const weight = Math.min(stride, commit.items.length - at);
      sampled += weight;
      for (const path of filledPaths(JSON.parse(commit.items[at]) as object, ''))
        if (counts.has(path) || counts.size < MAX_SAMPLED_FIELDS) counts.set(path, (counts.get(path) ?? 0) + weight);
    }
  }
  return new Map([
    ...Array.from(counts, ([path, count]) => [path, count / sampled] as const),
    ...summary.fields.map(({ name, filled }) => [name, filled / summary.items] as const),
  ]);
}
