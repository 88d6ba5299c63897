import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { resolveSettings } from '../../../src/crawler/spider/settings.js';
import { Request } from '../../../src/document/request/request.js';
import { links, project, range, site, sleep, status } from '../../support/crawling.js';
import { forwardProxy } from '../../support/members-site.js';
import { socksProxy } from '../downloader/support/proxies.js';

const byText = (a, b) => a.localeCompare(b);
const PATHS = range(10, (index) => `/${index}`);
const shop = (routes = {}) => site({ '/': links(...PATHS), '*': 'page', ...routes });
const proxiesSeen = (log) => [...new Set(log.map(({ headers }) => String(headers['x-proxy'])))].toSorted(byText);
const urlsOf = (...proxies) => proxies.map(({ url }) => url);

describe('a list of proxies', () => {
  it("takes turns, for robots.txt too, and keeps the host's delay", async () => {
    const [server, a, b] = [await shop(), await forwardProxy('a'), await forwardProxy('b')];
    const began = performance.now();
    const { paths } = await project({ startUrls: [server.origin] }).crawl({
      proxy: urlsOf(a, b),
      robots: true,
      delayMs: 20,
    });
    expect(paths).toHaveLength(11);
    expect([a.asked.length, b.asked.length, server.log.length]).toEqual([6, 6, 12]);
    expect(server.log.at(-1).at - began).toBeGreaterThan(11 * 20);
  });

  it.each(['refuses', 'hangs', 'resets', 'cuts', 402, 407, 502, 503])(
    'loses no page to one that fails: %s',
    async (mode) => {
      const [server, good] = [await shop(), await forwardProxy('good')];
      const bad = [await forwardProxy('bad', mode), await forwardProxy('worse', mode)];
      const settings = {
        proxy: urlsOf(...bad, good),
        retries: 0,
        robots: true,
        timeoutMs: mode === 'hangs' ? 400 : 5000,
      };
      const { paths, failures } = await project({ startUrls: [server.origin] }).crawl(settings);
      expect(failures).toEqual([]);
      expect(paths).toHaveLength(11);
      expect(proxiesSeen(server.log)).toEqual(['good']);
      expect(bad[0].asked.length).toBeLessThan(5);
    },
  );

  it('retries a 429 through another', async () => {
    const [server, limited, good] = [await shop(), await forwardProxy('limited', 429), await forwardProxy('good')];
    const settings = { proxy: urlsOf(limited, good), retries: 1, perHost: 4, maxRetryAfterMs: 1 };
    const { paths, failures } = await project({ startUrls: [server.origin] }).crawl(settings);
    expect([paths.length, failures]).toEqual([11, []]);
    expect(new Set(limited.asked).size).toBe(limited.asked.length);
  });

  it('passes over a SOCKS proxy that refuses its password', async () => {
    const [server, a, b] = [
      await shop(),
      await socksProxy({ login: 'ann:new' }),
      await socksProxy({ login: 'ann:old' }),
    ];
    const proxy = [a, b].map(({ address }) => `socks5://ann:old@${address}`);
    const { paths, notes } = await project({ startUrls: [server.origin] }).crawl({ proxy, retries: 0 });
    expect([paths.length, a.asked]).toEqual([11, []]);
    expect(notes).toEqual([expect.stringMatching(/resting: .* refused the user name and password/)]);
  });

  it('waits while all are down, and uses them when they are back', async () => {
    const [server, a, b] = [await shop(), await forwardProxy('a', 407), await forwardProxy('b', 407)];
    const crawling = project({ startUrls: [server.origin] }).crawl({ proxy: urlsOf(a, b), retries: 0 });
    while (b.asked.length === 0) await sleep(5);
    a.mode = b.mode = 'works';
    expect((await crawling).paths).toHaveLength(11);
    expect(proxiesSeen(server.log)).toEqual(['a', 'b']);
  });

  it('stops when none comes back, with nothing sent direct, and can be resumed', async () => {
    const [server, a, b] = [
      await shop(),
      await forwardProxy('a', 'refuses', 'ann:hunter2'),
      await forwardProxy('b', 407),
    ];
    const { crawl } = project({ startUrls: [server.origin] }, { proxy: urlsOf(a, b), retries: 0, robots: true });
    const { message } = await crawl().catch((error) => error);
    expect(message).toMatch(/No proxy works: could not connect to the proxy at 127.0.0.1/);
    expect(message).not.toContain('hunter2');
    expect(server.log).toEqual([]);
    b.mode = 'works';
    expect((await crawl()).paths).toHaveLength(11);
  });

  it('blames the site when the site is down', async () => {
    const [server, a, b] = [
      await shop({ '/0': status(503), '/1': status(502) }),
      await forwardProxy('a'),
      await forwardProxy('b'),
    ];
    const { crawl } = project({ startUrls: [server.origin] }, { proxy: urlsOf(a, b), retries: 1, robots: true });
    const { failures, paths } = await crawl();
    expect(failures.map(({ reason }) => reason).toSorted(byText)).toEqual(['HTTP 502', 'HTTP 503']);
    expect([paths.length, server.hits('/0').length]).toEqual([9, 2]);
    server.stop();
    expect((await crawl({ robots: false })).failures).toMatchObject([{ reason: 'HTTP 502' }]);
  });

  it('sends a POST through another proxy only if it cannot have arrived', async () => {
    for (const [mode, arrivals] of [
      [407, 1],
      ['refuses', 1],
      ['resets', 0],
    ]) {
      const [server, bad, good] = [await shop(), await forwardProxy('bad', mode), await forwardProxy('good')];
      const start = () => [new Request(`${server.origin}/buy`, { form: { id: 1 } })];
      await project({ start }).crawl({ proxy: urlsOf(bad, good) });
      expect(server.log).toHaveLength(arrivals);
    }
  });

  it('keeps each session to one, over a resume, until that one dies', async () => {
    const server = await shop({
      '/': (response, nth) => (response.setHeader('set-cookie', `id=${nth}`), links(...PATHS)),
    });
    const proxies = [await forwardProxy('a'), await forwardProxy('b'), await forwardProxy('c')];
    const start = () => ['north', 'south'].map((session) => new Request(server.origin, { session }));
    const { crawl } = project({ start }, { concurrency: 1 });
    const usedBy = (id, from = 2) =>
      proxiesSeen(server.log.slice(from).filter(({ headers }) => headers.cookie === `id=${id}`));
    await crawl({ proxy: urlsOf(...proxies), maxPages: 4 });
    await crawl({ proxy: urlsOf(...proxies).toReversed(), maxPages: 16 });
    expect([usedBy(1), usedBy(2)]).toEqual([['a'], ['b']]);
    proxies[1].stop();
    const before = server.log.length;
    expect((await crawl({ proxy: urlsOf(...proxies) })).paths).toHaveLength(22);
    expect(usedBy(2, before)).toEqual(['c']);
  });

  it.each([
    ['http://a:1,http://b:2', ['http://a:1', 'http://b:2']],
    ['a:1, b:2,', ['a:1', 'b:2']],
    ['["a:1","b:2"]', ['a:1', 'b:2']],
    ['http://u:p,w@a:1', 'http://u:p,w@a:1'],
    ['http://u:p@a:1\nhttp://u:p@b:1\n', ['http://u:p@a:1', 'http://u:p@b:1']],
    ['u:p@a:1,u:p@b:1', ['u:p@a:1', 'u:p@b:1']],
  ])('is read from text: %j', (proxy, read) => {
    expect(resolveSettings([{ origin: '-s', values: { proxy } }]).proxy).toEqual(read);
  });

  it.each([[[]], [['http://a:1', 'off']], [['http://u:hunter2@a:1', 7]], [',']])('is refused if it is %j', (proxy) => {
    expect(() => resolveSettings([{ origin: '-s', values: { proxy } }])).toThrow(
      /^proxy in -s must be env, off, a URL(?!.*hunter2)/,
    );
  });
});

describe("a request's own proxy", () => {
  it('serves its robots.txt and its session, and its password is not stored', async () => {
    const [server, own, usual] = [
      await shop(),
      await forwardProxy('own', 'works', 'ann:hunter2'),
      await forwardProxy('usual'),
    ];
    const start = () => [new Request(server.origin, { proxy: own.url, session: 'north' })];
    const { crawl, reparse, dataDir } = project({ start }, { proxy: usual.url, robots: true });
    await crawl({ maxPages: 2 });
    const files = readdirSync(dataDir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    expect(files.filter((file) => readFileSync(join(file.parentPath, file.name)).includes('hunter2'))).toEqual([]);
    const { items } = await crawl();
    expect([items.length, proxiesSeen(server.log)]).toEqual([11, ['own']]);
    own.url = 'http://127.0.0.1:1';
    expect((await reparse()).items).toEqual(items);
  });

  it('fails its request alone when it is down', async () => {
    const [server, dead] = [await shop(), await forwardProxy('dead', 'refuses')];
    const start = () => [new Request(`${server.origin}/a`, { proxy: dead.url }), new Request(`${server.origin}/b`)];
    const { paths, failures } = await project({ start }).crawl({ robots: true, concurrency: 1 });
    expect([paths, server.urls()]).toEqual([['/b'], ['/robots.txt', '/b']]);
    expect(failures).toMatchObject([{ url: `${server.origin}/a`, message: expect.stringContaining('the proxy at') }]);
  });
});
