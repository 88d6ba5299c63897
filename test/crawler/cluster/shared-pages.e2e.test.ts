import { randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { links, range, site } from '../../support/crawling.js';
import { readItems, weir } from '../../support/harness.js';
import { describeWithRedis, startRedis } from '../../support/redis.js';
import { redisFolder } from '../storage/redis.fixtures.js';
import { launch } from './support.js';

const PAGE_BYTES = 50_000;
const PATHS = range(20, (n) => `/p${n}`);

/** `/twice` has two callbacks, and the first call for `/exit` ends its thread. So both go out again as callback tasks. */
const members = (origin) => `
  parallel = true;
  startUrls = ['${origin}/'];
  settings = { robots: false, retryDelayMs: 1, perHost: 16, concurrency: 16 };
  async *parse(page) {
    if (page.url.endsWith('/exit') && (await (await fetch('${origin}/once')).text()) === '1') process.exit(3);
    yield { title: page.get('h1::text'), bytes: page.body.length };
    yield* page.followAll(page.css('a'));
    if (page.url.endsWith('/')) yield page.follow('/twice', this.other);
  }
  *other(page) {
    yield { title: 'other ' + page.get('h1::text'), bytes: page.body.length };
  }`;

async function crawlWith(pickWorkersStore) {
  const [queue, pages] = await Promise.all([startRedis(), startRedis()]);
  const page = (title) => `<h1>${title}</h1><!--${randomBytes(PAGE_BYTES).toString('base64')}-->`;
  const { origin, hits } = await site({
    '/': `<h1>home</h1>${links(...PATHS, '/twice', '/exit', '/challenge')}`,
    '/once': (_, nth) => `${nth}`,
    '/challenge': (_, nth) => (nth === 1 ? '<title>Just a moment...</title><p>Checking your browser' : page('passed')),
    '*': (_, __, { url }) => page(url),
  });
  const folder = redisFolder(pages, members(origin));
  launch(redisFolder(await pickWorkersStore(pages), members(origin)), ['worker', 'test', '--cluster', queue.url]);
  const { status, stderr } = await weir(folder, ['crawl', 'test', '--cluster', queue.url, '-O', 'items.jsonl']);
  expect(status, stderr).toBe(0);
  const items = readItems(folder, 'items.jsonl');
  expect(items.map(({ title }) => String(title)).toSorted()).toEqual(
    ['home', '/twice', 'other /twice', '/exit', 'passed', ...PATHS].map(String).toSorted(),
  );
  expect(items.filter(({ bytes }) => bytes > PAGE_BYTES)).toHaveLength(24);
  expect([hits('/twice').length, hits('/exit').length]).toEqual([1, 1]);
  expect(await weir(folder, ['cache', 'verify'])).toMatchObject({ stdout: 'Checked 24 pages: none damaged.\n' });
  const bytesThroughQueue = Number(/total_net_input_bytes:(\d+)/.exec(queue.cli('info', 'stats'))[1]);
  return { folder, pages, stderr, bytesThroughQueue };
}

describeWithRedis('a cluster with a pageStore', () => {
  it('has its workers write the bodies there, and a prune removes one that no page names', async () => {
    const { folder, pages, stderr, bytesThroughQueue } = await crawlWith((same) => same);
    expect(stderr).not.toContain('through Redis');
    expect(bytesThroughQueue).toBeLessThan(23 * PAGE_BYTES);
    const [body] = pages.keys('*:body:*');
    pages.cli('copy', body, `${body.slice(0, -4)}lost`);
    expect(await weir(folder, ['cache', 'prune', '--run', '1'])).toMatchObject({ status: 0 });
    expect(pages.keys()).toEqual([]);
  }, 120_000);

  it('takes the bodies through Redis from a worker whose pageStore is another', async () => {
    let other;
    const { stderr, bytesThroughQueue } = await crawlWith(async () => (other = await startRedis()));
    expect(stderr).toContain("Its pageStore is not the coordinator's. It sends its pages through Redis instead.");
    expect([bytesThroughQueue > 23 * PAGE_BYTES, other.keys()]).toEqual([true, []]);
  }, 120_000);
});
