import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { site } from '../../support/crawling.js';
import { scratchFolder } from '../../support/harness.js';
import { describeWithRedis, freePort, startRedis } from '../../support/redis.js';
import { coordinator, FILES, launch, listing, pagePaths, until } from './support.js';

/** One address whose new connections go to `target`, as with DNS. The old ones stay where they are. */
async function movableAddress(target) {
  const address = { target, url: '' };
  const server = createServer((client) => {
    const upstream = connect(Number(new URL(address.target.url).port), '127.0.0.1');
    client.on('error', () => upstream.destroy()).pipe(upstream);
    upstream.on('error', () => client.destroy()).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  address.url = `redis://127.0.0.1:${server.address().port}`;
  return address;
}

const hire = (url, ...flags) => launch(scratchFolder(FILES), ['worker', 'test', '--cluster', url, ...flags]);
const demote = async (redis) => redis.cli('replicaof', '127.0.0.1', await freePort());

describeWithRedis('a cluster whose Redis becomes a replica', () => {
  it('follows its address to the new master, in a run and between runs', async () => {
    const [first, second, third] = await Promise.all([startRedis(), startRedis(), startRedis()]);
    const address = await movableAddress(first);
    const { origin, log } = await site({ '/': listing(pagePaths(12)), '*': '<h1>page</h1>' });
    await hire(address.url).says('Waiting for a coordinator');
    address.target = second;
    await demote(first);
    const cluster = coordinator(address.url, `${origin}/`);
    const run = cluster.crawl({ robots: false, delayMs: 100, timeoutMs: 5000 });
    await until(() => log.length >= 3);
    address.target = third;
    await demote(second);
    expect(await run.ended).toMatchObject({ status: 0, output: expect.stringContaining('READONLY') });
    expect([cluster.items().length, new Set(log.map(({ url }) => url)).size]).toEqual([13, 13]);
  }, 120_000);

  it('stops and says why if the address keeps leading to the replica, and resumes later', async () => {
    const redis = await startRedis();
    const { origin, log } = await site({ '/': listing(pagePaths(12)), '*': '<h1>page</h1>' });
    hire(redis.url);
    const cluster = coordinator(redis.url, `${origin}/`);
    const run = cluster.crawl({ robots: false, delayMs: 100, timeoutMs: 3000 });
    await until(() => log.length >= 3);
    await demote(redis);
    expect(await run.ended).toMatchObject({ status: 1, output: expect.stringContaining('still a read-only replica') });
    expect(run.count('is lost. Waiting')).toBeLessThan(2);
    redis.cli('replicaof', 'no', 'one');
    expect(await cluster.crawl({ robots: false }).ended).toMatchObject({ status: 0 });
    expect(cluster.items()).toHaveLength(13);
  }, 120_000);
});

describeWithRedis('a cluster whose Redis goes back to a snapshot', () => {
  it("doesn't send a POST again whose job waits there once more", async () => {
    const redis = await startRedis(['--dir', scratchFolder()]);
    const [worker, other] = [hire(redis.url, '-s', 'concurrency=1'), hire(redis.url, '-s', 'concurrency=1')];
    const queueKey = (name) => redis.keys(`*:tasks:${name}`)[0];
    const signalWorkers = (signal) => [worker, other].forEach((each) => each.kill(signal));
    let hasReturned = false;
    const { origin, hits } = await site({
      async '/'() {
        await run.says('has joined', 2);
        redis.cli('hset', queueKey('meta'), 'paused', '1');
        return '<form action=/post></form>';
      },
      '/post': async () => (await until(() => hasReturned), '<h1>posted</h1>'),
    });
    const cluster = coordinator(redis.url, `${origin}/`);
    const run = cluster.crawl({ robots: false, timeoutMs: 60_000 });
    await until(() => hits('/').length > 0 && redis.keys('*:tasks:t2').length > 0);
    signalWorkers('SIGSTOP');
    redis.cli('hdel', queueKey('meta'), 'paused');
    redis.cli('save');
    signalWorkers('SIGCONT');
    await until(() => hits('/post').length > 0);
    await redis.kill();
    await redis.start();
    // The other worker has taken the job, and is done with it.
    await until(() => queueKey('meta') !== undefined && queueKey('t2') === undefined);
    hasReturned = true;
    expect(await run.ended).toMatchObject({ status: 0 });
    expect([hits('/post').length, cluster.items().at(-1)]).toMatchObject([1, { title: 'POSTED' }]);
  });
});

describeWithRedis('a cluster whose Redis is down', () => {
  it('stops on Ctrl-C without waiting for it', async () => {
    const redis = await startRedis();
    const { origin, log } = await site({ '/': listing(pagePaths(12)), '*': '<h1>page</h1>' });
    const worker = hire(redis.url);
    const run = coordinator(redis.url, `${origin}/`).crawl({ robots: false, delayMs: 60_000, timeoutMs: 4000 });
    await until(() => log.length === 1 && redis.keys('*:tasks:t1').length === 0);
    await redis.kill();
    for (const each of [run, worker]) await each.says('is lost').then(() => each.kill('SIGINT'));
    expect([(await run.ended).status, (await worker.ended).status]).toEqual([130, 130]);
  });
});
