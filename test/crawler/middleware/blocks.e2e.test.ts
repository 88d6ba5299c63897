import { describe, expect, it } from 'vitest';
import { findBlock } from '../../../src/crawler/spider/block-pages.js';
import { Spider } from '../../../src/crawler/spider/spider.js';
import { Request } from '../../../src/document/request/request.js';
import { links, project, range, redirect, site, sleep } from '../../support/crawling.js';
import { forwardProxy } from '../../support/members-site.js';

const CHALLENGE = '<title>Just a moment...</title><p>Enable JavaScript and cookies to continue';
const refuse =
  (code, body = CHALLENGE) =>
  (response) =>
    void response.writeHead(code).end(body);
const judge = (status, html, headers = {}) =>
  findBlock({ status, body: Buffer.from(html), header: (name) => headers[name] });
function* parse(page) {
  yield { path: new URL(page.url).pathname, text: page.text() };
  yield* page.followAll(page.css('a'));
}

describe('the default isBlocked', () => {
  it.each([
    [403, CHALLENGE],
    [200, CHALLENGE],
    [503, '<script>window._cf_chl_opt = {}</script>'],
    [403, '<title>Attention Required! | Cloudflare</title><h1>Sorry, you have been blocked</h1>'],
    [
      200,
      "<TITLE>Access Denied</TITLE><H1>Access Denied</H1>You don't have permission to access it.<P>Reference #18.1",
    ],
    [403, '<h1>Access denied</h1>'],
    [403, 'Access denied'],
    [200, '<iframe src="/_Incapsula_Resource">Request unsuccessful. Incapsula incident ID: 1-2</iframe>'],
    [401, '<p>Please enable JS</p><script src="https://ct.captcha-delivery.com/c.js"></script>'],
    [200, '<title>Shop</title><form action="/errors/validateCaptcha">Type the characters</form>'],
    [200, '<title>Request Rejected</title>The requested URL was rejected. Your support ID is: 1'],
    [200, '<h1>Please verify you are a human</h1><div class="g-recaptcha"></div>'],
    [200, '<title>Are you a robot?</title><h1>Are you a robot?</h1>'],
    [429, '<p>Our systems have detected unusual traffic from your computer network.'],
  ])('knows a block: %i %s', (status, html) => expect(judge(status, html)).toBeDefined());

  it('knows a block by its header', () =>
    expect(judge(202, '', { 'x-amzn-waf-action': 'challenge' })).toBe('challenge'));

  it.each([
    [200, '<title>Access Denied</title><h1>Access Denied</h1><p>A thriller in paperback, $10.'],
    [200, `<title>Are you a robot?</title><p>${'A captcha tells a human from a robot. '.repeat(60)}`],
    [200, '<title>Just a moment of calm</title><p>Tea for your browser.'],
    [200, '<title>Contact</title><form><div class="g-recaptcha"></div></form>'],
    [200, '<title>Shop</title><script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>'],
    [200, '<title>Help</title><p>What is <code>_cf_chl_opt</code>?'],
    [403, '<title>Sign in</title><input type="password"><div class="g-recaptcha"></div>'],
    [403, '<h1>403 Forbidden</h1>'],
    [401, '<h1>Access denied</h1>'],
    [404, CHALLENGE],
    [503, '<h1>Down for maintenance</h1>'],
  ])('lets a page through: %i %s', (status, html) => expect(judge(status, html)).toBeUndefined());
});

describe('a blocked page', () => {
  it.each([200, 403, 503])('is tried again, is counted, and reaches no callback: %i', async (code) => {
    const server = await site({ '/': (response, nth) => (nth < 3 ? refuse(code)(response) : 'good') });
    const { crawl, reparse } = project({ startUrls: [server.origin], parse });
    const { items, summary } = await crawl();
    expect([items, summary.blocked, summary.errors]).toEqual([[{ path: '/', text: 'good' }], 2, 0]);
    // The gap doubles from 25 ms with each block.
    expect(server.log[2].at - server.log[0].at).toBeGreaterThan(100);
    expect((await reparse()).items).toEqual(items);
  });

  it.each([
    ['at its own URL', refuse(200), {}],
    ['by a redirect', redirect('/captcha'), {}],
    ['by a redirect that only the spider knows', redirect('/wait'), { isBlocked: (page) => page.text() === 'wait' }],
    [
      'for page.retry()',
      () => 'wait',
      {
        *parse(page) {
          yield* parse(page);
          if (page.text() === 'wait') page.retry();
        },
      },
    ],
  ])('fails the run and leaves the good copy in place, %s', async (_, block, members) => {
    let isBlocking = false;
    const routes = { '/': links('/a', '/b'), '/captcha': refuse(403), '/wait': 'wait' };
    const server = await site({ ...routes, '*': (response) => (isBlocking ? block(response) : 'good') });
    function* onError({ kind, url }) {
      yield* kind === 'blocked' ? [] : [{ url }];
    }
    const { crawl, reparse } = project(
      { startUrls: [server.origin], parse, onError, ...members },
      { retries: 1, concurrency: 1 },
    );
    const good = await crawl();
    isBlocking = true;
    const bad = await crawl();
    expect(bad).toMatchObject({ hasFailed: true, summary: { blocked: 4, errors: 2, items: 1 } });
    expect(bad.failures.map(({ kind, url }) => `${kind} ${url}`).toSorted()).toEqual(
      ['a', 'b'].map((path) => `blocked ${server.origin}/${path}`),
    );
    expect(bad.failedChecks.join()).toContain('The site is blocking the crawler');
    server.stop();
    expect((await reparse({}, { run: bad.run.id })).summary.items).toBe(1);
    expect((await crawl({ cache: 'prefer' })).items).toEqual(good.items);
  });

  it('is tried on another proxy, to which its session then keeps', async () => {
    const page = (response, nth, { url, headers }) =>
      headers['x-proxy'] === 'a' ? refuse(403)(response) : url === '/' ? links(...range(5, (at) => `/${at}`)) : 'good';
    const [server, a, b] = [await site({ '*': page }), await forwardProxy('a'), await forwardProxy('b')];
    for (const session of [undefined, 'north']) {
      const start = () => [new Request(server.origin, { session })];
      const { summary } = await project({ start }).crawl({ proxy: [a.url, b.url], retries: 1 });
      expect(summary).toMatchObject({ items: 6, blocked: 1 });
    }
  });

  it('is judged by the spider alone, which may ask the default', async () => {
    const server = await site({ '/': (response, nth) => [CHALLENGE, 'busy', 'good'][(nth - 1) % 3] });
    const isBlocked = (page) => Spider.prototype.isBlocked(page) || page.text() === 'busy';
    expect((await project({ startUrls: [server.origin], parse, isBlocked }).crawl()).items[0].text).toBe('good');
    const { summary } = await project({ startUrls: [server.origin], isBlocked: () => false }).crawl();
    expect(summary).toMatchObject({ items: 1, blocked: 0 });
  });

  it('is not posted twice, and a denial still reaches a callback that accepts its status', async () => {
    const server = await site({ '/buy': refuse(403), '/private': refuse(403, '<h1>Access denied</h1>') });
    const start = () => [
      new Request(`${server.origin}/buy`, { form: { id: 1 } }),
      new Request(`${server.origin}/private`, { acceptStatuses: [403] }),
    ];
    const { paths, failures } = await project({ start }).crawl();
    expect([paths, server.hits('/buy').length]).toEqual([['/private'], 1]);
    expect(failures).toMatchObject([
      { kind: 'blocked', status: 403, message: expect.stringContaining('not sent again') },
    ]);
  });
});

describe('page.retry()', () => {
  it.each(['revalidate', 'prefer', 'off'])('drops the output and downloads anew, with cache: %s', async (cache) => {
    const server = await site({ '/': (response, nth) => (nth === 3 ? 'good' : 'empty') });
    const spider = { startUrls: [server.origin], parse };
    const { crawl, reparse } = project(spider, { cache });
    await crawl();
    spider.parse = function* (page) {
      yield* parse(page);
      try {
        if (page.text() === 'empty') page.retry('no products');
      } catch {}
    };
    const { items, summary } = await crawl();
    expect([items, summary.pages, server.log.length]).toEqual([[{ path: '/', text: 'good' }], 1, 3]);
    expect(cache === 'off' ? items : (await reparse()).items).toEqual(items);
  });

  it.each(['revalidate', 'prefer', 'off'])('starts over after a temporary redirect, with cache: %s', async (cache) => {
    const server = await site({
      '/': links('/a', '/b', '/c', '/never'),
      '/a': (response, nth) => (nth < 3 ? redirect('/wait')(response) : 'good a'),
      '/b': (response, nth) => redirect(nth === 1 ? '/wait' : '/real')(response),
      '/c': redirect('/flaky'),
      '/never': redirect('/wait'),
      '/wait': 'wait',
      '/real': 'good b',
      '/flaky': (response, nth) => (nth === 1 ? 'wait' : 'good c'),
    });
    function* picky(page) {
      if (page.text() === 'wait') page.retry();
      if (page.depth > 0) yield { text: page.text(), redirects: page.redirects.length };
      yield* page.followAll(page.css('a'));
    }
    const { crawl, reparse } = project({ startUrls: [server.origin], parse: picky }, { cache, retries: 3 });
    const { items, failures } = await crawl({ concurrency: 1 });
    expect(items.map(({ text, redirects }) => `${text} ${redirects}`).toSorted()).toEqual([
      'good a 0',
      'good b 1',
      'good c 1',
    ]);
    expect(failures).toMatchObject([{ kind: 'blocked', message: expect.stringContaining('after 4 tries') }]);
    expect(server.hits('/never')).toHaveLength(4);
    expect(cache === 'off' ? { items, failures } : await reparse()).toMatchObject({ items, failures });
  });

  it('starts over each of the requests that were sent to one waiting page at the same time', async () => {
    const paths = range(6, (n) => `/${n}`);
    const once = (response, nth) => (nth === 1 ? redirect('/wait')(response) : 'good');
    const server = await site({ '/wait': 'wait', ...Object.fromEntries(paths.map((path) => [path, once])) });
    async function* picky(page) {
      await sleep(30);
      if (page.text() === 'wait') page.retry();
      yield { path: new URL(page.url).pathname };
    }
    const { crawl, reparse } = project({ startUrls: paths.map((path) => server.origin + path), parse: picky });
    const { items } = await crawl({ perHost: 8 });
    expect(items.map(({ path }) => path).toSorted()).toEqual(paths);
    expect((await reparse()).items).toEqual(items);
  });

  it('leaves another callback the page that it had', async () => {
    const server = await site({ '/': (response, nth) => `answer ${nth}` });
    const spider = {
      start() {
        return [new Request(server.origin), new Request(server.origin, { callback: this.picky })];
      },
      parse,
      *picky(page) {
        yield { picky: page.text() === 'answer 1' ? page.retry() : page.text() };
      },
    };
    const { crawl, reparse } = project(spider);
    const { items } = await crawl({ concurrency: 1 });
    expect(items).toEqual([{ path: '/', text: 'answer 1' }, { picky: 'answer 2' }]);
    expect((await reparse()).items).toEqual(items);
  });

  it('leaves the page to a start request with other data', async () => {
    const server = await site({ '/': (response, nth) => `answer ${nth}` });
    const { crawl, reparse } = project({
      start: () => [1, 3].map((least) => new Request(server.origin, { data: { least } })),
      *parse(page, { least }) {
        yield { least, text: page.text() < `answer ${least}` ? page.retry() : page.text() };
      },
    });
    const { items } = await crawl({ concurrency: 1 });
    expect(items).toEqual([1, 3].map((least) => ({ least, text: `answer ${least}` })));
    expect((await reparse()).items).toEqual(items);
  });

  it('gives a reparse the same page as a callback that asked for it while it was being forgotten', async () => {
    const server = await site({ '/': (response, nth) => `answer ${nth}`, '/list': '' });
    let onListed, onRefused;
    const listed = new Promise((resolve) => (onListed = resolve));
    const refused = new Promise((resolve) => (onRefused = resolve));
    const { crawl, reparse } = project({
      start() {
        return [
          new Request(`${server.origin}/list`, { callback: this.list }),
          new Request(server.origin, { callback: this.picky }),
        ];
      },
      parse,
      async *list() {
        onListed();
        await refused;
        // By then the transaction that the refusal waits for has begun.
        for (let turns = 0; turns < 2; turns++) await new Promise(setImmediate);
        yield new Request(server.origin);
      },
      async *picky(page) {
        await listed;
        onRefused();
        yield { picky: page.text() === 'answer 1' ? page.retry() : page.text() };
      },
    });
    const { items } = await crawl();
    expect(items).toHaveLength(2);
    expect((await reparse()).items).toEqual(items);
  });
});
