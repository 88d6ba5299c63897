/** The most characters that one cache's keys may have in all, so that a few huge keys can't fill memory. */
const MAX_KEY_CHARS = 1_000_000;

/** Remembers results by key, and forgets the oldest past `capacity`. */
export function memoize<Value>(capacity: number, compute: (key: string) => Value): (key: string) => Value {
  const results = new Map<string, Value>();
  let keyChars = 0;
  return (key) => {
    const known = results.get(key);
    if (known !== undefined) return known;
    const ownKey = detached(key);
    const value = compute(ownKey);
    keyChars += key.length;
    for (const oldest of results.keys()) {
      if (results.size < capacity && keyChars <= MAX_KEY_CHARS) break;
      results.delete(oldest);
      keyChars -= oldest.length;
    }
    results.set(ownKey, value);
    return value;
  };
}

/** An equal string that is no slice of a longer one, which it would keep alive. */
export function detached(text: string): string {
  // V8 copies short slices anyway. Joining makes it write a longer one out afresh.
  return text.length < 13 ? text : [text.slice(0, 1), text.slice(1)].join('');
}
