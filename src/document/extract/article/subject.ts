import type { Declared } from './declared.js';
import { findHeadline } from './headline.js';
import type { Outline } from './outline.js';
import { describeKind } from './page-kind.js';

/** What the page as a whole is. */
export interface Subject {
  /** The headline's block, or -1. */
  readonly headline: number;
  readonly title: string;
  readonly description: string;
  readonly kind: readonly number[];
}

export function readSubject(outline: Outline, declared: Declared, url: string): Subject {
  const titles = [declared.meta('og:title', 'twitter:title'), declared.title].filter((title) => title !== '');
  return {
    headline: findHeadline(outline, titles),
    title: titles[0] ?? '',
    description: declared.meta('description', 'og:description'),
    kind: describeKind(outline, declared, url),
  };
}
