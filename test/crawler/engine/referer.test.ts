import { expect, it } from 'vitest';
import { buildReferer } from '../../../src/document/request/referrer.js';
import { Request } from '../../../src/document/request/request.js';
import { links, project, redirect, site, status } from '../../support/crawling.js';

const referers = ({ log }) => Object.fromEntries(log.map(({ url, headers }) => [url, headers.referer]));

it("sends a page's URL to its own origin and only its origin to others, through redirects and a resume", async () => {
  const other = await site({ '/bounce': (response) => redirect(`${shop.origin}/back`)(response), '*': '' });
  const shop = await site({
    '/': redirect('/list?page=2#top'),
    '/list': links('/a', '/old', '/round', `${other.origin}/b`),
    '/old': redirect('/new'),
    '/round': redirect(`${other.origin}/bounce`),
    '*': '',
  });
  const { crawl } = project({ startUrls: [shop.origin.replace('//', '//ada:hush@')] });
  await crawl({ maxPages: 1 });
  await crawl();
  const [list, origin] = [`${shop.origin}/list?page=2`, `${shop.origin}/`];
  expect(referers(shop)).toStrictEqual({
    '/': undefined,
    '/list?page=2': undefined,
    '/a': list,
    '/old': list,
    '/new': list,
    '/round': list,
    '/back': origin,
  });
  expect(referers(other)).toStrictEqual({ '/b': origin, '/bounce': origin });
});

it("passes a form's check of Referer, asks once for a link that two pages have, and lets a request set its own", async () => {
  const shop = await site({
    '/': `<form method=post action=/send></form>${links('/a')}`,
    '/send': (response, _, { headers }) =>
      headers.referer === `${shop.origin}/` ? links('/a') : status(403)(response),
    '*': '',
  });
  const { paths } = await project({
    startUrls: [shop.origin],
    *parse(page) {
      yield { path: new URL(page.url).pathname };
      yield* page.followAll(page.css('a'));
      if (page.css('form').length === 0) return;
      yield page.form().submit();
      yield new Request(`${shop.origin}/own`, { headers: { Referer: 'https://search.test/' } });
    },
  }).crawl();
  expect(paths.toSorted()).toEqual(['/', '/a', '/own', '/send']);
  expect([shop.hits('/a').length, referers(shop)['/own']]).toEqual([1, 'https://search.test/']);
});

it.each([
  ['', 'unsafe-url, no-referrer, future-policy', [undefined, undefined]],
  ['<META NAME=Referrer content=Same-Origin>', 'unsafe-url', ['/page', undefined]],
  ['<meta name=referrer content=always>', '', ['/page', '/page']],
  ['<meta name=referrer content=origin>', '', ['/', '/']],
  [`<style>${' '.repeat(20_000)}</style><meta name=referrer content=origin>`, '', ['/', '/']],
  ['<!-- <meta name=referrer content=never> -->', '', ['/page', '/']],
])("obeys a page's own policy: case %#", async (meta, header, expected) => {
  const other = await site({ '*': '' });
  const page = (response) => response.setHeader('referrer-policy', header).end(meta + links('/', other.origin));
  const shop = await site({ '/page': page, '/': '' });
  await project({ startUrls: [`${shop.origin}/page`] }).crawl();
  expect([shop, other].map((host) => referers(host)['/']?.slice(shop.origin.length))).toEqual(expected);
});

it.each([
  [{ referer: false }, undefined],
  [{ headers: { referer: 'https://search.test/' } }, 'https://search.test/'],
])('gives way to the settings %j', async (settings, referer) => {
  const shop = await site({ '/': links('/a'), '/a': '' });
  await project({ startUrls: [shop.origin] }, settings).crawl();
  expect(referers(shop)).toStrictEqual({ '/': referer, '/a': referer });
});

it('sends only the origin of a refreshing page once a redirect leads to another', async () => {
  const other = await site({ '*': '' });
  const shop = await site({ '/wall': '<meta http-equiv=refresh content="0;url=/go">', '/go': redirect(other.origin) });
  await project({ startUrls: [`${shop.origin}/wall`] }).crawl();
  expect([referers(shop)['/go'], referers(other)['/']]).toEqual([`${shop.origin}/wall`, `${shop.origin}/`]);
});

it.each([
  [{ url: 'https://a.test/p' }, ['http://a.test/'], undefined],
  [{ url: 'https://a.test/p' }, ['http://b.test/', 'https://a.test/'], undefined],
  [{ url: 'http://a.test/p' }, ['https://a.test/'], 'http://a.test/'],
  [{ url: `https://a.test/${'p'.repeat(5000)}` }, ['https://a.test/'], 'https://a.test/'],
  [{ url: 'https://a.test/p?api_key=hush', referrerPolicy: 'unsafe-url' }, ['https://b.test/'], 'https://a.test/'],
])('tells no more than is safe: %#', (referrer, hops, referer) => {
  expect(buildReferer(referrer, hops)).toBe(referer);
});
