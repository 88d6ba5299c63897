/** A page's own policy for the `Referer` of its requests. */
import { asciiLowerCase, trimAscii } from '../../util/ascii.js';
import { isReferrerPolicy, type ReferrerPolicy } from '../request/referrer.js';
import { Name } from '../tree/known-names.js';
import { mayBeHtml } from './format.js';
import type { Page } from './page.js';
import type { ElementSearch } from './scan.js';

/** The `<meta>` belongs in the head, and a search of whole pages would slow every crawl. */
const SEARCHED_BYTES = 16 * 1024;
const OLD_NAMES: ReadonlyMap<string, ReferrerPolicy> = new Map([
  ['never', 'no-referrer'],
  ['default', 'strict-origin-when-cross-origin'],
  ['always', 'unsafe-url'],
  ['origin-when-crossorigin', 'origin-when-cross-origin'],
]);

const POLICY_METAS: ElementSearch<ReferrerPolicy> = {
  name: Name.Meta,
  read(attribute) {
    if (asciiLowerCase(attribute('name') ?? '') !== 'referrer') return null;
    const name = asciiLowerCase(attribute('content') ?? '');
    return isReferrerPolicy(name) ? name : (OLD_NAMES.get(name) ?? null);
  },
};

/** The search stops at each first letter, and "f" is the word's rarest. */
function hasWord(body: Uint8Array): boolean {
  return Buffer.from(body.buffer, body.byteOffset, Math.min(body.length, SEARCHED_BYTES)).includes('ferrer');
}

/** The last `<meta name=referrer>` outranks the last policy of the Referrer-Policy header. */
export function findReferrerPolicy({ body, content, headers }: Page): ReferrerPolicy | undefined {
  // A tree is quicker to search than bytes, which only spare a page its parsing.
  const mayHaveMeta = mayBeHtml(content.options.contentType) && (content.treeSoFar !== undefined || hasWord(body));
  const meta = mayHaveMeta ? content.search(POLICY_METAS).at(-1)?.value : undefined;
  return meta ?? headers['referrer-policy']?.toLowerCase().split(',').map(trimAscii).findLast(isReferrerPolicy);
}
