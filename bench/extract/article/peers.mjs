// The other extractors, each from bytes to { title, author, date, text }. linkedom loads nothing that a page names.
import { Readability } from '@mozilla/readability';
import { Defuddle } from 'defuddle/node';
import { parseHTML } from 'linkedom';

const BLOCK_EDGE = /<\/?(?:p|div|li|h[1-6]|t[dhr]|br|d[dt]|pre|section|blockquote|figcaption|summary)\b/gi;

/** `textContent` would run the words of neighbouring blocks together, which is no fault of the peer's. */
export function plainText(html) {
  const spaced = html.replaceAll(BLOCK_EDGE, ' $&');
  return parseHTML(`<html><body>${spaced}</body></html>`).document.body.textContent;
}

export function readability(body) {
  const found = new Readability(parseHTML(body.toString()).document).parse();
  return { title: found?.title, author: found?.byline, date: found?.publishedTime, html: found?.content ?? '' };
}

export async function defuddle(body, url) {
  // Defuddle prints a stack for each block of JSON-LD that it can't read.
  const { error } = console;
  console.error = () => {};
  // By default Defuddle asks some sites' APIs for what their pages lack.
  const found = await Defuddle(parseHTML(body.toString()).document, url, { useAsync: false }).finally(() => {
    console.error = error;
  });
  return { title: found.title, author: found.author, date: found.published, html: found.content };
}
