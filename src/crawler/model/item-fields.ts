/** Reads the fields of items that have been through JSON. */

/** The field that identifies an item, or the fields that do so together. */
export type ItemKey = string | readonly string[];

/** `0` and `false` are values. Blank text and an empty list or object are not. */
export function isFilled(value: unknown): boolean {
  if (typeof value === 'string') return /\S/.test(value);
  if (typeof value !== 'object') return value !== undefined;
  return value !== null && (Array.isArray(value) ? value : Object.keys(value)).length > 0;
}

export function ownField(value: unknown, name: string): unknown {
  return typeof value === 'object' && value !== null && Object.hasOwn(value, name)
    ? (value as Record<string, unknown>)[name]
    : undefined;
}

/** The field of that name, or else the nested one that a name such as `offer.price` leads to. */
export function readField(item: unknown, name: string): unknown {
  return ownField(item, name) ?? name.split('.').reduce(ownField, item);
}

/** The values of the fields as JSON, or `null` if one is empty: items that lack their key are not one item. */
export function identityOf(item: unknown, fields: readonly string[]): string | null {
  const values = fields.map((name) => readField(item, name));
  return values.every(isFilled) ? JSON.stringify(values) : null;
}

/** `7` and `"7"` are one key, so that a change of type shows as a change of that field. */
export function readKey(item: unknown, key: ItemKey | undefined): string | undefined {
  if (typeof key === 'object') {
    const parts = key.map((field) => readKey(item, field));
    if (parts.includes(undefined)) return undefined;
    return parts.length === 1 ? parts[0] : JSON.stringify(parts);
  }
  const value = key === undefined ? undefined : readField(item, key);
  if (!isFilled(value)) return undefined;
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** A copy without the named fields. A name such as `offers.at` reaches into an object, and into each one of a list. */
export function withoutFields(value: unknown, names: readonly string[]): unknown {
  if (names.length === 0 || typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((each) => withoutFields(each, names));
  const below = (field: string): string[] =>
    names.flatMap((name) => (name.startsWith(`${field}.`) ? name.slice(field.length + 1) : []));
  const kept = Object.entries(value).filter(([field]) => !names.includes(field));
  return Object.fromEntries(
    kept.map(([field, each]) => [field, typeof each === 'object' ? withoutFields(each, below(field)) : each]),
  );
}

function toSortedJson(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(toSortedJson).join()}]`;
  const names = Object.keys(value).toSorted();
  return `{${names.map((name) => `${JSON.stringify(name)}:${toSortedJson(ownField(value, name))}`).join()}}`;
}

/** The same text for items that differ only in the order of their fields, or in the ignored ones. */
export function toComparable(item: unknown, ignored: readonly string[]): string {
  return toSortedJson(withoutFields(item, ignored));
}
