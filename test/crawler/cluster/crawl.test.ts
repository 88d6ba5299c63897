import { expect, it } from 'vitest';
import { redirect, site } from '../../support/crawling.js';
import { weir } from '../../support/harness.js';
import { describeWithRedis } from '../../support/redis.js';
import { listing, pagePaths, sharedCluster, warmCoordinator } from './support.js';

describeWithRedis('a cluster', () => {
  const shared = sharedCluster(1);

  it('runs middleware once, on the coordinator, and gives its response to the callback', async () => {
    const { origin, hits } = await site({ '/': listing(['/a']), '/a': '<h1>a</h1>' });
    const cluster = warmCoordinator(shared.redis.url, `${origin}/`);
    expect(await cluster.crawl({}, '-a', 'middleware=1').ended).toMatchObject({ status: 0 });
    expect(cluster.items().map(({ title }) => title)).toEqual(['SIGNED HOME', 'SIGNED A']);
    expect(hits('/a').map(({ headers }) => headers['x-signed'])).toEqual(['false']);
  });

  it("has its workers send a Referer, and the headers setting's credentials to the start origin alone", async () => {
    const other = await site({ '/': '<h1>other</h1>' });
    const { origin, hits } = await site({ '/': listing(['/a', '/away']), '/a': '', '/away': redirect(other.origin) });
    const cluster = warmCoordinator(shared.redis.url, `${origin}/`);
    expect(await cluster.crawl({ headers: '{"x-api-key":"hush"}' }).ended).toMatchObject({ status: 0 });
    expect(hits('/a')).toMatchObject([{ headers: { 'x-api-key': 'hush', referer: `${origin}/` } }]);
    expect([other.urls(), JSON.stringify(other.log).includes('hush')]).toEqual([['/robots.txt', '/'], false]);
  });

  it('fails a crawl whose callbacks change the spider, since each worker has its own copy', async () => {
    const { origin } = await site({ '/': '<b>count</b>' });
    const { ended } = warmCoordinator(shared.redis.url, `${origin}/`).crawl();
    expect(await ended).toEqual({ status: 1, output: expect.stringContaining('changed its own fields: this.count.') });
  });

  it('keeps the file on a bad day, and the run is accepted with no worker', async () => {
    let home = listing(pagePaths(5));
    const { origin } = await site({ '/': () => home, '*': '<h1>page</h1>' });
    const { folder, crawl: start, items } = warmCoordinator(shared.redis.url, origin);
    expect(await start().ended).toMatchObject({ status: 0 });
    home = '<h1>Just a moment</h1>';
    expect(await start().ended).toMatchObject({ status: 1, output: expect.stringContaining('weir accept test 2') });
    expect(items()).toHaveLength(6);
    shared.workers[0].kill();
    await shared.workers[0].ended;
    expect(await weir(folder, ['accept', 'test'])).toMatchObject({ status: 0 });
    expect(items()).toMatchObject([{ title: 'JUST A MOMENT' }]);
  });
});
