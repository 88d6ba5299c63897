import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parse, runCallback } from 'weir-crawler';
import Shop from '../spiders/shop.ts';

/** A page from test/pages, as if it had come from `url`. */
function savedPage(file: string, url: string) {
  return parse(readFileSync(new URL(`pages/${file}`, import.meta.url)), { url });
}

it('reads a product', async () => {
  const page = savedPage('product.html', 'http://127.0.0.1:8123/product/1');
  const { items } = await runCallback(new Shop(), 'product', page);
  expect(items).toEqual([{ sku: 'SKU-00001', name: 'Copper ladle no. 1', price: '$24.50', inStock: true }]);
});

it("follows a listing's products and its next page", async () => {
  const page = savedPage('listing.html', 'http://127.0.0.1:8123/category/kitchen');
  const { requests } = await runCallback(new Shop(), 'parse', page);
  expect(requests).toMatchObject([
    { url: 'http://127.0.0.1:8123/product/1', callback: 'product' },
    { url: 'http://127.0.0.1:8123/category/kitchen?page=2' },
  ]);
});
