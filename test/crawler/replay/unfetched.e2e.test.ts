import { expect, it, onTestFinished } from 'vitest';
import { diffRuns } from '../../../src/crawler/replay/diff/diff.js';
import { findRun } from '../../../src/crawler/replay/runs.js';
import { Store } from '../../../src/crawler/storage/store.js';
import { links, range, redirect, sleep, status } from '../../support/crawling.js';
import { dailyShop } from '../../support/daily-shop.js';
import { weir } from '../../support/harness.js';

it('calls an item gone only if the later crawl shows that it is', async () => {
  const shop = await dailyShop({ key: 'sku', checks: false });
  const listing = (...ids) => `${links(...ids.map((id) => `/p/${id}`))}<a class="next" href="/2">next</a>`;
  const pages = { '/': listing(0, 1, 2, 3, 4, 5, 6, '8?day=a'), '/2': links('/p/7') };
  shop.day = { answer: (path) => pages[path] };
  await shop.crawl();
  Object.assign(pages, {
    '/': listing(0, 1, 2, 3, 4, 5, '8?day=b'),
    '/p/8': status(401),
    '/p/1': status(404),
    '/p/2': status(503),
    '/p/3': (response) => void response.destroy(),
    '/p/4': redirect('/moved'),
    '/moved': status(403),
    '/p/5': redirect('/signin'),
    '/2': status(500),
  });
  await shop.crawl();
  const diff = async (...flags) => (await weir(shop.folder, ['diff', '1', '2', ...flags])).stdout;
  const changes = (await diff('--all', '--json'))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(Object.fromEntries(changes.map(({ key, kind, reason }) => [key, reason ?? kind]))).toEqual({
    '/p/1': 'gone',
    '/p/2': 'HTTP 503',
    '/p/3': expect.stringMatching(/connection|reset|closed/i),
    '/p/4': 'HTTP 403',
    '/p/5': `redirect to ${shop.origin}/signin`,
    '/p/6': 'gone',
    '/p/7': 'HTTP 500',
    '/p/8?day=a': 'HTTP 401',
    '/signin': 'added',
  });
  expect(await diff()).toContain('1 item added, 2 gone, 0 changed, 1 unchanged, 6 not fetched.');
});

it('gives counts that add up, and no item as gone, against a crawl that is running', async () => {
  const PRODUCTS = 300;
  const shop = await dailyShop({ key: 'sku' }, PRODUCTS);
  await shop.crawl();
  const store = new Store(shop.settings.dataDir);
  onTestFinished(() => store.close());
  const diffs = [];
  let open;
  const gate = new Promise((resolve) => (open = resolve));
  const held = range(PRODUCTS - 10, (n) => `/p/${n + 10}`);
  shop.day = { answer: (path) => (held.includes(path) ? () => gate.then(() => `<h1>${path}</h1>`) : undefined) };
  const crawling = shop.crawl();
  await expect
    .poll(() => store.runs().length === 2 && store.historyOf(store.runs()[0]).length, { timeout: 60_000 })
    .toBe(11);
  open();
  // Each diff waits in the middle, while the crawl commits more.
  const slow = {
    onChange: ({ key }) => key.endsWith('0') && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10),
  };
  while (findRun(store, 2).finishedAt === null) {
    diffs.push(await diffRuns(store, findRun(store, 1), findRun(store, 2), slow));
    await sleep(20);
  }
  await crawling;
  expect(diffs[0]).toMatchObject({ unchanged: 10, unfetched: PRODUCTS - 10 });
  for (const { added, gone, changed, unchanged, unfetched } of diffs)
    expect([added, gone, unchanged, changed + unfetched]).toEqual([0, 0, 10, PRODUCTS - 10]);
});
