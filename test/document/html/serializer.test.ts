import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/document/page/page.js';

// prettier-ignore
const PIECES = [
  'a', 'word ', '&', '&amp;', '&amp', '&lt;', '&LT', '&not', '&notin;', '&notit;', '&copy=', '&#10;', '&#13;', '&#x41', '&#',
  '&nbsp;', '&quot;', '&#x1F600;', ';', '=', '"', '>', '< ', '\u00a0', '©', 'é', '€', '😀', '\r', '\n', '\r\n', '\t', '\0',
];
const short = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 8 }).map((pieces) => pieces.join(''));
/** Some are long enough to be written in several pieces, and a few have half a surrogate pair. */
const texts = fc
  .tuple(fc.constantFrom('', '', '', '', '\ud800'), short, fc.constantFrom(1, 1, 1, 1, 1, 1, 40, 3000))
  .map(([start, text, times]) => `x${start}${text.repeat(times)}`);

const escaped = (text, escapes) => text.replaceAll(/[^\w ]/g, (char) => escapes[char] ?? char);
const HTML = { '&': '&amp;', '\u00a0': '&nbsp;', '<': '&lt;', '>': '&gt;' };
const XML = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '\r': '&#13;' };

describe('markup is what escaping each decoded string gives', () => {
  it('in HTML', () => {
    const agrees = (text) => {
      const page = parse(`<p é='${text}'><textarea>${text}</textarea><script>${text}</script>`);
      const value = escaped(page.get('p::attr(é)'), { ...HTML, '"': '&quot;' });
      const inside = `<textarea>${escaped(page.get('textarea::text'), HTML)}</textarea><script>${page.get('script::text')}</script>`;
      expect(page.get('p')).toBe(`<p é="${value}">${inside}</p>`);
    };
    fc.assert(fc.property(texts, agrees), { seed: 1, numRuns: 200 });
  });

  it('in XML', () => {
    const agrees = (text) => {
      const page = parse(`<r><a b='${text}'>${text}</a><c><![CDATA[${text}]]></c></r>`, { contentType: 'text/xml' });
      const value = escaped(page.get('a::attr(b)'), { ...XML, '"': '&quot;', '\t': '&#9;', '\n': '&#10;' });
      const [a, c] = ['a', 'c'].map((name) => escaped(page.getAll(`${name}::text`).join(''), XML));
      expect(page.get('r')).toBe(`<r><a b="${value}">${a}</a><c>${c}</c></r>`);
    };
    fc.assert(fc.property(texts, agrees), { seed: 2, numRuns: 200 });
  });
});
