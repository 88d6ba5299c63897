/** Remembers results by key, and forgets the oldest past `capacity`. */
export function memoize<Value>(capacity: number, compute: (key: string) => Value): (key: string) => Value {
  const results = new Map<string, Value>();
  return (key) => {
    const known = results.get(key);
    if (known !== undefined) return known;
    const value = compute(key);
    if (results.size === capacity) results.delete(results.keys().next().value ?? '');
    results.set(key, value);
    return value;
  };
}
