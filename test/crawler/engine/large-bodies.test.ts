import { gzipSync } from 'node:zlib';
import { expect, it, onTestFinished, vi } from 'vitest';
import { BodyBudget } from '../../../src/crawler/downloader/body/budget.js';
import { project, range, site, sleep } from '../../support/crawling.js';

const BODY = Buffer.alloc(22 * 2 ** 20, 'a');
const PAGES = 6;

it.each([
  ['plain', {}, BODY],
  ['gzip', { 'content-encoding': 'gzip' }, gzipSync(BODY)],
])(
  'holds only a few large %s bodies at once, however many arrive, and from the cache too',
  async (_, headers, sent) => {
    const waiting = [];
    const { origin } = await site({
      '*': (response) => {
        if (waiting.push(response) === PAGES) for (const each of waiting) each.writeHead(200, headers).end(sent);
      },
    });
    let [held, most] = [0, 0];
    const spider = project(
      {
        startUrls: range(PAGES, (n) => `${origin}/${n}`),
        async *parse(page) {
          most = Math.max(most, ++held);
          await sleep(1000);
          held--;
          yield { isWhole: BODY.equals(page.body) };
        },
      },
      { perHost: PAGES },
    );
    for (const cache of ['revalidate', 'prefer']) {
      expect((await spider.crawl({ cache })).items).toEqual(range(PAGES, () => ({ isWhole: true })));
      expect(most).toBeLessThanOrEqual(3);
    }
  },
);

it('lets small bodies pass, forgets one that was stopped, and never waits for ever', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [budget, admitted] = [new BodyBudget(), []];
  const requests = { huge: {}, stopped: {}, large: {}, small: {} };
  const sizes = { huge: 1e9, stopped: 5e6, large: 5e6, small: 1000 };
  for (const [name, holder] of Object.entries(requests))
    void budget.reserve(holder, sizes[name]).then(() => admitted.push(name));
  budget.hold(requests.stopped, 0);
  await vi.advanceTimersByTimeAsync(1000);
  expect(admitted).toEqual(['huge', 'small']);
  await vi.advanceTimersByTimeAsync(10_000);
  expect([admitted, vi.getTimerCount()]).toEqual([['huge', 'small', 'large'], 0]);
});
