import { expect, it } from 'vitest';
import { project, range, site, sleep } from '../../support/crawling.js';

it('starts no request while slow callbacks hold 128 MB of pages, and goes on when they end', async () => {
  const body = Buffer.alloc(16 * 2 ** 20, 'x');
  const host = await site({ '*': (response) => void response.end(body) });
  let [waiting, release] = [0, () => {}];
  const released = new Promise((resolve) => (release = resolve));
  const { crawl } = project({
    startUrls: range(16, (n) => `${host.origin}/${n}`),
    async *parse(page) {
      waiting++;
      await released;
      yield { path: page.url };
    },
  });
  const crawled = crawl({ perHost: 2 });
  await expect.poll(() => waiting, { timeout: 60_000 }).toBeGreaterThanOrEqual(8);
  await sleep(700);
  const askedMeanwhile = host.log.length;
  release();
  expect((await crawled).items).toHaveLength(16);
  // Eight are held, and two may have been in flight.
  expect(askedMeanwhile).toBeLessThanOrEqual(10);
});
