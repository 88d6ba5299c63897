import { HtmlRenderer, Parser } from 'commonmark';
import MarkdownIt from 'markdown-it';

const markdownIt = new MarkdownIt({ html: true, maxNesting: 200 });
// So that a link's URL can be compared as it was written.
markdownIt.normalizeLink = (url) => url;

/** The standard's reference renderer, and one that also has tables and strikethrough. Both let HTML through. */
export const RENDERERS = {
  commonmark: (markdown: string) => new HtmlRenderer().render(new Parser().parse(markdown)),
  'markdown-it': (markdown: string) => markdownIt.render(markdown),
};
