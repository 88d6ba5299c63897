/** The shape of a value: what stays the same when a price, a code or a date changes. */

const LONG_TEXT = 120;

/** Each number becomes `9` and each run of words `a`, so "$1,299.00" is `$9` and "SKU-0041" is `a-9`. */
export function readShape(value: string): string {
  const text = value.trim();
  if (/^https?:\/\/\S+$/.test(text)) return 'url';
  if (text.length > LONG_TEXT) return 'prose';
  const shape = text
    .replaceAll(/\p{L}[\p{L}\p{M}'’]*/gu, 'a')
    .replaceAll(/\d+(?:[.,]\d+)*/g, '9')
    .replaceAll(/[a9]*(?:a9|9a)[a9]*/g, 'x')
    .replaceAll(/\s+/g, '');
  // Titles and names have numbers and punctuation anywhere.
  return /^a+$|aa|a.*a.*a/.test(shape) && !/^9a9|^a9.9/.test(shape) ? 'words' : shape;
}

/** A text with its numbers left out, if it has both numbers and words, as "Only 3 left" has. */
export function readWording(value: string): string | undefined {
  const wording = value.replaceAll(/\s+/g, '').replaceAll(/\d+(?:[.,]\d+)*/g, '9');
  return wording.includes('9') && (value.match(/\p{L}{3,}/gu)?.length ?? 0) >= 2 ? wording : undefined;
}

/** How far two lists of values have the same shapes, from 0 to 1. */
export function compareShapes(before: readonly string[], after: readonly string[]): number {
  if (before.length === 0 || after.length === 0) return 0;
  const family = (value: string): string => readShape(value).replace(/^prose$/, 'words');
  const shapes = new Set(before.map(family));
  const lengths = before.map((value) => value.trim().length);
  const [least, most] = [lengths.reduce((a, b) => Math.min(a, b)) / 3, lengths.reduce((a, b) => Math.max(a, b)) * 3];
  const fits = (value: string): boolean =>
    shapes.has(family(value)) && value.trim().length >= least && value.trim().length <= most;
  return after.filter(fits).length / after.length;
}
