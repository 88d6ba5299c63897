import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Project, spidersIn } from '../../../src/crawler/executor/project.js';
import { ThreadCrash, ThreadPool } from '../../../src/crawler/executor/thread-pool.js';
import { scratchFolder, spiderSource } from '../../support/harness.js';

/** A pool as a cluster's worker has it. A page's body says what its callback does. */
async function workerPool(members = '') {
  const source = spiderSource(`parallel = true; ${members}
    async *parse(page) {
      const deed = page.get('body::text');
      if (deed === 'exit') process.exit(3);
      if (deed === 'spin') for (;;);
      if (deed === 'wait') await new Promise((done) => (globalThis.release = done));
      if (deed === 'release') globalThis.release();
      yield { deed };
    }`);
  const folder = scratchFolder({ 'a.ts': source });
  const [loaded] = await spidersIn(join(folder, 'a.ts'));
  const settings = await Project.around(folder).settingsFor(loaded.spider, { callbackTimeoutMs: 2000 });
  const deaths = [];
  const pool = new ThreadPool(
    { loaded, settings, args: {}, kind: 'crawl' },
    { size: 1, overlaps: true, onNote() {}, onDeath: (cause) => deaths.push(cause) },
  );
  onTestFinished(() => pool.close().catch(() => {}));
  const run = (deed) => {
    const url = `http://shop.test/${deed}`;
    const request = { url, method: 'GET', headers: {}, body: null, callback: 'parse', depth: 0 };
    return pool.run(request, { url, status: 200, headers: [], body: Buffer.from(deed) }).then(
      ({ items }) => JSON.parse(items[0]).deed,
      (error) => error,
    );
  };
  return { pool, run, deaths };
}

it('overlaps callbacks, fails only the one that ends or blocks its thread, and runs the rest on a new one', async () => {
  const { pool, run, deaths } = await workerPool();
  await pool.open();
  expect(await Promise.all(['wait', 'release'].map(run))).toEqual(['wait', 'release']);

  const [exit, afterExit] = await Promise.all(['exit', 'next'].map(run));
  expect(exit).toBeInstanceOf(ThreadCrash);
  expect([exit.message, exit.isToBlame, afterExit]).toEqual([
    'A worker thread died in Test.parse on http://shop.test/exit: process.exit(3) was called',
    false,
    'next',
  ]);

  const [spin, afterSpin] = await Promise.all(['spin', 'next'].map(run));
  expect(spin.message).toContain('Test.parse on http://shop.test/spin seems stuck');
  expect([spin.isToBlame, afterSpin, deaths.length]).toEqual([true, 'next', 2]);
  expect(await pool.close()).toEqual([]);
});

it('gives up on a spider that keeps ending its thread before any callback', async () => {
  const { run } = await workerPool('open() { process.exit(4); }');
  const error = await run('page');
  expect(error).not.toBeInstanceOf(ThreadCrash);
  expect(error.message).toMatch(/keeps ending its thread.*process\.exit\(4\)/);
});

it("doesn't wait for ever for a close() that never ends", async () => {
  const { pool } = await workerPool('close() { return new Promise(() => {}); }');
  await pool.open();
  await expect(pool.close()).rejects.toThrow('close() passed callbackTimeoutMs');
});

it('tells its thread of a known link, which is then only counted', async () => {
  const { pool } = await workerPool(`*menu(page) { yield* page.followAll(['/known', '/new']); }`);
  const request = { url: 'http://shop.test/', method: 'GET', headers: {}, body: null, callback: 'menu', depth: 0 };
  const page = { url: request.url, status: 200, headers: [], body: Buffer.from('<p>') };
  const run = async () => {
    const isKnown = vi.fn<(url) => boolean>((url) => url.endsWith('/known'));
    const { requests, knownLinks } = await pool.run(request, page, isKnown);
    return { arrived: isKnown.mock.calls.length, queued: requests.map(({ url }) => url), knownLinks };
  };
  const output = { queued: ['http://shop.test/new'], knownLinks: 1 };
  expect(await run()).toEqual({ arrived: 2, ...output });
  await expect.poll(run, { timeout: 20_000 }).toEqual({ arrived: 1, ...output });
  // These make the link another request.
  for (const own of [{ session: 'north' }, { login: { origin: 'http://shop.test', id: 'a' } }])
    expect(await pool.run({ ...request, ...own }, page)).toMatchObject({ requests: { length: 2 }, knownLinks: 0 });
});
