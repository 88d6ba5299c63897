/** All that is read from a page before any weight is used. The trainer starts from here too. */
import type { Content } from '../../../page/content.js';
import { readJsonLd } from '../../../page/embedded/json-ld.js';
import type { Tree } from '../../../tree/tree.js';
import { Declared } from './declared.js';
import type { Layout } from './layout.js';
import { Outline } from './outline.js';
import { segment } from './segment.js';
import { readSubject, type Subject } from './subject.js';

export interface Survey {
  readonly tree: Tree;
  readonly url: string;
  readonly declared: Declared;
  readonly layout: Layout;
  readonly outline: Outline;
  readonly subject: Subject;
}

export function surveyPage(content: Content): Survey {
  const { tree, url } = content;
  const declared = new Declared(content.wholeTree, readJsonLd(content).objects);
  const layout = segment(tree);
  const outline = new Outline(layout);
  return { tree, url, declared, layout, outline, subject: readSubject(outline, declared, url) };
}
