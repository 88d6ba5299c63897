import { setImmediate } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { Request } from '../../../src/document/request/request.js';
import { links, project, range, site } from '../../support/crawling.js';

const ENDLESS = {
  *items() {
    for (let n = 0; ; n++) yield { n };
  },
  async *'items, between awaits'() {
    for (let n = 0; ; n++) yield await setImmediate({ n });
  },
  *requests(url) {
    for (let n = 0; ; n++) yield new Request(`${url}/${n}`);
  },
  *'items that a transform drops'() {
    for (;;) yield { isDropped: true };
  },
};

it.each(Object.keys(ENDLESS))('fails a page whose callback yields %s without end, and goes on', async (kind) => {
  const { origin } = await site({ '/': links('/bad', '/good'), '*': '' });
  const { paths, failures, hasFailed } = await project({
    startUrls: [`${origin}/`],
    transforms: kind.includes('drops') ? [(item) => (item.isDropped ? null : item)] : undefined,
    parse: (page) =>
      page.url.endsWith('bad')
        ? ENDLESS[kind](page.url)
        : [{ path: new URL(page.url).pathname }, ...page.followAll(page.css('a'))],
  }).crawl({ maxOutputBytes: 50_000 });
  expect([paths, hasFailed]).toEqual([['/', '/good'], true]);
  expect(failures).toMatchObject([
    { message: expect.stringMatching(/limit of 50,000 bytes.*maxOutputBytes.*\/bad$/s) },
  ]);
});

it('lets one of many overlapping callbacks go on at a time once they hold much, and loses nothing', async () => {
  const { origin } = await site({ '*': '' });
  const held = { now: 0, most: 0 };
  const { items } = await project({
    startUrls: range(12, (n) => `${origin}/${n}`),
    async *parse() {
      for (let n = 0; n < 90; n++) {
        held.most = Math.max(held.most, ++held.now);
        yield await setImmediate({ text: 'x'.repeat(940) });
      }
      held.now -= 90;
    },
  }).crawl({ maxOutputBytes: 100_000, perHost: 12 });
  expect(items).toHaveLength(12 * 90);
  expect(held.most).toBeLessThan(90 + 25 + 2 * 12);
});
