import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { resolveSettings } from '../../../src/crawler/spider/settings.js';
import { parse, runCallback, Spider } from '../../../src/index.js';
import { callSpider } from '../../../src/tools/repair/recording/call.js';
import { links, range, site, sleep, status } from '../../support/crawling.js';
import { file, filesOf, gallery, kept, pictures } from './support.js';

const byName = (response, _, { url }) => file(url.slice(1, 2))(response);

describe('an item', () => {
  it('may have a download anywhere, and scraped data cannot pose as one', async () => {
    const { origin, urls } = await site({ '/': '', '*': byName });
    const posing = JSON.parse(JSON.stringify(parse('', { url: origin }).download('/x')));
    function* yieldAll(page) {
      yield { first: true };
      const a = page.download('a');
      yield { deep: [{ list: [a, page.download(null)] }], set: new Set([a]), map: new Map([['k', a]]), posing };
      yield { between: 1n, at: new Date(0) };
      yield { ...page.download('b'), name: 'spread' };
      yield page.download(Buffer.from('c'));
    }
    const { items } = await gallery(origin, { parse: yieldAll }).crawl();
    const a = kept(`${origin}/a`, 'a', 'bin');
    expect(items).toEqual([
      { first: true },
      { deep: [{ list: [a, null] }], set: [a], map: { k: a }, posing: { url: `${origin}/x` } },
      { between: '1', at: '1970-01-01T00:00:00.000Z' },
      { ...kept(`${origin}/b`, 'b', 'bin'), name: 'spread' },
      kept(`${origin}/`, 'c', 'bin'),
    ]);
    expect(urls()).toEqual(['/', '/a', '/b']);
  });

  it('reaches transforms, the schema and unique with its files', async () => {
    const { origin } = await site({
      '/': pictures('a1', 'gone', 'a2', 'big', 'c'),
      '/gone': status(404),
      '/big': file('..'),
      '*': byName,
    });
    const shop = gallery(origin, {
      *parse(page) {
        for (const src of page.getAll('img::attr(src)')) yield { src, at: new Date(0), file: page.download(src) };
      },
      transforms: [(item) => (item.file.path === null ? null : item)],
      schema: z.object({ src: z.string(), at: z.date(), file: z.object({ sha256: z.string(), bytes: z.literal(1) }) }),
      unique: 'file.sha256',
      checks: false,
    });
    for (const { items, summary } of [await shop.crawl(), await shop.reparse()]) {
      expect(items.map(({ src }) => src)).toEqual(['a1', 'c']);
      expect(summary).toMatchObject({ dropped: 1, invalid: 1, duplicates: 1 });
    }
  });

  it.each([
    [
      'in callback data',
      {
        *parse(page) {
          yield page.follow('/', this.parse, { a: page.download('a') });
        },
      },
      "data can't hold a download",
    ],
    [
      'beside a selection',
      {
        *parse(page) {
          yield { a: page.download('a'), b: page.css('b') };
        },
      },
      '"b" is a selection',
    ],
    [
      'in a yielded list',
      {
        *parse(page) {
          yield [page.download('a')];
        },
      },
      'yielded a list',
    ],
    ['before a transform that throws', { transforms: [({ missing }) => missing.field] }, "reading 'field'"],
  ])('with a download %s fails its page', async (_, members, words) => {
    const { origin } = await site({ '/': pictures('a'), '*': byName });
    const { items, failures, hasFailed } = await gallery(origin, members).crawl();
    expect([items, hasFailed, failures[0].message]).toEqual([[], true, expect.stringContaining(words)]);
  });

  it('gets empty files in runCallback()', async () => {
    class Shop extends Spider {
      transforms = [(item) => ({ ...item, size: item.file.bytes })];
      *parse(page) {
        yield { file: page.download('a') };
      }
    }
    const { items } = await runCallback(new Shop(), 'parse', parse('', { url: 'https://shop.example/' }));
    expect(items).toEqual([{ file: kept('https://shop.example/a', '', 'bin'), size: 0 }]);
  });
});

describe('pages that wait for files', () => {
  const many = (count) => ({
    '/': links(...range(count, (n) => `/p/${n}`)),
    '*': (response, _, { url }) => (url.startsWith('/p/') ? pictures(`/f/${url.slice(3)}`) : file(url)(response)),
  });

  it('hold the crawl back, and then let it finish', async () => {
    let open;
    const opened = new Promise((resolve) => (open = resolve));
    const cdn = await site({ '*': async (response, _, { url }) => (await opened, file(url)(response)) });
    const { origin, log } = await site({ ...many(60), '*': (_, __, { url }) => pictures(cdn.origin + url) });
    const crawling = gallery(origin).crawl({ concurrency: 3 });
    await vi.waitUntil(() => log.length >= 20, { timeout: 20_000 });
    await sleep(100);
    expect(log).toHaveLength(20);
    open();
    expect((await crawling).items).toHaveLength(60);
  });

  it('finish with a concurrency of one, and count toward maxPages with their items', async () => {
    const shop = gallery((await site(many(6))).origin);
    expect((await shop.crawl({ concurrency: 1, maxPages: 3 })).summary).toMatchObject({ pages: 3, items: 2 });
    expect((await shop.crawl()).items).toHaveLength(6);
  });

  it("keep a spider's state right across a stop, which doesn't wait for a file", async () => {
    const stop = new AbortController();
    const { origin, hits } = await site({
      '/': pictures('a', 'b'),
      '/a': file('a'),
      '/b': (response, nth) => (nth === 1 ? void response.write('part', () => stop.abort()) : file('b')(response)),
    });
    const shop = gallery(origin, {
      count: 0,
      *parse(page) {
        for (const url of page.images()) yield { number: ++this.count, file: page.download(url) };
      },
    });
    expect(await shop.crawl({ perHost: 1, cache: 'off' }, { signal: stop.signal })).toMatchObject({ items: [] });
    const { items } = await shop.crawl({ cache: 'off' });
    expect(items.map(({ number, file: { bytes } }) => [number, bytes])).toEqual([
      [1, 1],
      [2, 1],
    ]);
    expect([hits('/').length, hits('/a').length, shop.files().length]).toEqual([1, 1, 2]);
  });

  it('are committed in the order of their callbacks if those keep state, as a reparse runs them', async () => {
    const cdn = await site({
      '*': async (response, _, { url }) => (await sleep(url === '/p/0' ? 150 : 0), file(url)(response)),
    });
    const { origin } = await site({ ...many(4), '/p/2': '', '*': (_, __, { url }) => pictures(cdn.origin + url) });
    const shop = gallery(origin, {
      count: 0,
      *parse(page) {
        yield { number: ++this.count, url: page.url, file: page.download(page.css('img')) };
        yield* page.followAll(page.css('a'));
      },
    });
    const { items } = await shop.crawl();
    expect(items.map(({ number }) => number)).toEqual([1, 2, 3, 4, 5]);
    expect((await shop.reparse()).items).toEqual(items);
  });
});

it('commits the pages that waited at a stop in the order of their callbacks', async () => {
  const stop = new AbortController();
  const cdn = await site({
    '*': async (response, nth, { url }) => {
      if (cdn.log.length === 2) stop.abort();
      if (nth === 1) return;
      await sleep(url === '/second' ? 150 : 0);
      file(url)(response);
    },
  });
  const picture = (_, __, { url }) => pictures(cdn.origin + url);
  const late = async (...asked) => (await vi.waitUntil(() => cdn.log.length > 0, 20_000), picture(...asked));
  const { origin } = await site({ '/': links('first', 'second'), '/first': late, '/second': picture });
  const shop = gallery(origin, {
    count: 0,
    *parse(page) {
      yield { number: ++this.count, file: page.download(page.css('img')) };
      yield* page.followAll(page.css('a'));
    },
  });
  await shop.crawl({}, { signal: stop.signal });
  const { items } = await shop.crawl();
  expect(items.map(({ number }) => number)).toEqual([1, 2, 3]);
  expect((await shop.reparse()).items).toEqual(items);
});

describe('a reparse', () => {
  it('asks for nothing, says which files are new, and fetches them only when told to', async () => {
    const { origin, log, urls } = await site({ '/': `${pictures('a', 'b')}<video src="c"></video>`, '*': byName });
    let query = 'img';
    const shop = gallery(origin, {
      *parse(page) {
        for (const each of page.css(query)) yield { file: page.download(each) };
      },
    });
    const crawled = await shop.crawl();
    rmSync(join(shop.root, filesOf(crawled)[1].path));
    log.length = 0;
    expect((await shop.reparse()).items).toEqual(crawled.items);

    query = 'img, video';
    const lacking = await shop.reparse();
    expect(lacking.failedChecks[0]).toMatch(/needs 1 file that crawl 1 has not stored.*--fetch-missing/);
    expect(lacking.failures).toMatchObject([{ kind: 'missing', url: `${origin}/c` }]);
    expect(log).toEqual([]);

    const whole = [...filesOf(crawled), kept(`${origin}/c`, 'c', 'bin')];
    expect(filesOf(await shop.reparse({}, { fetchMissing: true }))).toEqual(whole);
    expect(filesOf(await shop.reparse())).toEqual(whole);
    expect([urls().toSorted(), shop.files().length]).toEqual([['/b', '/c'], 3]);
  });
});

it("gives a trial of the spider, as in weir repair, the files of the page's stored items", async () => {
  const spider = {
    *parse(page) {
      yield { known: page.download('a'), other: page.download('b') };
    },
  };
  const [url, known] = ['https://shop.example/', kept('https://shop.example/a', 'a', 'png')];
  const readKnownFiles = () => [JSON.stringify({ photos: [known] })];
  const response = { url, status: 200, headers: [], body: Buffer.alloc(0), fetchedAt: 0 };
  const request = { url, callback: 'parse', depth: 0 };
  const { output } = await callSpider({ spider }, resolveSettings([]), { request, response, readKnownFiles });
  expect(output.items.map((item) => JSON.parse(item))).toEqual([{ known, other: kept(`${url}b`, '', 'bin') }]);
});
