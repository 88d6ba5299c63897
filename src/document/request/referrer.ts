/** Referrer Policy: what a request's `Referer` says of the page that asked for it. */
import { maskSecrets } from '../../util/masking.js';
import { originOf } from '../../util/urls.js';

type Extent = 'url' | 'origin' | 'none';

const POLICIES = {
  'no-referrer': ['none', 'none', 'none'],
  'no-referrer-when-downgrade': ['url', 'url', 'none'],
  origin: ['origin', 'origin', 'origin'],
  'origin-when-cross-origin': ['url', 'origin', 'origin'],
  'same-origin': ['url', 'none', 'none'],
  'strict-origin': ['origin', 'origin', 'none'],
  'strict-origin-when-cross-origin': ['url', 'origin', 'none'],
  'unsafe-url': ['url', 'url', 'url'],
} satisfies Record<string, [sameOrigin: Extent, crossOrigin: Extent, httpsToHttp: Extent]>;
const LONGEST_REFERER = 4096;

export type ReferrerPolicy = keyof typeof POLICIES;

/** The page that asked for a request. */
export interface Referrer {
  readonly url: string;
  readonly referrerPolicy?: ReferrerPolicy;
}

export function isReferrerPolicy(name: string): name is ReferrerPolicy {
  return Object.hasOwn(POLICIES, name);
}

/** The `Referer` for the last of `hops`, the URLs of a request and its redirects. What one hop loses stays lost. */
export function buildReferer({ url, referrerPolicy }: Referrer, hops: readonly string[]): string | undefined {
  const [sameOrigin, crossOrigin, httpsToHttp] = POLICIES[referrerPolicy ?? 'strict-origin-when-cross-origin'];
  const origin = originOf(url);
  let isWhole = url.length <= LONGEST_REFERER;
  for (const hop of hops) {
    const isSameOrigin = originOf(hop) === origin;
    const isDowngrade = url.startsWith('https:') && hop.startsWith('http:');
    const extent = isSameOrigin ? sameOrigin : isDowngrade ? httpsToHttp : crossOrigin;
    if (extent === 'none') return undefined;
    // No page's policy may hand the user's API key to another site.
    isWhole &&= extent === 'url' && (isSameOrigin || maskSecrets(url) === url);
  }
  return isWhole ? url.split('#', 1)[0] : `${origin}/`;
}
