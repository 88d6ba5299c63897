import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { crawl, Spider } from '../../../src/index.js';
import { links, redirect, site, sleep, status } from '../../support/crawling.js';
import { CHECKOUT, parseLines, readItems, scratchFolder } from '../../support/harness.js';
import { describeWithChromium } from '../../support/needs.js';
import { describeWithRedis } from '../../support/redis.js';
import {
  byPath,
  coordinator,
  FILES,
  gapsIn,
  launch,
  listing,
  onceJoined,
  pagePaths,
  sharedCluster,
  until,
  warmCoordinator,
} from './support.js';

describeWithRedis('a cluster of three workers', () => {
  const shared = sharedCluster();

  it('gives the items of a local crawl, and of a local reparse, and leaves nothing in Redis', async () => {
    const large = `<h1>large</h1><!--${randomBytes(1_500_000).toString('base64')}-->`;
    const odd = [
      '/moved',
      '/refresh',
      '/gone',
      '/flaky',
      '/throws',
      '/latin',
      '/large',
      '/secret',
      '/tagged',
      '/counts',
    ];
    const { origin, log, hits } = await site({
      '/robots.txt': 'User-agent: *\nDisallow: /secret',
      '/': () =>
        `${listing([...pagePaths(20), ...odd, `${origin.replace('127.0.0.1', 'localhost')}/private`])}<form action=/login></form>`,
      '/moved': redirect('/target'),
      '/refresh': '<meta http-equiv=refresh content="0;url=/refreshed">',
      '/gone': status(404),
      '/flaky': (response, nth) => (nth % 2 === 1 ? status(500)(response) : '<h1>at last</h1>'),
      '/throws': '<b>throw</b>',
      '/counts': '<b>count</b>',
      '/latin': (response) => void response.end(Buffer.from('<meta charset=latin1><h1>café</h1>', 'latin1')),
      '/large': large,
      '/tagged': (response, _, { headers }) =>
        headers['if-none-match'] ? status(304)(response) : (response.setHeader('etag', '"1"'), '<h1>tagged</h1>'),
      '/login': redirect('/account', 303, { 'set-cookie': 'user=ann' }),
      '/account': (_, __, { headers }) => `<h1>${headers.cookie}</h1>`,
      '*': (_, __, { url }) => `<h1>${url}</h1>`,
    });
    const [local, cluster] = [undefined, shared.redis.url].map((url) => warmCoordinator(url, `${origin}/`));
    const settings = { userAgent: 'own/1', perHost: 6, timeoutMs: 30_000 };
    expect(await local.crawl(settings).ended).toMatchObject({ status: 1 });
    const asked = log.length;
    const { status: exit, output } = await cluster.crawl(settings).ended;
    expect(output).toMatch(/no good\n {2}in Test.parse \(spiders\/test.ts:\d+\), on http.*\/throws/);
    expect(output).toContain('changed its own fields: this.count.');
    expect(exit).toBe(1);
    const items = cluster.items();
    expect(byPath(items)).toEqual(byPath(local.items()));
    expect(items).toContainEqual({ path: '/account', title: 'USER=ANN', label: 'x' });
    expect(items).toContainEqual({ path: '/private', failed: 'blocked' });
    const seen = (entries) => entries.map(({ method, url, body }) => `${method} ${url} ${body}`).toSorted();
    expect(seen(log.slice(asked))).toEqual(seen(log.slice(0, asked)));
    expect(new Set(log.map(({ headers }) => headers['user-agent']))).toEqual(new Set(['own/1']));
    await shared.idle();
    expect(shared.redis.keys()).toEqual([]);
    expect(shared.workers.some((worker) => worker.count('closed crawl x') === 1)).toBe(true);

    // One callback throws in each run, so the later runs' items go beside the first one's file.
    const itemsOf = (run) => readItems(cluster.folder, `items.run-${run}.jsonl`);
    for (const [run, ...flags] of [[2], [3, '--cluster', shared.redis.url]]) {
      expect((await cluster.reparse(...flags).ended).output).toContain('32 items, all the same');
      expect(itemsOf(run)).toEqual(items);
    }
    expect(log).toHaveLength(2 * asked);
    await shared.idle();
    expect(shared.workers.some((worker) => worker.count('closed reparse x') === 1)).toBe(true);

    await cluster.crawl(settings).ended;
    expect(hits('/tagged').at(-1).headers['if-none-match']).toBe('"1"');
    expect(byPath(itemsOf(4))).toEqual(byPath(items));
  });

  it("holds each host's delay, concurrency and pause as its server sees them, while work waits for slots", async () => {
    const slow = async () => (await sleep(120), '<h1>page</h1>');
    const home = onceJoined(() => run, listing(pagePaths(10)));
    const delayed = await site({ '/robots.txt': 'User-agent: *\nCrawl-delay: 0.2', '/': home, '*': '<h1>page</h1>' });
    const busy = [];
    while (busy.length < 4) {
      const pair = async () => (await until(() => server.load.most >= 2), slow());
      const server = await site({ '/': home, '/p0': pair, '*': slow });
      busy.push(server);
    }
    const pausing = await site({
      '/': onceJoined(() => run, listing(['/later'])),
      '/later': (response, nth) => (nth === 1 ? status(429, { 'retry-after': '1' })(response) : listing(pagePaths(4))),
      '*': slow,
    });
    const cluster = coordinator(shared.redis.url, [delayed, pausing, ...busy].map(({ origin }) => `${origin}/`).join());
    const run = cluster.crawl({ perHost: 2, timeoutMs: 60_000 });
    expect(await run.ended).toMatchObject({ status: 0 });
    expect(cluster.items()).toHaveLength(5 * 11 + 6);
    // This process may be late to read a request, which shortens the gap after it. Gaps in a row share no such error.
    const { log } = delayed;
    expect(Math.min(...gapsIn(log))).toBeGreaterThan(100);
    expect(log.at(-1).at - log[1].at).toBeGreaterThan(10 * 200 - 100);
    expect(busy.map(({ load }) => load.most)).toEqual([2, 2, 2, 2]);
    expect(gapsIn(pausing.hits('/later'))[0]).toBeGreaterThan(1000);
    await shared.idle();
    for (const { output } of shared.workers) expect(output).toMatch(/Downloads here: [1-9].*\n.*\n$/);
  });

  it('serves crawl() in a program, which must name its spider', async () => {
    const { origin } = await site({ '/': links('/a'), '/a': '<h1>a</h1>' });
    const options = { cluster: shared.redis.url, args: { url: `${origin}/` } };
    const program = `import { crawl } from '${join(CHECKOUT, 'dist/index.js')}';
      for await (const item of crawl('test', ${JSON.stringify(options)})) console.log(JSON.stringify(item));`;
    const folder = scratchFolder({ ...FILES, 'program.mjs': program });
    const { status: exit, output } = await launch(folder, [], { main: 'program.mjs' }).ended;
    expect([exit, parseLines(output).map(({ path }) => path)]).toEqual([0, ['/', '/a']]);
    expect(shared.redis.keys('weir:test')).toEqual([]);

    class Inline extends Spider {
      name = 'test';
      parallel = true;
    }
    await expect(crawl(Inline, options).finished()).rejects.toThrow('by its name or its file');
  });

  describeWithChromium('with Chromium', () => {
    it("renders on a worker, with the run's cookies and the worker's own browser", async () => {
      const script =
        'fetch("/name").then((r) => r.text()).then((name) => (document.body.innerHTML = `<h1>${name}</h1>`))';
      const { origin } = await site({
        '/': (response) => (response.setHeader('set-cookie', 'user=ann'), '<embed src=/app>'),
        '/app': `<body><script>${script}</script>`,
        '/name': (_, __, { headers }) => headers.cookie,
      });
      const cluster = warmCoordinator(shared.redis.url, `${origin}/`);
      const run = cluster.crawl({ chromium: '/no/such/chromium', timeoutMs: 120_000 });
      expect(await run.ended).toMatchObject({ status: 0 });
      expect(cluster.items()[1]).toEqual({ path: '/app', title: 'USER=ANN', label: 'x' });
    });
  });

  it('refuses a second coordinator of the spider, and a worker with other code, while the crawl goes on', async () => {
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const { origin, log } = await site({ '/': () => held });
    const cluster = coordinator(shared.redis.url, `${origin}/`);
    const run = cluster.crawl({ timeoutMs: 120_000, robots: false });
    await run.says('has joined');
    const rival = warmCoordinator(shared.redis.url, `${origin}/other`).crawl();
    const altered = scratchFolder({ ...FILES, 'lib/shout.ts': 'export const shout = (text) => text;\n' });
    const worker = launch(altered, ['worker', 'test', '--cluster', shared.redis.url]);
    const reason = 'different code for "test" than the coordinator: ../lib/shout.ts differs.';
    expect(await worker.ended).toEqual({ status: 2, output: expect.stringContaining(reason) });
    expect(await rival.ended).toEqual({ status: 1, output: expect.stringContaining('Another coordinator is running') });
    release('<h1>home</h1>');
    expect(await run.ended).toEqual({ status: 0, output: expect.stringContaining(reason) });
    expect([cluster.items().length, log.length]).toEqual([1, 1]);
  });
});
