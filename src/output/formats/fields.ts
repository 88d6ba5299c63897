export type Value = string | number | boolean | null | readonly Value[] | Fields;

export interface Fields {
  readonly [name: string]: Value;
}

/** Stands in where a table needs a column and the items name none. */
export const SOLE_FIELD = 'value';

export function isList(value: Value): value is readonly Value[] {
  return Array.isArray(value);
}

/** An item that isn't an object, by way of its `toJSON`, is one field. */
export function fieldsOf(item: string): Fields {
  const value = JSON.parse(item) as Value;
  return typeof value === 'object' && value !== null && !isList(value) ? value : { [SOLE_FIELD]: value };
}
