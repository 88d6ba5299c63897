/** Finds the narrowest type that holds all the values of each field. */
import { formatCount } from '../../../util/printable.js';
import { isFilled, readField } from '../../model/item-fields.js';
import type { Batches } from '../exporters/exporter.js';
import { fieldsOf, type ItemFields, SOLE_FIELD, tooManyColumns, type Value } from '../exporters/fields.js';

export type ValueKind = 'boolean' | 'integer' | 'real' | 'text' | 'json';

export interface ItemSurvey {
  /** In the order that the fields first appear. A field with nothing but nulls has no kind. */
  readonly kinds: Map<string, ValueKind | undefined>;
  /** The fields whose values have no type in common but text. */
  readonly mixed: Set<string>;
  items: number;
  /** The items that lack a value for the key. If the spider has no key, that is all of them. */
  keyless: number;
}

function classify(value: Exclude<Value, null>): ValueKind {
  if (typeof value === 'string') return 'text';
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'integer' : 'real';
  return typeof value === 'boolean' ? 'boolean' : 'json';
}

export function widenKind(first: ValueKind, second: ValueKind): ValueKind {
  if (first === second) return first;
  return [first, second].every((kind) => kind === 'integer' || kind === 'real') ? 'real' : 'text';
}

/** A key may name a nested field. A blank one is null, so that a broken selector can't merge all items into one. */
export function readKeyValue(fields: ItemFields, name: string): Value {
  const value = readField(fields, name);
  return isFilled(value) ? (value as Value) : null;
}

export function checkWidth(columns: number, { name, maxColumns }: { name: string; maxColumns: number }): void {
  if (columns > maxColumns)
    throw tooManyColumns(`the table would have over ${formatCount(maxColumns)} columns, the limit for ${name}`);
}

export async function surveyFields(
  batches: Batches,
  key: readonly string[],
  limits: Parameters<typeof checkWidth>[1],
): Promise<ItemSurvey> {
  const survey: ItemSurvey = { kinds: new Map(), mixed: new Set(), items: 0, keyless: 0 };
  const { kinds, mixed } = survey;
  const note = (field: string, value: Value): void => {
    const known = kinds.get(field);
    const kind = value === null ? known : classify(value);
    if (known === undefined || kind === undefined) kinds.set(field, kind);
    else if (kind !== known && kinds.set(field, widenKind(known, kind)).get(field) === 'text') mixed.add(field);
  };
  for await (const batch of batches()) {
    for (const item of batch) {
      const fields = fieldsOf(item);
      for (const field of Object.keys(fields)) note(field, key.includes(field) ? null : fields[field]);
      const values = key.map((field) => readKeyValue(fields, field));
      for (const [index, field] of key.entries()) note(field, values[index]);
      if (key.length === 0 || values.includes(null)) survey.keyless++;
    }
    survey.items += batch.length;
    checkWidth(kinds.size, limits);
  }
  // A table needs a column.
  if (kinds.size === 0) for (const field of key.length > 0 ? key : [SOLE_FIELD]) kinds.set(field, undefined);
  return survey;
}
