import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { summaryLines } from '../../../src/cli/summary-lines.js';
import { Request } from '../../../src/document/request/request.js';
import { links, project, range, redirect, site } from '../../support/crawling.js';
import { parseLines } from '../../support/harness.js';
import { editableSpider } from '../../support/reparsing.js';

const echo =
  (name) =>
  (_response, _nth, { headers }) =>
    `<p>${String(headers[name])}</p>`;
const reading = {
  checks: false,
  *parse(page, data) {
    yield { got: page.get('p::text'), ...data };
  },
};
const got = ({ items }) => items.map((item) => item.got).toSorted();

describe("a request's headers", () => {
  it.each([
    ['accept-language', 'de', 'en'],
    ['authorization', 'Bearer alice', 'Bearer bob'],
    ['cookie', 'user=a', 'user=b'],
    ['x-api-key', 'a', 'b'],
    ['x-store', '1', '2'],
  ])('give two pages for two values of %s, also through a redirect', async (name, ...values) => {
    const host = await site({ '/': '', '/old': redirect('/page', 301), '*': echo(name) });
    const all = (path, callback) =>
      [...values, ...values].map((value) => new Request(host.origin + path, { headers: { [name]: value }, callback }));
    const { crawl, reparse } = project({
      ...reading,
      start() {
        return [...all('/old'), new Request(host.origin, { callback: this.home })];
      },
      *home() {
        yield* all('/linked');
      },
    });
    const crawled = await crawl();
    expect([got(crawled), crawled.summary.duplicateRequests]).toEqual([[...values, ...values].toSorted(), 4]);
    expect((await reparse()).items).toEqual(crawled.items);
    expect(got(await reparse({}, { everyPage: 'parse' })).filter(Boolean)).toEqual(got(crawled));
  });

  it.each(['user-agent', 'referer', 'x-request-id', 'x-csrf-token', 'x-mine'])(
    "don't count a %s that rotates",
    async (name) => {
      const host = await site({ '*': links('/', '/a', '/b') });
      let next = 0;
      const parse = function* (page) {
        yield { path: page.url };
        for (const link of page.css('a'))
          yield page.follow(link).with({ headers: { [name]: `http://a.test/${next++}` } });
      };
      const { crawl, reparse } = project({ startUrls: [host.origin], parse }, { ignoreHeaders: ['X-Mine'] });
      for (const run of [crawl, reparse]) expect((await run()).items).toHaveLength(3);
      expect(host.log).toHaveLength(3);
    },
  );

  it('count the User-Agent if told to', async () => {
    const { origin } = await site({ '/': echo('user-agent') });
    const start = () => ['phone', 'desk'].map((agent) => new Request(origin, { headers: { 'user-agent': agent } }));
    expect(got(await project({ ...reading, start }).crawl({ ignoreHeaders: '-user-agent' }))).toEqual([
      'desk',
      'phone',
    ]);
  });

  it('in another language are missing from a reparse, which says why', async () => {
    const { origin } = await site({ '/': echo('accept-language') });
    let language = 'en';
    const start = () => [new Request(origin, { headers: { 'accept-language': language } })];
    const { crawl, reparse } = project({ ...reading, start });
    await crawl();
    language = 'de';
    expect(await reparse()).toMatchObject({ items: [], failures: [{ reason: 'not in the cache with these headers' }] });
  });
});

describe('a renewed token', () => {
  const asking = (origin, asked) => ({
    ...reading,
    start: () =>
      asked().map(([path, token, data]) => new Request(origin + path, { headers: { authorization: token }, data })),
  });

  it("finds each user's page in a reparse: by the token, by the data, or in order", async () => {
    const { origin } = await site({ '*': echo('authorization') });
    const [alice, bob] = [{ user: 'alice' }, { user: 'bob' }];
    let asked = [
      ['/me', 'token-of-alice', alice],
      ['/me', 'token-of-bob', bob],
      ['/orders', 'token-of-alice'],
    ];
    const { crawl, reparse, dataDir } = project(
      asking(origin, () => asked),
      { concurrency: 1 },
    );
    await crawl();
    const replayed = async (...now) => ((asked = now), (await reparse()).items.map((item) => item.got));
    expect(await replayed(['/me', 'new-a'], ['/me', 'new-b'], ['/orders', 'new-a'])).toEqual(
      ['alice', 'bob', 'alice'].map((user) => `token-of-${user}`),
    );
    expect(await replayed(['/me', 'token-of-bob'])).toEqual(['token-of-bob']);
    expect(await replayed(['/me', 'new-b', bob])).toEqual(['token-of-bob']);
    expect(await replayed(['/orders', 'token-of-bob'])).toEqual([]);
    expect(await replayed(['/orders', 'new-a'], ['/orders', 'new-b'])).toEqual(['token-of-alice']);
    expect(readFileSync(join(dataDir, 'ledger.mdb'), 'latin1')).not.toContain('new-a');
  });

  it('finds the pages of a crawl that renewed it on the way', async () => {
    const { origin } = await site({ '*': echo('authorization') });
    let asked = [
      ['/a', 'first'],
      ['/b', 'second'],
    ];
    const { crawl, reparse } = project(asking(origin, () => asked));
    await crawl();
    for (const token of ['second', 'third']) {
      asked = asked.map(([path]) => [path, token]);
      expect(got(await reparse())).toEqual(['first', 'second']);
    }
  });

  it.each([true, false])('repeats no page after a resume (start requests all read: %s)', async (isAllRead) => {
    const paths = range(6, (n) => `/${n}`);
    const host = await site({ '*': links(...paths) });
    let token = 0;
    const request = (path) => new Request(host.origin + path, { headers: { authorization: `Bearer ${token}` } });
    const { crawl, reparse } = project({
      async *start() {
        yield request('/0');
        if (!isAllRead && token === 0) await new Promise(() => {});
      },
      *parse(page) {
        yield { path: new URL(page.url).pathname };
        for (const link of page.css('a')) yield request(link.attrs.href);
      },
    });
    await crawl({ maxPages: 2 });
    token++;
    await crawl({ maxPages: 2 });
    token++;
    expect((await crawl()).paths.toSorted()).toEqual(paths);
    expect((await reparse()).paths.toSorted()).toEqual(paths);
    expect(host.log).toHaveLength(paths.length);
  });

  it("is not taken for a second user's, who logs in after a resume", async () => {
    const { origin } = await site({ '/login': '', '/me': echo('authorization') });
    const { crawl } = project(
      {
        ...reading,
        start() {
          return ['a', 'b'].map((user) => new Request(`${origin}/login?${user}`, { callback: this.login }));
        },
        *login(page) {
          yield new Request(`${origin}/me`, { headers: { authorization: page.url.at(-1) } });
        },
      },
      { concurrency: 1 },
    );
    await crawl({ maxPages: 1 });
    expect(got(await crawl())).toEqual(['a', 'b']);
  });

  it('is no change to a diff, and its pages are found by the tools and in an archive', async () => {
    const { origin } = await site({ '/': redirect('/me'), '/me': echo('x-store') });
    const source = `*start() { yield new Request('${origin}/', { headers: { authorization: this.args.token, 'x-store': '7' } }); }
      *parse(page: Page) { yield { got: page.get('p::text') }; }`;
    const spider = editableSpider(origin, source);
    await spider.crawl('-a', 'token=one');
    await spider.crawl('-a', 'token=two');
    expect((await spider.run('diff', '1', '2')).stdout).toContain('No changes');
    expect(parseLines((await spider.reparse('-a', 'token=three', '-o', '-')).stdout)).toEqual([{ got: '7' }]);
    expect((await spider.run('fetch', `${origin}/`, '--cached', '--css', 'p::text')).stdout).toBe('7\n');
    const elsewhere = editableSpider(origin, source);
    await spider.run('cache', 'export', join(elsewhere.folder, 'a.warc'));
    await elsewhere.run('cache', 'import', 'a.warc');
    expect(parseLines((await elsewhere.reparse('-a', 'token=four', '-o', '-')).stdout)).toEqual([{ got: '7' }]);
  });
});

describe('start requests for one URL', () => {
  const DATA = [undefined, { row: 1 }, { row: 2 }, { row: 1 }, undefined];
  const rows = ({ items }) => items.map(({ row }) => row ?? 0).toSorted();

  it.each(['/page', '/old', '/gated'])('each run with their own data, from one download of %s', async (path) => {
    const host = await site({
      '/old': redirect('/page', 301),
      '/gated': redirect('/step'),
      '/step': redirect('/page'),
      '/page': '<p>page',
    });
    const start = () => DATA.map((data) => new Request(host.origin + path, { data }));
    const { crawl, reparse } = project({ ...reading, start });
    await crawl({ maxPages: 1 });
    const crawled = await crawl();
    expect([rows(crawled), crawled.summary.duplicateRequests, host.hits('/page').length]).toEqual([[0, 1, 2], 2, 1]);
    expect((await reparse()).items).toEqual(crawled.items);
  });

  it('are not doubled by a resume that reads them again, although their data is new', async () => {
    const { origin } = await site({ '/': '' });
    let pass = 0;
    const start = async function* () {
      for (const row of [1, 2]) yield new Request(origin, { data: { row, pass } });
      if (pass++ === 0) await new Promise(() => {});
      yield new Request(origin, { data: { row: 3 } });
    };
    const { crawl } = project({ ...reading, start });
    await crawl({ maxPages: 1 });
    const resumed = await crawl();
    expect([rows(resumed), resumed.summary.duplicateRequests]).toEqual([[1, 2, 3], 0]);
  });
});

it('counts each dropped request by its reason, over a resume and in a reparse', async () => {
  const { origin } = await site({
    '/': links('/a', '/a#top', '/b', 'http://other.test/'),
    '/a': links('/', '/b', '/deep'),
    '/b': links('/a'),
    '/deep': links('/deeper'),
  });
  const parse = function* (page) {
    for (const link of page.css('a')) yield page.follow(link, this.parse, { from: page.url });
  };
  const members = { startUrls: [origin, origin], allowedDomains: ['127.0.0.1'], parse, checks: false };
  const { crawl, reparse } = project(members, { maxDepth: 2 });
  await crawl({ maxPages: 2 });
  for (const result of [await crawl(), await reparse()]) {
    expect(result.summary).toMatchObject({ pages: 4, duplicateRequests: 5, offsite: 1, tooDeep: 1 });
    expect(summaryLines(result, 0, { spider: 'test', hasOutputs: true })).toContain('  5 duplicate requests dropped');
  }
});
