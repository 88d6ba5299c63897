import { describe, expect, it } from 'vitest';
import { summaryLines } from '../../../src/cli/summary-lines.js';
import { Request } from '../../../src/document/request/request.js';
import { links, project, range, redirect, site, sleep, status } from '../../support/crawling.js';
import { editableSpider } from '../../support/reparsing.js';
import { GATES, itemsFor, PAGES, setting, SHOP, sorted } from './shared-redirects.fixtures.js';

describe('pages behind one gate', () => {
  const gated = (name = 'sends back by a cookie', more = {}) =>
    site({ ...GATES[name](), '/': links(...PAGES), ...more });

  it('reach their own callbacks, once, also where old URLs lead to them', async () => {
    const host = await gated(undefined, { '/old': redirect('/p1', 301), '/older': redirect('/old', 301) });
    const members = {
      ...SHOP,
      *other(page) {
        yield { asked: 'other', got: page.get('h1::text') };
      },
      *start() {
        for (const path of ['/p1', '/p2', '/old', '/older'])
          yield new Request(host.origin + path, { callback: this.product, data: path === '/p2' ? path : '/p1' });
        yield new Request(`${host.origin}/p3`, { callback: this.other });
      },
    };
    const { crawl, reparse } = project(members, { perHost: 8 });
    const { items } = await crawl();
    expect(sorted(items)).toEqual([...itemsFor(['/p1', '/p2']), { asked: 'other', got: '/p3' }]);
    expect((await reparse()).items).toEqual(items);
  });

  it('re-parse to their own pages when the spider now asks for only some', async () => {
    const { origin } = await gated();
    let wanted = PAGES;
    const parse = function* (page) {
      for (const path of wanted) yield page.follow(path, this.product, path);
    };
    const { crawl, reparse } = project({ ...SHOP, parse, startUrls: [origin] }, { perHost: 12 });
    await crawl();
    for (wanted of [['/p0'], ['/p5'], ['/p11', '/p3']])
      expect(sorted((await reparse()).items)).toEqual(itemsFor(wanted));
  });

  it('are each given once to a callback that runs on every page and follows links', async () => {
    const { origin } = await gated();
    const { crawl, reparse } = project({ startUrls: [origin] }, { perHost: 12 });
    const { paths } = await crawl();
    expect(paths).toHaveLength(PAGES.length + 1);
    expect((await reparse({}, { everyPage: 'parse' })).paths.toSorted()).toEqual(paths.toSorted());
  });

  it('are compared by their own bytes and status, whichever way each crawl came to them', async () => {
    let isLater = false;
    const routes = GATES['sends back by a cookie']();
    const page = (response, nth, request) => {
      if (isLater && request.url === '/p1') response.statusCode = 404;
      return routes['*'](response, nth, request);
    };
    const { origin } = await site({ ...routes, '/': links('/p0', '/p1', '/p2'), '*': page });
    const spider = editableSpider(
      origin,
      `*parse(page: Page) { yield* page.followAll(page.css('a'), this.product); }
      *product(page: Page) { yield { got: page.get('h1::text'), run: this.args.run }; }`,
    );
    await spider.crawl('-a', 'run=1');
    isLater = true;
    await spider.crawl('-a', 'run=2', '-s', 'concurrency=1');
    const { pages } = JSON.parse((await spider.run('diff', '1', '2', '--json')).stdout);
    expect(pages).toMatchObject({ changed: { same: 2 }, gone: { differed: 1 } });
  });

  it('are each reported if the gate fails', async () => {
    const { origin } = await gated(undefined, { '/gate': status(500) });
    const onError = function* ({ status: got }, asked) {
      yield { asked, got };
    };
    const { crawl, reparse } = project({ ...SHOP, onError, startUrls: [origin] }, { perHost: 4, retries: 0 });
    const { items, summary } = await crawl();
    expect(sorted(items)).toEqual(sorted(PAGES.map((asked) => ({ asked, got: 500 }))));
    expect([summary.errors, summary.merged]).toEqual([PAGES.length, undefined]);
    expect((await reparse()).items).toEqual(items);
  });

  it('are had although the gate forgets them with an answer that is lost', async () => {
    const routes = GATES['admits to one page at a time, with no cookie']();
    const gate = (response, nth) =>
      routes['/gate'](nth % 7 === 0 ? { writeHead: () => ({ end: () => response.destroy() }) } : response);
    const { origin } = await site({ '/': links(...PAGES), '*': routes['*'], '/gate': gate });
    const { items } = await project({ ...SHOP, startUrls: [origin] }).crawl({ perHost: 4 });
    expect(sorted(items)).toEqual(itemsFor(PAGES));
  });

  it("are had although the gate's cookie is not new", async () => {
    const home = (response) => (response.setHeader('set-cookie', 'session=1'), links('/p0', '/p1'));
    const routes = GATES['marks a session on the server, and sends everyone on']();
    const gate = (response) => sleep(200).then(() => routes['/gate'](response));
    const { origin } = await site({ ...routes, '/gate': gate, '/': home });
    const { items } = await project({ ...SHOP, startUrls: [origin] }, { perHost: 2 }).crawl();
    expect(sorted(items)).toEqual(itemsFor(['/p0', '/p1']));
  });

  it('keep the delay and obey robots.txt while they are asked for again', async () => {
    const host = await gated('sends everyone home', {
      '/': links('/p0', '/p1'),
      '/robots.txt': 'User-agent: *\nAllow: /',
    });
    const { items } = await project({ ...SHOP, startUrls: [host.origin] }).crawl({ robots: true, delayMs: 40 });
    expect(sorted(items)).toEqual(itemsFor(['/p0', '/p1']));
    expect(host.log.at(-1).at - host.log[0].at).toBeGreaterThan((host.log.length - 2) * 40);
  });
});

describe('redirects that converge', () => {
  it.each([
    [301, {}, 'revalidate'],
    [302, {}, 'revalidate'],
    [302, setting('session=1'), 'revalidate'],
    [301, {}, 'off'],
  ])('by %i with %j fetch their page once, with the cache at %s', async (code, headers, cache) => {
    const olds = range(200, (n) => `/old${n}`);
    const host = await site({
      '/': links(...olds, '/new'),
      '/new': () => sleep(20).then(() => ''),
      '*': redirect('/new', code, headers),
    });
    let calls = 0;
    const parse = function* (page) {
      if (page.url.endsWith('/new')) calls++;
      yield* page.followAll(page.css('a'));
    };
    const { summary } = await project({ startUrls: [host.origin], parse }).crawl({ perHost: 8, cache });
    expect([calls, host.hits('/new').length, summary.merged.count]).toEqual([1, 1, olds.length]);
  });

  it('ask a permanent hop once, and a temporary one for each chain', async () => {
    const olds = range(20, (n) => `/old${n}`);
    const host = await site({
      '/': links(...olds),
      '*': redirect('/dir', 301),
      '/dir': redirect('/dir/', 308),
      '/dir/': redirect('/en', 302),
      '/en': '',
    });
    const { crawl, reparse } = project({ startUrls: [host.origin] }, { perHost: 8 });
    for (const run of [crawl, reparse]) expect((await run()).paths).toEqual(['/', '/en']);
    expect(['/old7', '/dir', '/dir/', '/en'].map((path) => host.hits(path).length)).toEqual([1, 1, olds.length, 1]);
  });

  it.each([
    ['a cookie that each answer changes', '/', true],
    ['a cart that each of them adds to', '/cart', false],
  ])('are not asked for again because of %s', async (_, target, isOnEachPage) => {
    let count = 0;
    const olds = range(5, (n) => `/old${n}`);
    const host = await site({
      '/start': (response) => (response.setHeader('set-cookie', 'n=0'), links('/', '/cart')),
      [target]: (response) => (response.setHeader('set-cookie', `n=${isOnEachPage ? ++count : 0}`), links(...olds)),
      '*': (response, __, { url }) =>
        olds.includes(url) ? redirect(target, 302, setting(`n=${++count}`))(response) : '',
    });
    await project({ startUrls: [`${host.origin}/start`] }).crawl({ concurrency: 1 });
    expect(olds.map((path) => host.hits(path).length)).toEqual([1, 1, 1, 1, 1]);
  });

  it('are asked for again only until a cookie is known to change with each', async () => {
    let count = 0;
    const olds = range(5, (n) => `/old${n}`);
    const host = await site({
      '/': (response) => (response.setHeader('set-cookie', 'message=none'), links(...olds)),
      '*': (response) => redirect('/', 302, setting(`message=${++count}`))(response),
    });
    await project({ startUrls: [host.origin] }).crawl({ concurrency: 1 });
    expect(olds.map((path) => host.hits(path).length)).toEqual([3, 1, 1, 1, 1]);
  });

  it('re-parse with nothing missing when the spider now asks for only some', async () => {
    let count = 0;
    const { origin } = await site({
      '/': '',
      '*': (response) => redirect('/', 302, setting(`message=${++count}`))(response),
    });
    let wanted = PAGES;
    const parse = function* (page) {
      for (const path of wanted) yield page.follow(path, this.product, path);
    };
    const { crawl, reparse } = project({ ...SHOP, parse, startUrls: [origin] }, { perHost: 12 });
    await crawl();
    for (wanted of [PAGES.slice(0, 6), PAGES.slice(6)]) {
      const { items, failures, summary } = await reparse();
      expect([items.length, failures, summary.merged.count]).toEqual([1, [], 5]);
    }
  });

  it('are counted, in a crawl and a reparse', async () => {
    const { origin } = await site({ '/': links('/a', '/b', '/c', '/'), '/login': '', '*': redirect('/login') });
    const spider = project({ startUrls: [origin] }, { concurrency: 1 });
    for (const result of [await spider.crawl(), await spider.reparse()]) {
      expect(result.paths).toEqual(['/', '/login']);
      expect(summaryLines(result, 0, { spider: 'test', hasOutputs: true })).toContain(
        `  2 pages redirected to one that the run already had, such as ${origin}/b to ${origin}/login`,
      );
    }
  });

  it('get a page that failed for the first of them', async () => {
    const host = await site({
      '/': links('/p', '/old'),
      '/old': redirect('/p', 301),
      '/p': (response, nth) => (nth === 1 ? status(500)(response) : ''),
    });
    const { crawl, reparse } = project({ startUrls: [host.origin] }, { concurrency: 1, retries: 0 });
    for (const run of [crawl, reparse]) expect((await run()).paths).toEqual(['/', '/p']);
  });
});

it.each([301, 302])('reports a loop by %i between two URLs that are both linked', async (code) => {
  const { origin } = await site({ '/': links('/a', '/b'), '/a': redirect('/b', code), '/b': redirect('/a', code) });
  const { crawl, reparse } = project({ startUrls: [origin] });
  for (const run of [crawl, reparse]) {
    const { failures, summary } = await run();
    expect(failures.map(({ message }) => message).toSorted()).toEqual(
      ['a', 'b'].map((path) => `a redirect loop from ${origin}/${path}`),
    );
    expect(summary.merged).toBeUndefined();
  }
});

it('follows links through a tracker once, although each changes its cookie', async () => {
  let clicks = 0;
  const host = await site({
    '/': (response) => (response.setHeader('set-cookie', 'click=0'), links(...range(5, (n) => `/out?${n}`))),
    '/out': (response) => redirect(`/track?${++clicks}`, 302, setting(`click=${clicks}`))(response),
    '/track': (response, _, { url }) => redirect(url.replace('track', 'product'))(response),
    '/product': '',
  });
  const { paths } = await project({ startUrls: [host.origin] }).crawl({ delayMs: 5 });
  expect([clicks, paths.length]).toEqual([5, 6]);
});

it('gets the page behind a sign-in link that works only once', async () => {
  const host = await site({
    '/link': (response, nth) => (nth === 1 ? redirect('/session') : status(410))(response),
    '/session': redirect('/account', 302, setting('ok=1')),
    '/account': '',
  });
  const { crawl, reparse } = project({ startUrls: [`${host.origin}/link`] });
  for (const run of [crawl, reparse]) expect((await run()).paths).toEqual(['/account']);
});
