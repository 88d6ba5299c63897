/** The public functions for values, which load the extractors only when they are called. */
import type { DateOptions } from './dates/parse-date.js';
import { extractors } from './lazy.js';
import type { Price, PriceOptions } from './prices/parse-price.js';

/** The price in a text, such as `1.299,00 €` or `From $5`, or `null` if it has none. */
export function parsePrice(text: string | null | undefined, options?: PriceOptions): Price | null {
  return extractors().parsePrice(text, options);
}

/**
 * The date in a text, in ISO 8601: `2025-03-04`, an instant in UTC, or a local time if no zone is known. It is `null`
 * if the text has no date, or could mean more than one.
 */
export function parseDate(text: string | null | undefined, options?: DateOptions): string | null {
  return extractors().parseDate(text, options);
}
