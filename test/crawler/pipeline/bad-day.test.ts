import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { accept, Request } from '../../../src/index.js';
import { links, range, redirect, site, status } from '../../support/crawling.js';
import { BAD_DAYS, dailyShop, productPage } from '../../support/daily-shop.js';
import { readItems } from '../../support/harness.js';
import { ALL_FILES, readOutput } from '../../support/outputs.js';

describe('a bad day', () => {
  it.each(Object.entries(BAD_DAYS))('keeps the file and the sink, and names the cause: %s', async (_, bad) => {
    const shop = await dailyShop();
    expect((await shop.crawl()).summary.status).toBe('finished');
    const good = shop.text();
    shop.day = bad;
    // The second time too, since a failed run is no baseline.
    for (const run of [2, 3]) {
      const { error } = await shop.crawl();
      expect(error.message).toMatch(bad.says);
      expect(error.message).toContain(`accept(spider, ${run})`);
      expect([shop.text(), shop.sink.got.length]).toEqual([good, 6]);
    }
    shop.day = {};
    expect((await shop.crawl()).error).toBeUndefined();
    expect(shop.sink.got).toHaveLength(12);
  });

  it('is seen in a nested field', async () => {
    const shop = await dailyShop({ transforms: [({ sku, price }) => ({ sku, offer: { price, currency: 'EUR' } })] });
    await shop.crawl();
    shop.day = BAD_DAYS['a redesign'];
    expect((await shop.crawl()).summary.failedChecks).toEqual([expect.stringMatching(/^"offer.price" is in 0 of 6/)]);
  });

  it.each([
    ['403', status(403)],
    ['a login', (response, _, { url }) => redirect(`/login?next=${url}`)(response)],
    ['a redirect to an error', redirect('/down')],
  ])('is seen when a fifth of the products get %s', async (_, answer) => {
    const shop = await dailyShop({}, 20);
    await shop.crawl();
    shop.day = { answer: (path) => (/^\/p\/[0-3]$/.test(path) ? answer : path === '/down' ? status(500) : undefined) };
    expect((await shop.crawl()).summary.failedChecks).toEqual([expect.stringMatching(/^4 of the 21 pages/)]);
  });

  it('blames the downloads, and no selector, when every file fails', async () => {
    const shop = await dailyShop(
      { product: (page) => [{ image: page.download(`/files${new URL(page.url).pathname}`) }] },
      2,
    );
    const crawl = (answer) => {
      shop.day = { answer: (path) => (path.startsWith('/files') ? answer : undefined) };
      return shop.crawl({ settings: { filesStore: shop.path('files') } });
    };
    await crawl('picture');
    expect((await crawl(status(503))).summary.failedChecks[0]).toMatch(/"image.path".*not be downloaded: HTTP 503/);
  });

  it('counts the pages behind a listing that fails', async () => {
    const shop = await dailyShop({}, 40);
    const products = (from, to) => links(...range(to - from, (n) => `/p/${from + n}`));
    const first = `${products(0, 30)}<a class="next" href="/2">next</a>`;
    shop.day = { answer: (path) => ({ '/': first, '/2': products(30, 40) })[path] };
    await shop.crawl();
    shop.day = { answer: (path) => ({ '/': first, '/2': status(503) })[path] };
    expect((await shop.crawl()).summary.failedChecks).toEqual([expect.stringMatching(/^11 of the 42 pages.*503/)]);
  });

  it.each([
    ['403', () => status(403), /20 of 21 requests failed.*blocking/],
    ['404', () => status(404), /20 of 21 requests failed.*moved/],
    ['one page', () => redirect('/zustimmung'), /20 of 21 requests were redirected to one page.*\/zustimmung,/],
    ['a way back', (path) => redirect(`/anmelden?ziel=${encodeURIComponent(path)}`), /20 of 21 .*\/anmelden,/],
    ['a wall with a token', (path) => redirect(`/consent?t=${path.slice(3)}`), /20 of 21 .*\/consent,/],
    ['a login elsewhere', () => redirect('http://login.example.test/'), /20 of 21 requests failed.*login/],
  ])('fails with no baseline if most requests get %s', async (_, answer, says) => {
    const shop = await dailyShop({ allowedDomains: ['127.0.0.1'] }, 20);
    shop.day = { answer: (path) => (path.startsWith('/p/') ? answer(path) : undefined) };
    writeFileSync(shop.path(), 'old\n');
    expect((await shop.crawl()).error.message).toMatch(says);
    expect([shop.text(), shop.sink.got]).toEqual(['old\n', []]);
  });

  it('fails with no baseline if it has no items and would empty an output, and only then', async () => {
    const shop = await dailyShop();
    const overwrite = ALL_FILES.map((name) => shop.path(name));
    // Each value of `-a` has a baseline of its own.
    const crawl = (day, paths) => shop.crawl({ overwrite: paths, args: { day } });
    await crawl('good', overwrite);
    shop.day = { answer: () => '<title>One moment</title><script>check()</script>' };
    for (const path of overwrite) {
      const good = readFileSync(path);
      expect((await crawl('bad', [path])).error.message).toContain(`no items, and would empty ${path}`);
      expect(readFileSync(path)).toEqual(good);
    }
    await accept(shop.spider, (await crawl('bad', overwrite)).summary.run, { settings: shop.settings });
    expect([readFileSync(shop.path('a.jsonl'), 'utf8'), (await crawl('empty again', overwrite)).error]).toEqual([
      '',
      undefined,
    ]);
  });

  it.each(['/consent', '/index.php?view=agree'])('fails if 20 start URLs are all sent to %s', async (target) => {
    const shop = await dailyShop();
    shop.spider.startUrls = range(20, (n) => `${shop.origin}/index.php?id=${n}`);
    shop.day = { answer: (_, url) => (url === target ? '<h1>Cookies?</h1>' : redirect(target)) };
    expect((await shop.crawl()).error.message).toContain(`20 of 20 requests were redirected to one page`);
  });
});

describe('an ordinary day', () => {
  const only = (pattern, answer) => ({ answer: (path) => (pattern.test(path) ? answer(path) : undefined) });

  it.each([
    ['a delisted product', only(/^\/p\/1$/, () => status(404)), 5],
    ['two that are gone for good', only(/^\/p\/[12]$/, () => status(410)), 4],
    ['one that now leads to the listing', only(/^\/p\/1$/, () => redirect('/')), 6],
    ['half as many products', only(/^\/$/, () => links('/p/0', '/p/1', '/p/2')), 3],
    ['new addresses', only(/^\/p\/\d$/, (path) => redirect(`/item.php?id=${path.slice(3)}`, 301)), 6],
  ])('is good with %s', async (_, day, items) => {
    const shop = await dailyShop();
    await shop.crawl();
    shop.day = day;
    expect((await shop.crawl()).error).toBeUndefined();
    expect(readItems(shop.folder, 'o.jsonl')).toHaveLength(items);
  });

  it('is good when the whole site moves to another origin', async () => {
    const shop = await dailyShop();
    await shop.crawl();
    const listing = links(...range(6, (n) => `${shop.origin}/p/${n}`));
    const moved = await site({ '/': listing, '*': (_, __, { url }) => productPage(url) });
    shop.day = { answer: (path) => redirect(moved.origin + path, 301) };
    expect((await shop.crawl()).summary).toMatchObject({ status: 'finished', items: 6 });
  });

  it('is good for a tiny first crawl with dead links', async () => {
    const shop = await dailyShop({}, 2);
    shop.day = only(/^\/p\//, () => status(404));
    expect((await shop.crawl()).error).toBeUndefined();
  });

  it.each([
    ['makes items of failures', 500, ({ url }) => [{ url }]],
    ['only takes note of 404s', 404, () => {}],
  ])('is good for a link checker that %s', async (_, code, onError) => {
    const shop = await dailyShop({ onError });
    shop.day = only(/^\/p\//, () => status(code));
    for (const run of [1, 2]) expect((await shop.crawl()).summary).toMatchObject({ run, status: 'finished' });
  });

  it('is good when each of many posts is sent to one URL, for a page of its own', async () => {
    const shop = await dailyShop();
    shop.spider.start = () => range(9, (n) => new Request(`${shop.origin}/search`, { form: { n } }));
    shop.day = only(/^\/search$/, () => redirect('/results', 303));
    expect((await shop.crawl()).error).toBeUndefined();
  });

  it.each(['region', 'token'])('holds each value of -a %s to its own baseline', async (name) => {
    const shop = await dailyShop();
    await shop.crawl({ args: { [name]: 'first-value' } });
    shop.day = only(/^\/$/, () => links('/p/0'));
    expect((await shop.crawl({ args: { [name]: 'second-value' } })).error).toBeUndefined();
    expect((await shop.crawl({ args: { [name]: 'first-value' } })).error.message).toContain('baseline, run 1, got 6');
  });

  it('publishes at a limit, and takes no baseline from it', async () => {
    const shop = await dailyShop();
    await shop.crawl();
    expect((await shop.crawl({ settings: { maxItems: 1, concurrency: 1 } })).summary.status).toBe('stopped');
    expect([readItems(shop.folder, 'o.jsonl').length, shop.sink.got.length]).toEqual([1, 7]);
    const limited = shop.text();
    shop.day = BAD_DAYS['403'];
    expect((await shop.crawl()).error.message).toContain('baseline, run 1');
    expect(shop.text()).toBe(limited);
  });
});

describe('checks', () => {
  it.each([
    ['a redesign', { minBaselineFill: false }],
    ['a redesign', { minFill: { price: 0 } }],
    ['a challenge page', { minBaselineItems: 0 }],
    ['403', { minBaselineItems: false, maxBaselineFailures: 0.9, maxFailures: 0.9 }],
    ['403', false],
  ])('let %s pass with %j', async (day, checks) => {
    const shop = await dailyShop({ checks });
    await shop.crawl();
    shop.day = BAD_DAYS[day];
    expect((await shop.crawl()).error).toBeUndefined();
  });

  it('can be made stricter, and refuse a wrong value', async () => {
    const shop = await dailyShop({ checks: { minBaselineItems: 0.9 } });
    await shop.crawl();
    shop.day = { answer: (path) => (path === '/p/1' ? status(404) : undefined) };
    expect((await shop.crawl()).error.message).toMatch(/got 5 items.*minBaselineItems is 0.9.*moved/);
    shop.spider.checks = { maxFailures: 50 };
    await expect(shop.crawl()).rejects.toThrow(/"maxFailures" of checks must be a share from 0 to 1, or false/);
  });
});

describe('a run that is not good', () => {
  const interrupting = (shop) => {
    const controller = new AbortController();
    shop.day = { answer: (path) => (path === '/p/2' ? controller.abort() : undefined) };
    return shop.crawl({ signal: controller.signal, settings: { concurrency: 1 } }).catch(({ name }) => name);
  };

  it('leaves a file of any format, and accept() publishes each', async () => {
    const shop = await dailyShop();
    const overwrite = ALL_FILES.map((name) => shop.path(name));
    await shop.crawl({ overwrite });
    const good = overwrite.map((path) => readFileSync(path));
    shop.day = { answer: (path) => (path === '/' ? links('/p/1') : undefined) };
    const { summary } = await shop.crawl({ overwrite });
    expect(overwrite.map((path) => readFileSync(path))).toEqual(good);
    const items = [{ sku: '/p/1', price: '$4' }];
    for (const name of ALL_FILES) expect(await readOutput(shop.path(name.replace('a.', 'a.run-2.')))).toEqual(items);
    const requests = shop.log.length;
    expect(await accept(shop.spider, summary.run, { settings: shop.settings })).toMatchObject({ status: 'finished' });
    for (const path of overwrite) expect(await readOutput(path)).toEqual(items);
    expect(readdirSync(shop.folder).toSorted()).toEqual(['.weir', ...ALL_FILES].toSorted());
    expect([shop.log.length, shop.sink.got.slice(6)]).toEqual([requests, items]);
    expect((await shop.crawl()).summary).toMatchObject({ run: 3, status: 'finished' });
  });

  it.each([
    ['a declared check', { checks: { minItems: 7 } }],
    ['a callback', { transforms: [(item) => (item.sku === '/p/3' ? item.no.such : item)] }],
  ])('leaves the file when %s fails, and writes one where there was none', async (_, members) => {
    const shop = await dailyShop(members);
    writeFileSync(shop.path(), 'old\n');
    const { error, items } = await shop.crawl({ overwrite: [shop.path(), shop.path('new.csv')] });
    expect(error.message).toMatch(/o.jsonl is left as it was. This run's items are in .*o.run-1.jsonl/);
    expect([shop.text(), readItems(shop.folder, 'o.run-1.jsonl'), shop.sink.got]).toEqual(['old\n', items, []]);
    expect(await readOutput(shop.path('new.csv'))).toEqual(items);
  });

  it('leaves the file when interrupted, until the resume ends well', async () => {
    const shop = await dailyShop();
    await shop.crawl();
    const good = shop.text();
    expect(await interrupting(shop)).toBe('AbortError');
    expect([shop.text(), readItems(shop.folder, 'o.run-2.jsonl').length, shop.sink.got.length]).toEqual([good, 3, 6]);
    await expect(accept(shop.spider, 2, { settings: shop.settings })).rejects.toThrow('Run 2 is unfinished');
    shop.day = {};
    await shop.crawl();
    expect([existsSync(shop.path('o.run-2.jsonl')), shop.sink.got.length]).toEqual([false, 12]);
  });

  it('goes on with a file that it began itself', async () => {
    const shop = await dailyShop({ checks: { minItems: 7 } });
    await interrupting(shop);
    shop.day = {};
    expect((await shop.crawl()).error.message).not.toContain('left as it was');
    expect(readItems(shop.folder, 'o.jsonl')).toHaveLength(6);
  });

  it('reaches a live sink', async () => {
    const shop = await dailyShop({ checks: { minItems: 7 } });
    shop.sink.live = true;
    expect([(await shop.crawl()).summary.status, shop.sink.got.length]).toEqual(['failed', 6]);
  });

  it('is no baseline if close() threw', async () => {
    const shop = await dailyShop({ close: () => Promise.reject(new Error('late')) });
    await expect(shop.crawl()).rejects.toThrow('late');
    shop.spider.close = undefined;
    shop.day = BAD_DAYS['a challenge page'];
    // A file that holds items would fail the run by itself.
    rmSync(shop.path());
    expect((await shop.crawl({ fresh: true })).error).toBeUndefined();
  });

  it('stays failed until accept() has fed its sinks, and cannot displace a newer good run', async () => {
    const shop = await dailyShop();
    const acceptRun = (run) => accept(shop.spider, run, { settings: shop.settings });
    await shop.crawl();
    const good = shop.text();
    shop.day = BAD_DAYS['a redesign'];
    await shop.crawl();
    await shop.crawl();
    const { write } = shop.sink;
    shop.sink.write = () => Promise.reject(new Error('down'));
    await expect(acceptRun(3)).rejects.toThrow('The sink "db" failed to write: down');
    expect(shop.text()).toBe(good);
    shop.sink.write = write;
    await acceptRun(3);
    await acceptRun(3);
    expect([shop.text() === good, shop.sink.got.length]).toEqual([false, 12]);
    await expect(acceptRun(2)).rejects.toThrow('Run 3 is good and newer');
    expect(existsSync(join(shop.folder, 'o.run-2.jsonl'))).toBe(true);
  });

  it('once accepted, makes its many failures usual', async () => {
    const shop = await dailyShop();
    shop.day = { answer: (path) => (/^\/p\/[1-5]/.test(path) ? status(403) : undefined) };
    await accept(shop.spider, (await shop.crawl()).error.summary.run, { settings: shop.settings });
    expect((await shop.crawl()).error).toBeUndefined();
  });
});
