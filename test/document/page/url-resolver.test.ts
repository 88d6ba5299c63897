import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/document/page/page.js';
import { UrlResolver } from '../../../src/document/page/url-resolver.js';
import { Request } from '../../../src/document/request/request.js';

const BASES = [
  'https://shop.example/list/page?q=a/b#top',
  'http://127.0.0.1:8000/',
  'http://user:p%40ss@shop.example:8080/a//b/?',
  'HTTPS://Shop.Example:443/a/../b c',
  'https://shop.example',
  'ftp://shop.example/a/',
];
// prettier-ignore
const STARTS = [
  '', '', '/', '/', '//', '?', '#', './', '../', 'http://', 'https://', 'https:', 'https:/', 'HTTP://', 'mailto:', 'tel:',
  'javascript:', 'https://shop.example', '//shop.example', 'http://127.0.0.1:8000', 'http://user:p%40ss@shop.example:8080',
];
// prettier-ignore
const PIECES = [
  '/', '/', '/', '.', '.', '..', 'a', 'a', 'b-c', '-', 'Z', '1', '0x1f', '?', '#', ':', ':80', ':443', '@', '%2e', '%2E', '%41',
  '%', 'xn--', 'xn--bcher-kva', 'com', 'é', '&amp;', '&',
];
const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));
const piece = fc.oneof({ arbitrary: fc.constantFrom(...PIECES), weight: 12 }, fc.constantFrom(...ASCII));
const hrefs = fc
  .tuple(fc.constantFrom(...STARTS), fc.array(piece, { maxLength: 6 }))
  .map(([start, pieces]) => start + pieces.join(''));

function linkByUrl(href, base) {
  const url = URL.parse(href, base);
  return url !== null && /^https?:$/.test(url.protocol) ? url.href.split('#')[0] : null;
}

function requestedUrl(href) {
  try {
    return new Request(href).url;
  } catch {
    return undefined;
  }
}

describe('links that need no parsing', () => {
  const resolvers = BASES.map((base) => new UrlResolver(base, undefined, 'utf-8'));
  const resolveAsUrlDoes = (href) =>
    resolvers.every(
      (urls) =>
        urls.link(href) === linkByUrl(href, urls.base) && urls.resolve(href) === URL.parse(href, urls.base)?.href,
    );

  it('resolve as URL does', () => {
    fc.assert(fc.property(hrefs, resolveAsUrlDoes), { seed: 1, numRuns: 15_000 });
  });

  it('resolve as URL does with each ASCII character in each part', () => {
    const shapes = [
      '_',
      '_a',
      '/_',
      '/a_b',
      '/a/_/b',
      '?a_b',
      '/a?_',
      'a_b',
      '/a#_',
      'https://a_b.example/',
      'http://a._/',
    ];
    const all = shapes.flatMap((shape) => ASCII.map((char) => shape.replace('_', () => char)));
    expect(all.filter((href) => !resolveAsUrlDoes(href))).toEqual([]);
  });

  it("give a request the URL's own spelling", () => {
    const agrees = (href) => requestedUrl(href) === (linkByUrl(href) === null ? undefined : new URL(href).href);
    fc.assert(fc.property(hrefs, agrees), { seed: 2, numRuns: 3000 });
  });

  it('are told apart when their hashes are equal, or only their sites differ', () => {
    const html = '<a href=/Aa></a><a href=/BB></a><a href=/Aa></a>';
    for (const url of ['https://a.example', 'https://b.example', 'https://a.example'])
      expect(parse(html, { url }).links()).toEqual([`${url}/Aa`, `${url}/BB`]);
  });

  it('are followed alike from links(), from selections and from strings, on page after page', () => {
    const agrees = (some) => {
      for (const url of BASES) {
        const page = parse(some.map((href) => `<a href="${href.replaceAll('"', '&quot;')}"></a>`).join(''), { url });
        const written = page.getAll('a::attr(href)');
        const expected = written.map((href) => linkByUrl(href, url)).filter((link) => link !== null);
        const follow = (targets) => page.followAll(targets).map((request) => request.url);
        expect(follow(page.links())).toEqual([...new Set(expected)]);
        expect([follow(page.css('a')), follow(written)]).toEqual([expected, expected]);
      }
    };
    fc.assert(fc.property(fc.array(hrefs, { maxLength: 20, size: 'max' }), agrees), { seed: 3, numRuns: 100 });
  });
});
