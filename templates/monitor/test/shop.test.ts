import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parse, runCallback } from 'weir-crawler';
import Shop from '../spiders/shop.ts';

it("reads a product's price", async () => {
  const html = readFileSync(new URL('pages/product.html', import.meta.url));
  const page = parse(html, { url: 'http://127.0.0.1:8123/product/1' });
  const { items } = await runCallback(new Shop(), 'product', page);
  expect(items).toMatchObject([{ sku: 'SKU-00001', price: 24.5, inStock: true }]);
});
