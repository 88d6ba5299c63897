/** What `JSON.stringify` leaves raw, though a terminal obeys it or a reader ends a line at it. */
const UNSAFE = /[\x7f-\x9f\u2028\u2029]/g;

/** The same JSON value, with no control character in its text. */
export function inertJson(json: string): string {
  return json.replace(UNSAFE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Gives `undefined` for text that isn't JSON. */
export function parseOrNot(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
