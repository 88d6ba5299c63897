import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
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
