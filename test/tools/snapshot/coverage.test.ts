import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { crawledProject, listPaths, listProducts, writeLinks } from './project.js';

it('covers rare queries, rare nested fields and error callbacks with a few of 200 pages', async () => {
  const project = await crawledProject(
    `startUrls = [SITE];
    *parse(page) { yield* page.followAll(page.css('a'), this.product); }
    *product(page) {
      const id = page.url.split('/').pop();
      const data = JSON.parse(page.get('script::text'));
      yield { name: page.get('#name-' + id + '::text'), price: page.get('.sale::text') ?? page.get('.price::text'), ...data, stock: { ['n' + id]: 1 } };
    }
    *onError(failure) { yield { lost: failure.status }; }`,
    ({ pathname }) => {
      const id = pathname.split('/').pop();
      if (pathname === '/') return writeLinks([...listProducts(200), '/gone']);
      if (!pathname.startsWith('/p/')) return undefined;
      const offers = [{ seller: 'a' }, id === '277' ? { seller: 'b', recall: { year: 2020 } } : { seller: 'c' }];
      return `<h1 id="name-${id}">N${id}</h1><b class="${id === '233' ? 'sale' : 'price'}">5</b><script>${JSON.stringify({ offers })}</script>`;
    },
  );
  expect(listPaths(await project.take())).toEqual(['/', '/gone', '/p/233', '/p/277']);
  project.edit('failure.status', 'failure.kind');
  expect((await project.check()).stdout).toContain('item 1, lost: 404 -> "status"');
});

it('covers each rule of a CrawlSpider', async () => {
  const pages = {
    '/': ['/c/1', '/c/2', '/c/3'],
    '/c/1': ['/p/1', '/p/2'],
    '/c/2': ['/p/3', '/p/4'],
    '/c/3': ['/offer/1'],
  };
  const project = await crawledProject(
    `startUrls = [SITE];
    rules = [{ allow: '/c/' }, { allow: '/p/', callback: this.item }, { allow: '/offer/', callback: this.item }];
    *item(page) { yield { url: page.url }; }`,
    ({ pathname }) => writeLinks(pages[pathname] ?? []),
    { base: 'CrawlSpider' },
  );
  expect(listPaths(await project.take())).toEqual(['/', '/c/1', '/c/3', '/offer/1']);
  project.edit("'/offer/'", "'/deal/'");
  expect(await project.check()).toMatchObject({ status: 1, stdout: expect.stringMatching(/request gone: .*offer\/1/) });
});

it('covers robots.txt, a gzipped sitemap and each sitemap rule, and takes a key out of the sitemap', async () => {
  const project = await crawledProject(
    `sitemapUrls = [SITE];
    sitemapRules = [{ allow: '/p/' }, { allow: '/news/' }];
    *parse(page, { lastmod }) { yield { lastmod }; }`,
    ({ pathname }, { headers: { host } }) => {
      const list = (path) =>
        `<urlset><url><loc>http://${host}${path}</loc><lastmod>2025-01-02</lastmod></url></urlset>`;
      if (pathname === '/robots.txt') return `Sitemap: http://${host}/a.xml.gz\nSitemap: http://${host}/b.xml`;
      if (pathname === '/a.xml.gz') return { body: gzipSync(list('/p/1?token=k3y-in-a-sitemap')) };
      return pathname === '/b.xml' ? list('/news/1') : 'page';
    },
    { base: 'SitemapSpider' },
  );
  const snapshots = await project.take();
  expect(listPaths(snapshots)).toEqual(['/a.xml.gz', '/b.xml', '/news/1', '/robots.txt']);
  const { response } = snapshots.find(({ request }) => request.url.endsWith('.gz'));
  expect(String(gunzipSync(Buffer.from(response.body.text.join(''), 'base64')))).toMatch(/token=x+-xx-x-x+0\d</);
});

it('gives a callback all that it had in the crawl, and calls no sink', async () => {
  const project = await crawledProject(
    `acceptStatuses = [410];
    sinks = [{ name: 'out', write() { if (process.env.NO_SINK) throw new Error('sink'); } }];
    transforms = [(item) => ({ ...item, size: item.file.bytes })];
    *start() { yield new Request(SITE, { session: 'north', json: { page: 7 } }); }
    *parse(page) { yield page.follow('/moved', this.item, { id: 2n ** 60n, sent: JSON.parse(page.request.body).page }); }
    *item(page, { id, sent }) {
      const { status, depth, redirects, fetchedAt } = page;
      yield { id: id + 1n, sent, status, depth, hops: redirects.length, fetchedAt, session: page.request.session,
        stock: page.headers['x-stock'], region: this.args.region, file: page.download('/file.txt') };
    }`,
    ({ pathname }) =>
      ({
        '/': 'home',
        '/moved': { status: 302, headers: { location: '/item' } },
        '/item': { status: 410, headers: { 'x-stock': '3' } },
        '/file.txt': { body: 'hello', headers: { 'content-type': 'text/plain' } },
      })[pathname],
    { args: ['-a', 'region=eu'] },
  );
  const { items, response } = (await project.take()).find(({ callback }) => callback === 'item');
  const facts = { status: 410, depth: 1, hops: 1, fetchedAt: response.fetchedAt, session: 'north', stock: '3' };
  expect(items).toMatchObject([{ id: '1152921504606846977', sent: 7, ...facts, region: 'eu', size: 5 }]);
  for (const flags of [[], ['--check']])
    expect(await project.run(flags, { NO_SINK: '1' })).toMatchObject({ status: 0 });
});

it('adds the pages that set the state which a callback needs, and no others', async () => {
  const project = await crawledProject(
    `#brands = new Map();
    count = 0;
    *start() { this.unit = { name: 'kg' }; yield new Request(SITE + '/b/1', { callback: this.brand }); }
    *brand(page) {
      const id = Number(page.url.at(-1));
      this.#brands.set(id, page.get('h1::text'));
      yield id < 5 ? page.follow('/b/' + (id + 1), this.brand) : page.follow('/list');
    }
    *parse(page) { yield* page.followAll(page.css('a'), this.product); }
    *product() { yield { rank: ++this.count, unit: this.unit.name, brand: this.#brands.get(3) }; }`,
    ({ pathname }) => (pathname === '/list' ? writeLinks(listProducts(30)) : `<h1>${pathname}</h1>`),
  );
  const snapshots = await project.take();
  expect(listPaths(snapshots)).toEqual(['/b/1', '/b/3', '/b/5', '/list', '/p/100']);
  expect(snapshots.flatMap(({ items }) => items)).toEqual([{ rank: 1, unit: 'kg', brand: '/b/3' }]);
});

it('leaves out times and random values, and gives the same bytes twice', async () => {
  const project = await crawledProject(
    `startUrls = [SITE];
    diffIgnore = ['at'];
    *parse(page) { yield page.follow('/p?_=' + Date.now(), this.item, { at: Date.now() }); }
    *item(page, { at }) { yield { name: page.css('h1').text(), at, day: new Date().getFullYear(), meta: { id: Math.random(), kind: 'a' } }; }`,
    () => '<h1>A</h1>',
  );
  expect((await project.take()).flatMap(({ items }) => items)).toEqual([{ name: 'A', meta: { kind: 'a' } }]);
  const files = project.readFiles();
  expect((await project.run()).stderr).toContain('are not compared: requests.url, items.day, items.meta.id');
  expect(project.readFiles()).toEqual(files);
});
