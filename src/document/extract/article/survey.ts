/** All that is read from a page before any weight is used. The trainer starts from here too. */
import type { Content } from '../../page/content.js';
import { readJsonLd } from '../../page/embedded/json-ld.js';
import { Declared } from './declared.js';
import type { Layout } from './layout.js';
import { Outline } from './outline.js';
import { segment } from './segment.js';
import { readSubject, type Subject } from './subject.js';

export interface Survey {
  /** The page's own URL, or else the one that it declares. */
  readonly url: URL | null;
  readonly declared: Declared;
  readonly layout: Layout;
  readonly outline: Outline;
  readonly subject: Subject;
}

export function surveyPage(content: Content): Survey {
  const layout = segment(content.tree);
  const outline = new Outline(layout);
  const declared = new Declared(content.wholeTree, readJsonLd(content).objects);
  const address = [content.url, declared.meta('og:url')].find((one) => /^https?:/.test(one) && URL.canParse(one));
  const url = address === undefined ? null : new URL(address);
  return { url, declared, layout, outline, subject: readSubject(outline, declared, url) };
}
