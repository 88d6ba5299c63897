/** Every control character but the tab and the line feed. Text from a page must not drive a terminal, or reorder its line. */
const CONTROL = /[^\P{Cc}\t\n]|\p{Bidi_Control}/gu;

export function printable(text: string): string {
  return text.replaceAll(CONTROL, (char) =>
    char > '\xff' ? unicodeEscaped(char) : `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}

/** As JSON writes it with `\u`: an escape for each UTF-16 unit. */
export function unicodeEscaped(text: string): string {
  return text.replaceAll(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** What `JSON.stringify` leaves raw, though a terminal obeys it or a reader ends a line at it. */
const RAW_IN_JSON = /[\x7f-\x9f\u2028\u2029]/g;

/** The same JSON value, with no control character in its strings. */
export function inertJson(json: string): string {
  return json.replace(RAW_IN_JSON, unicodeEscaped);
}
