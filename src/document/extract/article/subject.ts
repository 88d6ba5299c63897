import type { Declared } from './declared.js';
import { findHeadline } from './headline.js';
import type { Outline } from './outline.js';
import { describeKind } from './page-kind.js';
import { toTokenSet } from './text-counts.js';
import type { TokenSet } from './tokens.js';

/** What the page as a whole is. */
export interface Subject {
  /** The headline's block, or -1. */
  readonly headline: number;
  readonly title: TokenSet;
  readonly description: TokenSet;
  readonly kind: readonly number[];
}

export function readSubject(outline: Outline, declared: Declared, url: URL | null): Subject {
  const titles = [declared.meta('og:title', 'twitter:title') || declared.title, declared.title].map(toTokenSet);
  return {
    headline: findHeadline(outline, titles),
    title: titles[0],
    description: toTokenSet(declared.meta('description', 'og:description')),
    kind: describeKind(outline, declared, url),
  };
}
