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

/** A difference in these would not be seen: controls, format characters, and every space but the plain one. */
const INVISIBLE = /(?! )[\p{Cc}\p{Cf}\p{Z}\p{Cs}]/gu;

export function visible(text: string): string {
  return text.replaceAll(INVISIBLE, unicodeEscaped);
}

/** With commas between the thousands. `toLocaleString()` would cost every command 18 ms to load its tables. */
export function formatCount(amount: number): string {
  return String(Math.round(amount)).replaceAll(/\B(?=(?:\d{3})+$)/g, ',');
}

export function count(amount: number, noun: string): string {
  return `${formatCount(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

export function utcTime(time: number | string): string {
  return `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

/** Only all is 100%, and only none is 0%. */
export function percentOf(part: number, whole: number): string {
  if (part === 0 || part === whole) return part === 0 ? '0%' : '100%';
  return `${Math.min(Math.max(Math.round((part * 1000) / whole) / 10, 0.1), 99.9)}%`;
}

export function duration(seconds: number): string {
  const [minutes, hours, days] = [60, 3600, 86_400].map((unit) => Math.floor(seconds / unit));
  if (minutes === 0) return `${Math.floor(seconds)} s`;
  if (hours === 0) return `${minutes} min ${Math.floor(seconds % 60)} s`;
  return days < 2 ? `${hours} h ${minutes % 60} min` : `${days} days ${hours % 24} h`;
}

/** As `2025-01-31 18:05:00`, in this machine's zone. */
export function localTime(time: number | string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace('T', ' ');
}
