/** The order of the downloader middleware, as the spider's own sees it from its place among them. */
import { expect, it } from 'vitest';
import { compose } from '../../../src/crawler/middleware/middleware.js';
import { links, project, redirect, site, status } from '../../support/crawling.js';

function watching(startUrls, settings = {}) {
  const seen = [];
  const record = async (request, next) => {
    const response = await next(request);
    seen.push({ path: new URL(request.url).pathname, headers: request.headers, status: response.status });
    return response;
  };
  const steps = () => seen.splice(0).map((each) => `${each.path} ${each.status}`);
  return {
    seen,
    steps,
    shop: project({ startUrls, middleware: [record], checks: false }, { concurrency: 1, ...settings }),
  };
}

it('runs the first outermost, and leaves out those that are turned off', async () => {
  const wrap = (name) => ({
    fetch: async (request, options, next) => `${await next({ url: request.url + name }, options)}${name}`,
  });
  const fetch = compose([wrap('a'), undefined, wrap('b')], async ({ url }, options: string) => `${url} ${options} `);
  expect(await fetch({ url: '>' }, 'sent')).toBe('>ab sent ba');
});

it("has robots.txt, retries and redirects before the spider's middleware", async () => {
  const { origin, urls } = await site({
    '/robots.txt': 'User-agent: *\nDisallow: /private',
    '/': links('/private', '/old'),
    '/old': redirect('/new'),
    '/new': (response, nth) => status(nth === 1 ? 503 : 200)(response),
  });
  const { shop, steps } = watching([`${origin}/`], { robots: true });
  expect((await shop.crawl()).paths).toEqual(['/', '/new']);
  expect(steps()).toEqual(['/ 200', '/old 302', '/new 503', '/new 200']);
  expect(urls()).toEqual(['/robots.txt', '/', '/old', '/new', '/new']);
});

it('adds the Referer before it, and cookies and credentials after it', async () => {
  const { origin, hits } = await site({
    '/': (response) => response.setHeader('set-cookie', 'session=1') && links('/next'),
    '/next': '',
  });
  const { shop, seen } = watching([`${origin}/`], { headers: { 'x-api-key': 'secret' } });
  await shop.crawl();
  const referer = `${origin}/`;
  expect(seen[1].headers).toEqual({ referer });
  expect(hits('/next')[0].headers).toMatchObject({ referer, cookie: 'session=1', 'x-api-key': 'secret' });
});

it('has the cache before it, and the conditions of a revalidation after it', async () => {
  const { origin, log } = await site({
    '/': (response, _, { headers }) =>
      status(headers['if-none-match'] === '"1"' ? 304 : 200, { etag: '"1"' })(response),
  });
  const { shop, seen, steps } = watching([`${origin}/`]);
  await shop.crawl();
  expect(steps()).toEqual(['/ 200']);
  expect((await shop.crawl()).paths).toEqual(['/']);
  expect(seen.splice(0)).toEqual([{ path: '/', headers: {}, status: 304 }]);
  expect((await shop.crawl({ cache: 'prefer' })).paths).toEqual(['/']);
  expect([seen.length, log.length]).toEqual([0, 2]);
});
