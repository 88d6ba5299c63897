/** The other tests' workers are so small that each task has a job to itself. */
import { expect, it } from 'vitest';
import { range, site, sleep } from '../../support/crawling.js';
import { scratchFolder } from '../../support/harness.js';
import { describeWithRedis, startRedis } from '../../support/redis.js';
import { coordinator, FILES, launch, listing, pagePaths, until } from './support.js';

const SETTINGS = { robots: false, retries: 0, concurrency: 64, perHost: 64 };
const hire = (redis, slots) =>
  launch(scratchFolder(FILES), ['worker', 'test', '--cluster', redis.url, '-s', `concurrency=${slots}`]);
const listJobs = (redis) =>
  redis.keys('*:tasks:t*[0-9]').map((key) => JSON.parse(redis.cli('hget', key, 'data') || '[]'));

describeWithRedis('jobs of several tasks', () => {
  it("keep to a worker's concurrency, and a slow task holds up no other", async () => {
    const redis = await startRedis();
    let jobs;
    const { origin, log, load } = await site({
      '/': listing(['/slow', ...pagePaths(60)]),
      async '/slow'() {
        jobs = listJobs(redis);
        await until(() => log.length === 62);
        return '<h1>slow</h1>';
      },
      '*': async () => (await until(() => load.most >= 10), await sleep(20), '<h1>page</h1>'),
    });
    hire(redis, 10);
    const cluster = coordinator(redis.url, `${origin}/`);
    expect(await cluster.crawl({ ...SETTINGS, timeoutMs: 60_000 }).ended).toMatchObject({ status: 0 });
    expect(jobs.find((tasks) => tasks.some(({ download }) => download.url.endsWith('/slow')))).toHaveLength(2);
    expect([cluster.items().length, log.length, load.most]).toEqual([62, 62, 10]);
  }, 120_000);

  it('lose only their unfinished tasks with a killed worker, and no POST is sent twice', async () => {
    const redis = await startRedis();
    const forms = range(4, (n) => `<form action=/post${n}></form>`).join('');
    const held = ['/p0', '/p4', '/post1'];
    const { origin, log, hits } = await site({
      '/': `${listing(pagePaths(8))}${forms}`,
      '*': (_, nth, { url }) => (held.includes(url) && nth === 1 ? new Promise(() => {}) : '<b>ask</b>'),
    });
    const first = hire(redis, 16);
    const cluster = coordinator(redis.url, `${origin}/`);
    const run = cluster.crawl({ ...SETTINGS, timeoutMs: 6000 });
    const asked = () => log.filter(({ url }) => url.startsWith('/asked')).length;
    await until(() => asked() === 9);
    expect(listJobs(redis).some((tasks) => tasks.length > 1)).toBe(true);
    first.kill();
    hire(redis, 16);
    expect(await run.ended).toMatchObject({ status: 0, output: expect.stringContaining('has been silent') });
    const items = cluster.items().map(({ path, failed }) => (failed ? `${path} ${failed}` : String(path)));
    expect(items.toSorted()).toEqual(['/', ...pagePaths(8), '/post0', '/post1 uncertain', '/post2', '/post3']);
    expect(pagePaths(8).map((path) => hits(path).length)).toEqual([2, 1, 1, 1, 2, 1, 1, 1]);
    expect(log.filter(({ method }) => method === 'POST')).toHaveLength(4);
  }, 120_000);
});
