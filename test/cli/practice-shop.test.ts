import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { productOf } from '../../src/tools/practice/catalog.js';
import { servePracticeSite } from '../../src/tools/practice/server.js';
import { CHECKOUT, readItems, scratchFolder, weir } from '../support/harness.js';

const SHOP_SPIDER = join(CHECKOUT, 'spiders/shop.ts');

it('gets every product, through broken markup and legacy encodings, and re-parses to the same file', async () => {
  const site = await servePracticeSite({ port: 0, products: 100 });
  const folder = scratchFolder();
  const crawl = await weir(folder, ['crawl', SHOP_SPIDER, '-a', `url=${site.url}`, '-O', 'crawled.jsonl']);
  await site.close();

  expect(crawl).toMatchObject({ status: 0, stdout: '' });
  const products = Array.from({ length: 100 }, (_, index) => productOf(index + 1));
  expect(readItems(folder, 'crawled.jsonl').toSorted((a, b) => a.sku.localeCompare(b.sku))).toEqual(
    products.map(({ sku, name, price, inStock, category }) => ({ sku, name, price, inStock, category })),
  );
  const reparse = await weir(folder, ['reparse', SHOP_SPIDER, '-o', '-']);
  expect(reparse).toMatchObject({ status: 0, stdout: readFileSync(join(folder, 'crawled.jsonl'), 'utf8') });
});

it('serves product pages of about 40 KB, and orders only after a login', async () => {
  const site = await servePracticeSite({ port: 0, products: 100 });
  onTestFinished(() => site.close());
  const get = (path, options) => fetch(new URL(path, site.url), { redirect: 'manual', ...options });

  expect((await (await get('/product/1')).arrayBuffer()).byteLength / 40_000).toBeCloseTo(1, 1);
  expect((await get('/account')).headers.get('location')).toBe('/login');
  const login = await get('/login', { method: 'POST', body: 'token=practice-token&username=demo&password=demo' });
  const account = await get('/account', { headers: { cookie: login.headers.get('set-cookie').split(';')[0] } });
  expect(await account.text()).toContain('Your orders');
  expect((await (await get('/sitemap.xml')).text()).match(/<loc>/g)).toHaveLength(100);
});
