import { expect, it } from 'vitest';
import { site, sleep } from '../../support/crawling.js';
import { describeWithRedis } from '../../support/redis.js';
import { coordinator, gapsIn, listing, onceJoined, pagePaths, sharedCluster, until } from './support.js';

const pathsIn = (cluster) =>
  cluster
    .items()
    .map(({ path, failed }) => (failed ? `${path} ${failed}` : path))
    .toSorted();
const expected = (...paths) => ['/', ...paths].map(String).toSorted();

/** Keeps each page's first response back until `release()`. */
function holding(html = '<h1>page</h1>') {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  return { release, route: (_, nth) => (nth === 1 ? released.then(() => html) : html) };
}

describeWithRedis('a cluster of three workers, in trouble,', () => {
  const shared = sharedCluster();
  const start = async (routes, home, settings = {}) => {
    const crawl = {};
    const server = await site({ '/': onceJoined(() => crawl.run, home), ...routes });
    const cluster = coordinator(shared.redis.url, `${server.origin}/`);
    crawl.run = cluster.crawl({ robots: false, retries: 0, perHost: 6, timeoutMs: 30_000, ...settings });
    return { ...server, cluster, run: crawl.run };
  };

  it("redoes a killed worker's downloads with no retry spent, but reports its POST and doesn't send it again", async () => {
    const { release, route } = holding();
    const home = (paths) => `${listing(paths)}${[1, 2, 3].map((n) => `<form action=/post${n}></form>`).join('')}`;
    const { cluster, run, log, hits } = await start({ '*': route }, home(pagePaths(3)), { timeoutMs: 6000 });
    await until(() => log.length === 7);
    // Each worker has two of the six, so one has a page and a POST. BullMQ keeps a job's worker in `pb`.
    const posts = shared.redis
      .keys('*:tasks:t*[0-9]')
      .map((key) => shared.redis.cli('hmget', key, 'data', 'pb'))
      .filter((job) => job.includes('"POST"'));
    shared.workers.find(({ pid }) => posts.filter((job) => job.includes(`-${String(pid)}-`)).length === 1).kill();
    release();
    expect(await run.ended).toMatchObject({ status: 0, output: expect.stringContaining('has been silent for') });
    const lost = cluster.items().filter(({ failed }) => failed);
    expect(lost).toEqual([{ path: expect.stringContaining('/post'), failed: 'uncertain' }]);
    expect(
      cluster
        .items()
        .map(({ path }) => String(path))
        .toSorted(),
    ).toEqual(expected(...pagePaths(3), '/post1', '/post2', '/post3'));
    expect(log.filter(({ method }) => method === 'POST')).toHaveLength(3);
    const [redone, ...others] = pagePaths(3)
      .map(hits)
      .filter((entries) => entries.length > 1);
    expect(others).toEqual([]);
    // Until then the worker might only have been cut off, with its request still open.
    expect(gapsIn(redone)[0]).toBeGreaterThan(6000 - 100);
    await shared.idle();
    expect(shared.redis.keys()).toEqual([]);
  });

  it('sends nothing late from a frozen worker, ignores its late result, and takes it back', async () => {
    let frozen;
    const gate = holding('');
    const { cluster, run, log, hits } = await start(
      {
        '/first': '<b>ask</b>',
        '/held': async (...args) => (await gate.route(...args), listing(pagePaths(12))),
        // The run must outlast the late result, and a worker is back with its first heartbeat, which may come sooner.
        async '/last'() {
          await run.says(`-${frozen.pid} has joined`, 2);
          await frozen.says('has given its work to others');
          return '<h1>last</h1>';
        },
        '/p11': listing(['/last']),
        '*'(_, __, { url }) {
          if (!url.startsWith('/asked') || frozen !== undefined) return '';
          // It is in a callback, and has a slot free for the work that is about to be found.
          frozen = shared.workers.find(({ pid }) => url === `/asked?${String(pid)}`);
          frozen.kill('SIGSTOP');
          gate.release();
          return '';
        },
      },
      listing(['/held', '/first']),
      { timeoutMs: 4000, retries: 5 },
    );
    await until(() => hits('/last').length > 0 && run.count(`-${frozen.pid} has been silent`) > 0);
    // Its result is late only once another worker has the callback, which can be a moment after that line.
    await until(() => log.filter(({ url }) => url.startsWith('/asked')).length > 1);
    frozen.kill('SIGCONT');
    expect(await run.ended).toMatchObject({ status: 0 });
    expect(pathsIn(cluster)).toEqual(expected('/first', '/held', '/last', ...pagePaths(12)));
    expect(log.filter(({ url }) => /^\/(?:p\d|first)/.test(url))).toHaveLength(13);
    expect(log.filter(({ url }) => url.startsWith('/asked'))).toHaveLength(2);
    expect(frozen.output).toContain('has given its work to others');
  });

  it('loses nothing, and has the answer to a POST in flight without sending it again, when Redis restarts empty', async () => {
    const { release, route } = holding();
    const home = `<form action=/post></form>${listing(pagePaths(4))}`;
    const { cluster, run, log } = await start({ '/p0': listing(pagePaths(30)), '*': route }, home, { timeoutMs: 8000 });
    await until(() => log.some(({ method }) => method === 'POST'));
    await shared.redis.kill();
    await run.says('is lost');
    release();
    await sleep(300);
    await shared.redis.start();
    await until(() => log.length > 12);
    shared.redis.cli('flushall');
    expect(await run.ended).toMatchObject({ status: 0, output: expect.stringContaining('is back') });
    expect(pathsIn(cluster)).toEqual(expected('/post', ...pagePaths(30)));
    expect(log.filter(({ method }) => method === 'POST')).toHaveLength(1);
  });

  it('resumes after the coordinator is killed or interrupted, with each item once and the delay kept', async () => {
    const settings = { robots: false, delayMs: 150 };
    const { cluster, run, log } = await start({ '*': '<h1>page</h1>' }, listing(pagePaths(16)), settings);
    await until(() => log.length >= 4);
    run.kill();
    await run.ended;
    const second = cluster.crawl(settings);
    await until(() => log.length >= 8);
    second.kill('SIGINT');
    expect(await second.ended).toMatchObject({ status: 130, output: expect.stringContaining('Resuming crawl 1') });
    expect(await cluster.crawl(settings).ended).toMatchObject({ status: 0 });
    expect(pathsIn(cluster)).toEqual(expected(...pagePaths(16)));
    expect(Math.min(...gapsIn(log))).toBeGreaterThan(75);
    await shared.idle();
    expect(shared.redis.keys()).toEqual([]);
  });

  it('lets a worker finish its POST on Ctrl-C and leave, and another join', async () => {
    const { release, route } = holding();
    const forms = [1, 2, 3].map((n) => `<form action=/post${n}></form>`).join('');
    const late = async () => (await run.says('has joined', 4), await run.says('has left'), '<h1>late</h1>');
    const { cluster, run, log } = await start(
      { '/post1': async (...args) => (await route(...args), listing(['/late'])), '/late': late, '*': route },
      forms,
      { timeoutMs: 120_000 },
    );
    await until(() => log.length === 4);
    const [leaver] = shared.workers;
    leaver.kill('SIGINT');
    await leaver.says('Stopping');
    await sleep(300);
    release();
    shared.hire();
    expect(await leaver.ended).toMatchObject({
      status: 130,
      output: expect.stringMatching(/Stopped. Downloads here: [1-9]/),
    });
    expect(await run.ended).toMatchObject({ status: 0, output: expect.not.stringContaining('silent') });
    expect(pathsIn(cluster)).toEqual(expected('/late', '/post1', '/post2', '/post3'));
  });

  it('gives up on a page that ends or hangs its callback, and on no other, and no worker dies', async () => {
    const routes = { '/exit': '<b>exit</b>', '/loop': '<b>loop</b>', '*': '<h1>page</h1>' };
    const { cluster, run, log } = await start(routes, listing(['/exit', '/loop', ...pagePaths(12)]), {
      callbackTimeoutMs: 1500,
    });
    const { status, output } = await run.ended;
    expect(output).toMatch(/Gave up on .*\/exit: workers failed \d times.*process.exit\(3\) was called/);
    expect(output).toMatch(/Gave up on .*\/loop: .*callbackTimeoutMs/);
    expect([status, log.length, shared.alive().length]).toEqual([1, 15, 3]);
    expect(pathsIn(cluster)).toEqual(expected(...pagePaths(12)));
  });

  it("redoes a killed worker's callback in a reparse, and keeps the order", async () => {
    const asked = (_, __, { url }) => {
      if (log.filter((entry) => entry.url.startsWith('/asked')).length === 2)
        shared.workers.find(({ pid }) => url === `/asked?${String(pid)}`).kill();
      return '';
    };
    const routes = { '/p3': '<b>ask</b>', '/asked': asked, '*': '<h1>page</h1>' };
    const { cluster, run, log } = await start(routes, listing(pagePaths(12)));
    await run.ended;
    const items = cluster.items();
    const reparse = cluster.reparse('--cluster', shared.redis.url, '-s', 'timeoutMs=4000');
    expect(await reparse.ended).toEqual({ status: 0, output: expect.stringContaining('has been silent') });
    expect([items.length, cluster.items()]).toEqual([13, items]);
  });

  it('waits for a callback that blocks for longer than a worker may be silent', async () => {
    const { cluster, run } = await start({ '/': '<b>block</b>' }, '', { timeoutMs: 4000 });
    expect(await run.ended).toMatchObject({ status: 0, output: expect.not.stringContaining('silent') });
    expect(pathsIn(cluster)).toEqual(['/']);
  });

  it('gives up on a page that kills whole workers, and keeps it', async () => {
    const routes = { '/kill': '<b>kill</b>', '*': '<h1>page</h1>' };
    const { cluster, run, hits } = await start(routes, listing(['/p0', '/kill']), {
      timeoutMs: 4000,
      perHost: 1,
      retries: 3,
    });
    for (let deaths = 1; deaths <= 2; deaths++) {
      await until(() => shared.workers.length - shared.alive().length >= deaths);
      shared.hire();
    }
    const { status, output } = await run.ended;
    expect(output).toMatch(/Gave up on .*\/kill: workers failed 4 times/);
    expect([status, hits('/kill').length, shared.alive().length]).toEqual([1, 1, 1]);
    expect(pathsIn(cluster)).toEqual(expected('/p0'));
  });
});
