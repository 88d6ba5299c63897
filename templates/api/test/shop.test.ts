import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parse, runCallback } from 'weir-crawler';
import Shop from '../spiders/shop.ts';

/** A page from test/pages, as if it had come from `url`. */
function savedPage(file: string, url: string) {
  return parse(readFileSync(new URL(`pages/${file}`, import.meta.url)), { url });
}

it('reads the products and asks for the next page', async () => {
  const page = savedPage('products.json', 'http://127.0.0.1:8123/api/products');
  const { items, requests } = await runCallback(new Shop(), 'parse', page);
  expect(items).toEqual([
    { sku: 'SKU-00001', name: 'Copper ladle no. 1', price: 24.5, inStock: true, category: 'Kitchen' },
  ]);
  expect(requests).toMatchObject([{ url: 'http://127.0.0.1:8123/api/products?page=2', callback: 'parse' }]);
});
