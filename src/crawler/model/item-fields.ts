/** Reads the fields of items that have been through JSON. */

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
