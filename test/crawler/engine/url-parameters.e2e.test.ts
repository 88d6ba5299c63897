import { describe, expect, it } from 'vitest';
import { summaryLines } from '../../../src/cli/summary-lines.js';
import { withBuiltInNames } from '../../../src/crawler/model/dedupe-rules.js';
import { Fingerprints } from '../../../src/crawler/model/fingerprint.js';
import { resolveSettings } from '../../../src/crawler/spider/settings.js';
import { links, project, range, redirect, site } from '../../support/crawling.js';

const ID = '5F1C'.repeat(8);

describe('session and tracking parameters', () => {
  const normalize = (path, ignoreParams = []) => {
    const rules = withBuiltInNames(resolveSettings([{ origin: 'test', values: { ignoreParams } }]));
    return new Fingerprints(Buffer.of(), rules).normalize(`http://a.test${path}`).slice(13);
  };

  it.each([
    ['/p;jsessionid=5F1C.node1?id=1', '/p?id=1'],
    ['/a;JSESSIONID=1/b;color=red', '/a/b;color=red'],
    ['/p?utm_source=a&id=1&UTM_Medium&gclid=x#top', '/p?id=1'],
    ['/p?PHPSESSID=1&ASPSESSIONIDQQGG=2&fbclid=3', '/p'],
    ['/p?id=1;jsessionid=5F1C', '/p?id=1'],
    ['/p?utm_source=a;id=1', '/p?id=1'],
    [`/p?sid=${ID}`, '/p'],
    ['/(S(lit3py55t21z5v55vlm25s55))/p.aspx', '/p.aspx'],
  ])('are left out of %s', (path, expected) => expect(normalize(path)).toBe(expected));

  it.each(['/p?sid=7', '/p?session_id=12', '/p?ref=a&source=b', '/p?q=utm_source=a', '/p?x_gclid=1', '/utm_source=a'])(
    'are not seen in %s',
    (path) => expect(normalize(path)).toBe(path),
  );

  it('are what the setting makes them', () => {
    const path = '/p?f.a[]=1&gclid=1&ref=1&utm_id=1&utm_term=1';
    expect(normalize(path, 'ref, f.*[], -utm_id')).toBe('/p?utm_id=1');
    expect(normalize(path, ['-*', 'ref'])).toBe('/p?f.a[]=1&gclid=1&utm_id=1&utm_term=1');
    expect(() => normalize(path, 'ref=1')).toThrow('ignoreParams in test must be a list of names');
  });

  it('give one item for each page, and are still sent', async () => {
    let scrapers = 0;
    const page = (response, _, { headers }) => {
      response.setHeader('set-cookie', 'JSESSIONID=1');
      const session = headers.cookie ? '' : `;jsessionid=${ID}`;
      return links(...['/a', '/b'].flatMap((path) => [path + session, `${path}?utm_source=${scrapers++}`]));
    };
    const host = await site({ '*': page });
    const { crawl, reparse } = project({ startUrls: [host.origin] }, { concurrency: 1 });
    for (const run of [crawl, reparse])
      expect((await run()).paths).toEqual(['/', `/a;jsessionid=${ID}`, `/b;jsessionid=${ID}`]);
    expect(host.log).toHaveLength(3);
  });

  it('may be added or taken off by a redirect', async () => {
    const host = await site({
      '/': links('/a?utm_source=x', '/a', '/b', '/old', '/older'),
      '/a': (response, _, { url }) => (url === '/a' ? '' : redirect('/a', 301)(response)),
      '/b': (response, _, { url }) => (url === '/b' ? redirect(`/b?sid=${ID}`)(response) : ''),
      '/old': redirect('/a?utm_source=y', 301),
      '/older': redirect('/a', 301),
    });
    const { crawl, reparse } = project({ startUrls: [host.origin] });
    for (const run of [crawl, reparse]) {
      const { paths, failures } = await run();
      expect([paths.toSorted(), failures]).toEqual([['/', '/a', '/b'], []]);
    }
  });

  it('stay as a crawl began with them, and a later crawl takes no page for another', async () => {
    const host = await site({ '/': links('/p?ref=1', '/p?ref=2', '/p'), '/p': links('/p?ref=3') });
    const { crawl, reparse } = project({ startUrls: [host.origin] });
    await crawl({ ignoreParams: 'ref', maxPages: 1 });
    const resumed = await crawl({ ignoreParams: 'other' });
    expect([resumed.paths, resumed.notes]).toEqual([['/', '/p'], [expect.stringContaining('keeps the ignoreParams')]]);
    expect((await reparse()).paths).toEqual(['/', '/p']);
    await crawl({ cache: 'prefer' });
    expect(host.urls().toSorted()).toEqual(['/', '/p', '/p?ref=1', '/p?ref=2', '/p?ref=3']);
  });
});

describe('a URL trap', () => {
  async function crawlTrap(hrefs, settings = {}, first = '/trap/?a=1') {
    const host = await site({
      '/': links(first, '/other'),
      '/other': '',
      '*': (_response, _nth, { url }) => links('/', ...hrefs(url)),
    });
    const spider = project({ startUrls: [host.origin] }, { perHost: 8, maxPages: 1000, ...settings });
    return { ...spider, result: await spider.crawl() };
  }

  it.each([
    ['the same parameter', (url) => [`${url}&x=1`]],
    ['a parameter with a new value', (url) => [`${url}&x=${url.length}`]],
    ['an escaped ampersand', (url) => [url.replace(/&|$/, '&amp;amp;')]],
    ['its own URL', (url) => [`/trap/?next=${encodeURIComponent(url)}`]],
    ['to a value', (url) => [`${url}ab`]],
    ['a segment', () => ['more/']],
    ['two segments', () => ['a/b/']],
  ])('that adds %s ends within about 20 steps', async (_, hrefs) => {
    const { result, reparse } = await crawlTrap(hrefs);
    expect([result.stoppedBy, result.summary.traps?.count]).toEqual([undefined, 1]);
    expect(result.paths).toContain('/other');
    expect(result.paths.length).toBeGreaterThan(15);
    expect(result.paths.length).toBeLessThan(27);
    expect(summaryLines(result, 0, { spider: 'test', hasOutputs: true }).join()).toContain('1 link into a URL trap');
    expect(await reparse()).toMatchObject({ items: result.items, failures: [] });
  });

  it.each([
    ['parameters', (url) => [`${url}&sort=up`, `${url}&sort=down`]],
    ['segments', () => ['news/', 'shop/']],
  ])('that branches into %s ends too', async (_, hrefs) => {
    const { result, reparse } = await crawlTrap(hrefs, { maxUrlGrowth: 8 });
    expect([result.stoppedBy, result.summary.traps.count > 0]).toEqual([undefined, true]);
    expect(await reparse()).toMatchObject({ items: result.items, failures: [] });
  });

  const level = (url) => url.split(/[/,&]/).length;
  it.each([
    ['a deep hierarchy', (url) => (level(url) < 32 ? [`${url}/d${level(url)}`] : []), '/d', 31],
    ['a list of the ids seen', (url) => (level(url) < 32 ? [`${url},${level(url)}`] : []), '/l?seen=0', 31],
    [
      'one long request',
      (url) => (url.length < 12 ? [`${url}${url.length < 9 ? '/' + url.length : '?id=1' + '&id=1'.repeat(50)}`] : []),
      '/b',
      6,
    ],
    [
      'a sloppy list with new products',
      (url) => (url.startsWith('/l') && level(url) < 32 ? [`${url}&page=${level(url)}`, `/p${level(url)}`] : []),
      '/l?q',
      61,
    ],
    ['a tree of numbers', (url) => (level(url) < 10 ? [`${url}/0`, `${url}/1`] : []), '/n', 511],
  ])('is not seen in %s', async (_, hrefs, first, pages) => {
    const { result } = await crawlTrap(hrefs, {}, first);
    expect([result.summary.traps, result.paths.length]).toEqual([undefined, pages + 2]);
  });

  it.each([
    ['goes on while its items are new', (url) => level(url), [undefined, 60]],
    ['ends if they differ only in its URL', () => 0, [1, 42]],
  ])('in a list %s', async (_, idOf, expected) => {
    const { origin } = await site({
      '/l': (_response, _nth, { url }) => (level(url) < 31 ? links(`${url}&page=${level(url)}`) : ''),
    });
    const parse = function* (page) {
      for (const row of [1, 2]) yield { row, id: idOf(page.url), url: page.url };
      yield* page.followAll(page.css('a'));
    };
    const { crawl, reparse } = project({ startUrls: [`${origin}/l?q`], parse });
    for (const run of [crawl, reparse]) {
      const { summary } = await run();
      expect([summary.traps?.count, summary.items]).toEqual(expected);
    }
  });

  it('is followed with maxUrlGrowth at none', async () => {
    const { result } = await crawlTrap((url) => [`${url}&x=1`], { maxUrlGrowth: 'none', maxPages: 30 });
    expect(result.stoppedBy).toBe('maxPages');
  });
});

it.each([
  ['of their own', (n) => `/gone/${n}`, '/category'],
  ['that they share', () => '/gone', '/category'],
  ['of their own, and home', (n) => `/gone/${n}`, '/'],
])('asks once for products that redirect twice on a site with no cookies, by a step %s', async (_, stepOf, end) => {
  const products = range(40, (n) => `/p/${n}`);
  const host = await site({
    '/': links(...products),
    '/category': '',
    '*'(response, _nth, { url }) {
      const n = Number(url.split('/')[2]);
      if (url.startsWith('/gone')) return redirect(end)(response);
      return n % 2 === 0 ? '' : redirect(stepOf(n))(response);
    },
  });
  const { crawl, reparse } = project({ startUrls: [host.origin], checks: false }, { perHost: 4 });
  const { items } = await crawl();
  expect(products.map((path) => host.hits(path).length)).toEqual(products.map(() => 1));
  expect([host.log.length, items.length]).toEqual(end === '/' ? [61, 21] : [62, 22]);
  expect((await reparse()).items).toEqual(items);
});
