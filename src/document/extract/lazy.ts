/** The one way from a page to the extractors. In dist/, `scripts/bundle.mjs` makes it load them on the first call. */
import * as all from './index.js';

export function extractors(): typeof all {
  return all;
}
