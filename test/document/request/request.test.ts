import fc from 'fast-check';
import { expect, it } from 'vitest';
import { OffsiteFilter } from '../../../src/crawler/scheduler/offsite-filter.js';
import { Request } from '../../../src/document/request/request.js';
import { canonicalUrl, hostnameOf, hostOf, originOf } from '../../../src/util/urls.js';

const URL_A = 'http://a.test/';

it('writes a form or JSON body, with its type and method', () => {
  expect(new Request(URL_A, { form: { q: 'é &', tag: ['a', 2] } })).toMatchObject({
    method: 'POST',
    body: 'q=%C3%A9+%26&tag=a&tag=2',
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
  });
  expect(new Request(URL_A, { method: 'put', json: null, headers: { 'Content-Type': 'x/y' } })).toMatchObject({
    method: 'PUT',
    body: 'null',
    headers: { 'content-type': 'x/y' },
  });
});

it('copies a request with changes', () => {
  const first = new Request(URL_A, { form: { a: 1 }, headers: { a: '1' }, data: 7 });
  expect(first.with({ priority: 2, headers: { B: '2' } })).toMatchObject({
    body: 'a=1',
    data: 7,
    priority: 2,
    headers: { a: '1', b: '2' },
  });
  expect(first.with({ json: [] })).toMatchObject({ body: '[]', headers: { 'content-type': 'application/json' } });
});

it.each([
  [{ priorty: 1 }, 'Did you mean "priority"?'],
  [{ priority: 0.5 }, 'whole number'],
  [{ method: 'GET /' }, 'not an HTTP method'],
  [{ body: { a: 1 } }, 'use the option json or form'],
  [{ body: 'a', json: 1 }, 'only one of'],
  [{ form: { a: undefined } }, 'The form field "a"'],
  [{ acceptStatuses: [503] }, "can't hold 503"],
])('refuses the options %j', (options, message) => {
  expect(() => new Request(URL_A, options)).toThrow(message);
});

it("reads a URL's host as the standard parser does", () => {
  const authoritySettings = { withIPv4: true, withIPv6: true, withPort: true, withUserInfo: true };
  fc.assert(
    fc.property(fc.webUrl({ authoritySettings, withQueryParameters: true, withFragments: true }), (text) => {
      fc.pre(URL.canParse(text));
      const { href, host, hostname, origin } = new URL(text);
      expect([hostOf(href), hostnameOf(href), originOf(href)]).toEqual([host, hostname, origin]);
    }),
    { seed: 6, numRuns: 300 },
  );
});

it.each([
  ['?b=1&a=2', '?a=2&b=1', true],
  ['%7euser/%c3%a9?', '~user/%C3%A9#top', true],
  ['?a=1&a=2', '?a=2&a=1', false],
  ['a%2Fb', 'a/b', false],
  ['?q=a%26b', '?q=a&b', false],
  ['?q=a%2Bb', '?q=a+b', false],
  ['Page', 'page', false],
])('takes %s and %s for one URL: %s', (a, b, isSame) => {
  expect(canonicalUrl(URL_A + a) === canonicalUrl(URL_A + b)).toBe(isSame);
});

it('allows a domain and those below it, however it is written', () => {
  const scope = new OffsiteFilter(['Shop.test', '*.bücher.test', 'port.test:443'], null);
  const inside = ['http://shop.test:81/', 'http://a.shop.test./', 'http://xn--bcher-kva.test/', 'https://port.test/'];
  const outside = [
    'http://myshop.test/',
    'http://shop.test.other.test/',
    'http://shop.test@other.test/',
    'http://port.test/',
  ];
  expect([...inside, ...outside].filter((url) => scope.allows(url))).toEqual(inside);
  expect(() => new OffsiteFilter(['https://shop.test/'], null)).toThrow('with no scheme or path');
  expect(() => new OffsiteFilter('shop.test', null)).toThrow('must be a list');
});
