import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parse, runCallback } from 'weir-crawler';
import Shop from '../spiders/shop.ts';

const url = 'http://127.0.0.1:8123/guide';
const page = parse(readFileSync(new URL('pages/guide.html', import.meta.url)), { url });

it("gives a page's main content as Markdown", async () => {
  const { items } = await runCallback(new Shop(), 'parse', page);
  const markdown = '# Care of copper\n\nDry the [ladle](http://127.0.0.1:8123/product/1) *at once*.';
  expect(items).toEqual([{ url, title: 'Care of copper', markdown }]);
});

it('follows every link', async () => {
  const { requests } = await runCallback(new Shop(), 'parse', page);
  expect(requests).toMatchObject([{ url: 'http://127.0.0.1:8123/' }, { url: 'http://127.0.0.1:8123/product/1' }]);
});
