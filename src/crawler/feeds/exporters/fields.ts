import { formatCount } from '../../../util/printable.js';
import type { Batches } from './exporter.js';

export type Value = string | number | boolean | null | readonly Value[] | ItemFields;

export interface ItemFields {
  readonly [name: string]: Value;
}

/** Stands in where a table needs a column and the items name none. */
export const SOLE_FIELD = 'value';

/** As many as a spreadsheet holds. Every row pays for every column, so names that come from the data cost their square. */
const MAX_COLUMNS = 16_384;

export function tooManyColumns(problem: string): RangeError {
  return new RangeError(`${problem}. Name a .jsonl file instead, or nest the fields whose names vary in one field`);
}

export function checkColumnCount(count: number, format: string): void {
  if (count > MAX_COLUMNS)
    throw tooManyColumns(`the items have over ${formatCount(MAX_COLUMNS)} field names, the limit for ${format}`);
}

export function isList(value: Value): value is readonly Value[] {
  return Array.isArray(value);
}

/** An item that isn't an object, by way of its `toJSON`, is one field. */
export function fieldsOf(item: string): ItemFields {
  const value = JSON.parse(item) as Value;
  return typeof value === 'object' && value !== null && !isList(value) ? value : { [SOLE_FIELD]: value };
}

/** The fields in the order that they first appear, and the number of items. It stops once there are over `mostItems`. */
export async function listColumns(
  batches: Batches,
  format: string,
  mostItems: number = Infinity,
): Promise<{ fields: string[]; items: number }> {
  const names = new Set<string>();
  let items = 0;
  for await (const batch of batches()) {
    if ((items += batch.length) > mostItems) break;
    for (const item of batch) for (const name of Object.keys(fieldsOf(item))) names.add(name);
    checkColumnCount(names.size, format);
  }
  return { fields: names.size === 0 && items > 0 ? [SOLE_FIELD] : [...names], items };
}
