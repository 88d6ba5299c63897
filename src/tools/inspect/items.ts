/** Pages through a run's items, and searches them. */
import { isFilled, ownField, readField } from '../../crawler/model/item-fields.js';
import { readRunStats } from '../../crawler/pipeline/baseline.js';
import type { Store } from '../../crawler/storage/store.js';
import type { RunRecord } from '../../crawler/storage/tables.js';
import { WeirError } from '../../util/errors.js';
import { parseJson } from '../../util/json.js';
import { maskSecrets } from '../../util/masking.js';
import { toCell } from './cells.js';
import { compileSearch, listRows, type RowRange, type RowSource } from './listing.js';
import type { ShownValue, ShownItem, ItemListing, Listing, RowPlace } from './views.js';
import type { ReadWatcher } from './watch.js';

const MOST_COLUMNS = 40;
const LONGEST_CELL = 160;
export const MOST_FIELDS = 1000;
export const LONGEST_FIELD = 4000;

export interface ItemFilter extends RowRange {
  /** A text that some value has, in any case. Names of fields don't count. */
  readonly search?: string;
  /** A field, perhaps a nested one, that has no value. */
  readonly empty?: string;
}

function hasText(item: unknown, pattern: RegExp): boolean {
  const values = [item];
  // The loop reaches what it adds.
  for (const value of values) {
    if (value === null) continue;
    if (typeof value === 'object') for (const inner of Object.values(value)) values.push(inner);
    else if (pattern.test(String(value as string | number | bigint | boolean))) return true;
  }
  return false;
}

export async function listItems(
  store: Store,
  run: RunRecord,
  filter: ItemFilter,
  watch: ReadWatcher<ItemListing>,
): Promise<ItemListing> {
  const history = store.historyOf(run).snapshot();
  const stats = readRunStats(store, run);
  const names = stats.fields.map(({ name }) => name);
  // The filter names a field as it is shown.
  const [search, empty] = [filter.search, names.find((name) => maskSecrets(name) === filter.empty) ?? filter.empty];
  const columns = [...new Set([...names.slice(0, MOST_COLUMNS), ...(empty === undefined ? [] : [empty])])];
  const inValue = search === undefined ? undefined : compileSearch(search);
  // Most items are ruled out as JSON, unparsed.
  const inJson = search === undefined ? undefined : compileSearch(JSON.stringify(search).slice(1, -1));
  const isFiltered = search !== undefined || empty !== undefined;
  const passes = (json: string): boolean => {
    if (inJson?.test(json) === false) return false;
    const item: unknown = JSON.parse(json);
    return (
      (empty === undefined || !isFilled(readField(item, empty))) && (inValue === undefined || hasText(item, inValue))
    );
  };
  let lines: string[] = [];
  const source: RowSource<{ cells: (ShownValue | null)[] }> = {
    length: history.length,
    total: isFiltered ? undefined : stats.items,
    find(position) {
      const text = history.itemsAt(position);
      lines = text === undefined || inJson?.test(text) === false ? [] : text.split('\n');
      const indexes: number[] = [];
      for (let index = 0; index < lines.length; index++) if (!isFiltered || passes(lines[index])) indexes.push(index);
      return indexes;
    },
    build(_, index) {
      const item = parseJson(lines[index]);
      const values = columns.map((name) => readField(item, name) ?? ownField(item, name));
      return { cells: values.map((value) => (value === undefined ? null : toCell(value, LONGEST_CELL))) };
    },
  };
  const hiddenColumns = names.filter((name) => !columns.includes(name)).length;
  const withColumns = (listing: Listing<{ cells: (ShownValue | null)[] }>): ItemListing => ({
    ...listing,
    columns: columns.map(maskSecrets),
    hiddenColumns,
  });
  return withColumns(await listRows(source, filter, { ...watch, report: (soFar) => watch.report(withColumns(soFar)) }));
}

export function readItem(store: Store, run: RunRecord, [position, index]: RowPlace): Readonly<Record<string, unknown>> {
  const json = store
    .historyOf(run)
    .itemsAt(position)
    ?.split('\n', index + 1)[index];
  if (json === undefined) throw new WeirError(`This page has no item ${index + 1} in run ${run.id}.`);
  return parseJson(json) as Record<string, unknown>;
}

export function readItemFields(store: Store, run: RunRecord, place: RowPlace): ShownItem {
  const entries = Object.entries(readItem(store, run, place));
  return {
    fields: entries
      .slice(0, MOST_FIELDS)
      .map(([name, value]) => ({ name: maskSecrets(name), ...toCell(value, LONGEST_FIELD) })),
    hiddenFields: Math.max(entries.length - MOST_FIELDS, 0),
  };
}
