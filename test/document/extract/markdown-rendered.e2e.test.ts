/** Renders the Markdown of generated and real pages, and compares the result with the page. */
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parse } from '../../../src/index.js';
import { describeWithShared } from '../../support/needs.js';
import { realPages } from '../../support/real-pages.js';
import { RENDERERS } from './renderers.js';

const url = 'https://example.com/a/';
const RUNS = Number(process.env.RUNS ?? 300);
const unspaced = (text: string) => text.replaceAll(/\s/g, '');

// prettier-ignore
const PIECES = [
  'a', 'b', '1', '1.', '2)', ' ', ' ', '\n', '&nbsp;', '*', '_', '`', '~', '[', ']', '(', ')', '!', '#', '-', '+', '=', '|', ':',
  '\\', '&lt;', '>', '&amp;', 'amp;', '"', '.', '€', '。', '😀', '&lt;b>',
];
const INLINE = ['b', 'i', 'b', 'i', 'span', 'code', 'a href="/x(y"', 'a href="?a|b&amp;copy;\\`"'];
const BLOCKS = ['p', 'div', 'h2', 'blockquote', 'ul', 'ol', 'ol start=3', 'li', 'li', 'pre'];

function pagesOf(tags: string[], voids: string[]) {
  const { nodes } = fc.letrec((tie) => ({
    nodes: fc.array(tie('node'), { maxLength: 4 }).map((parts) => parts.join('')),
    node: fc.oneof(
      { maxDepth: 5, depthSize: 'large' },
      fc.constantFrom(...PIECES, ...voids),
      fc
        .tuple(fc.constantFrom(...tags), tie('nodes'))
        .map(([tag, inner]) => `<${tag}>${String(inner)}</${tag.split(' ')[0]}>`),
    ),
  }));
  return nodes;
}

/** Each character that is no space, with the elements of `names` that it lies in. */
function styledCharacters(page, names: Record<string, string>) {
  return [...page.xpath('//body//text()')].flatMap((text) => {
    const styles = Object.keys(names).filter((name) => text.closest(names[name]) !== null);
    return unspaced(text.get())
      .split('')
      .map(() => styles);
  });
}

function expectSameText(html: string, render) {
  const page = parse(`<body>${html}`, { url });
  const rendered = parse(`<body>${render(page.markdown())}`);
  expect(rendered.text().split(/\s+/)).toEqual(page.text().split(/\s+/));
  // Emphasis may be dropped, but never lands on other text.
  const names = { strong: 'b, strong', em: 'i, em', struck: 's', link: 'a', quote: 'blockquote', item: 'li, ul, ol' };
  const before = styledCharacters(page, names);
  styledCharacters(rendered, names).forEach((styles, at) => {
    expect(before[at]).toEqual(expect.arrayContaining(styles));
  });
  const links = new Set(page.css('a').map(({ attrs }) => decodeURI(new URL(attrs.href, url).href)));
  for (const href of rendered.getAll('a::attr(href)')) expect(links).toContain(decodeURI(href));
}

it.each([
  ['commonmark', 'inline', INLINE, ['<br>']],
  ['commonmark', 'block', [...INLINE, ...BLOCKS], ['<br>', '<hr>']],
  ['markdown-it', 'inline', [...INLINE, 's', 's'], ['<br>']],
  ['markdown-it', 'block', [...INLINE, ...BLOCKS, 's', 'table', 'table><tr><th'], ['<br>', '<td>', '<td>', '<tr>']],
])('%s gives back the text of any %s markup', (renderer, _, tags, voids) => {
  fc.assert(
    fc.property(pagesOf(tags, voids), (html) => expectSameText(html, RENDERERS[renderer])),
    { seed: 19, numRuns: RUNS },
  );
});

it('drops emphasis that would close the one around it, through a strikethrough', () => {
  expectSameText('<b><i>a</i><br><s><i>*</i></s></b>', RENDERERS['markdown-it']);
});

describeWithShared('real pages', () => {
  it('render back to their text and their links', () => {
    const { names, read } = realPages();
    for (const name of names) {
      const page = parse(read(name), { url });
      const rendered = parse(RENDERERS['markdown-it'](page.markdown()));
      // These marks stand for the permalinks beside headings.
      const textOf = (one) => unspaced(one.css('body').text()).replaceAll(/[#¶]/g, '');
      expect(textOf(rendered), name).toBe(textOf(page));
      const linked = (one) => one.links({ within: 'body' });
      expect(linked(page), name).toEqual(expect.arrayContaining(linked(rendered)));
    }
  });
});
