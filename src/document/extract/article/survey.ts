/** All that is read from a page before any weight is used. The trainer starts from here too. */
import type { Content } from '../../page/content.js';
import { readJsonLd } from '../../page/embedded/json-ld.js';
import { Declared } from './declared.js';
import { cutTitle, findHeadline } from './headline.js';
import type { Layout } from './layout.js';
import { Outline } from './outline.js';
import { describeKind } from './page-kind.js';
import { segment } from './segment.js';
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

export interface Survey {
  /** The page's own URL, or else the one that it declares. */
  readonly url: URL | null;
  readonly declared: Declared;
  readonly layout: Layout;
  readonly outline: Outline;
  readonly subject: Subject;
}

export function readSubject({ tree }: Layout, outline: Outline, declared: Declared, url: URL | null): Subject {
  const title = declared.meta('og:title', 'twitter:title') || declared.title;
  const titles = [...new Set([title, declared.title, cutTitle(declared.title)[1]])].map(toTokenSet);
  return {
    headline: findHeadline(tree, outline, titles),
    title: titles[0],
    description: toTokenSet(declared.meta('description', 'og:description')),
    kind: describeKind(outline, declared, url),
  };
}

function parseHttpUrl(address: string): URL | null {
  return /^https?:/.test(address) ? URL.parse(address) : null;
}

export function surveyPage(content: Content): Survey {
  const layout = segment(content.tree);
  const outline = new Outline(layout);
  const declared = new Declared(content.wholeTree, readJsonLd(content).objects);
  const url = parseHttpUrl(content.url) ?? parseHttpUrl(declared.meta('og:url'));
  return { url, declared, layout, outline, subject: readSubject(layout, outline, declared, url) };
}
