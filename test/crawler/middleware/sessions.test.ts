import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/document/page/page.js';
import { Request } from '../../../src/document/request/request.js';
import { links, project, redirect, site, sleep, status } from '../../support/crawling.js';
import { readItems, scratchFolder, weir } from '../../support/harness.js';

describe('a session', () => {
  it('has its own cookies and pages, which links, redirects, error callbacks and a resume keep', async () => {
    const server = await site({
      '/enter': (response, nth, { url }) => redirect('/', 302, { 'set-cookie': url.split('?')[1] })(response),
      '/': links('/price', '/gone'),
      '/gone': status(404),
      '*': (response, nth, { headers }) => headers.cookie ?? 'guest',
    });
    const { crawl, reparse } = project({
      start: () =>
        ['north', 'south'].map((session) => new Request(`${server.origin}/enter?at=${session}`, { session })),
      *parse(page) {
        if (page.depth > 0) yield { seen: `${page.request.session} ${new URL(page.url).pathname} ${page.text()}` };
        else yield* [...page.followAll(page.css('a')), page.follow('/price').with({ session: null })];
      },
      onError: () => [new Request(`${server.origin}/instead`)],
    });
    await crawl({ maxPages: 2 });
    const { items } = await crawl();
    expect(items.map(({ seen }) => String(seen)).toSorted()).toEqual([
      'north /instead at=north',
      'north /price at=north',
      'south /instead at=south',
      'south /price at=south',
      'undefined /price guest',
    ]);
    server.stop();
    expect((await reparse()).items).toEqual(items);
  });
});

describe("a page's provenance", () => {
  it('is the same in a reparse', async () => {
    const server = await site({ '/': '', '/old': redirect('/older', 301), '/older': redirect('/new'), '/new': '' });
    const { crawl, reparse } = project({
      startUrls: [server.origin],
      *parse(page) {
        const { request, depth, redirects, fetchedAt } = page;
        yield { url: request.url, data: request.data, accept: request.headers.accept, depth, redirects, fetchedAt };
        if (depth === 0) yield page.follow('/old', this.parse, { id: 7 }).with({ headers: { accept: 'text/html' } });
      },
    });
    const { items } = await crawl();
    const at = (path) => server.origin + path;
    expect(items).toMatchObject([
      { url: at('/'), depth: 0, redirects: [] },
      { url: at('/new'), data: { id: 7 }, accept: 'text/html', depth: 1, redirects: [at('/old'), at('/older')] },
    ]);
    expect((await reparse()).items).toEqual(items);
  });

  it('is that of a start page outside a crawl', () => {
    expect(parse('', { url: 'https://example.com/a' })).toMatchObject({
      depth: 0,
      redirects: [],
      request: { url: 'https://example.com/a' },
    });
  });
});

it("holds a request to its own timeoutMs, be it longer than the setting's or shorter", async () => {
  const server = await site({ '*': () => sleep(150).then(() => 'slow') });
  const start = (timeoutMs) => () => [new Request(server.origin, { timeoutMs })];
  expect((await project({ start: start(20_000) }).crawl({ timeoutMs: 20 })).paths).toEqual(['/']);
  const { failures } = await project({ start: start(20) }).crawl({ retries: 0 });
  expect(failures[0].message).toContain('timed out after 20 ms');
});

it('lets middleware skip a request, in a run that stays good and replays alike', async () => {
  const server = await site({ '/': links('/a', '/b', '/c', '/d'), '*': '' });
  const spider = { startUrls: [server.origin], onError: ({ url }) => [{ url }], checks: { minBaselineItems: 0 } };
  const { crawl, reparse } = project(spider);
  await crawl();
  spider.middleware = [
    (request, next) => next(request),
    (request, next) => (/[bcd]$/.test(request.url) ? null : next(request)),
  ];
  for (const result of [await crawl(), await reparse()])
    expect(result).toMatchObject({ paths: ['/', '/a'], hasFailed: false, summary: { errors: 0 } });
  expect(server.hits('/b')).toHaveLength(1);
});

describe('onRequest', () => {
  it.each([
    ['Spider', `startUrls = ['ORIGIN/'];`, 'yield* page.followAll(page.css("a"));'],
    ['CrawlSpider', `startUrls = ['ORIGIN/']; rules = [{ callback: this.parse }];`, ''],
    ['SitemapSpider', `sitemapUrls = ['ORIGIN/sitemap.xml'];`, ''],
  ])('changes and drops the requests of a %s, in a crawl and on threads', async (base, members, follow) => {
    const paths = ['/keep', '/drop', '/move'];
    const server = await site({
      '/': links(...paths),
      '/sitemap.xml': () =>
        `<urlset>${paths.map((path) => `<url><loc>${server.origin}${path}</loc></url>`).join('')}</urlset>`,
      '*': (response, nth, { headers }) => `<p>${String(headers['x-from'])}`,
    });
    const folder = scratchFolder({
      's.ts': `import { ${base} } from 'weir-crawler';
        export default class S extends ${base} {
          name = 's'; parallel = true; settings = { delayMs: 0, proxy: 'off' };
          ${members.replace('ORIGIN', server.origin)}
          onRequest(request, page) {
            if (request.url.endsWith('/drop')) return null;
            return request.with({ url: request.url.replace('move', 'moved'), headers: { 'x-from': 'depth ' + page.depth } });
          }
          *parse(page) { if (page.depth > 0) yield { seen: new URL(page.url).pathname + ' ' + page.text() }; ${follow} }
        }`,
    });
    const { status: code, stderr } = await weir(folder, ['crawl', 's.ts', '-O', 'a.jsonl']);
    expect([code, stderr]).toEqual([0, expect.stringContaining('1 request dropped by onRequest')]);
    expect(stderr).not.toContain("didn't yield");
    const items = readItems(folder, 'a.jsonl');
    expect(items.map(({ seen }) => String(seen)).toSorted()).toEqual(['/keep depth 0', '/moved depth 0']);
    server.stop();
    expect((await weir(folder, ['reparse', 's.ts', '--workers', '1', '-O', 'b.jsonl'])).status).toBe(0);
    expect(readItems(folder, 'b.jsonl')).toEqual(items);
  });
});
