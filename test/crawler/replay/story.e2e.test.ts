import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { productOf } from '../../../src/tools/practice/catalog.js';
import { servePracticeSite } from '../../../src/tools/practice/server.js';
import { range } from '../../support/crawling.js';
import { CHECKOUT, readItems, scratchFolder, weir, writeFiles } from '../../support/harness.js';

const SHOP = readFileSync(join(CHECKOUT, 'spiders/shop.ts'), 'utf8');

it('crawls, loses the site, breaks a selector, reads the diff, asks why, mends it and gets the right items', async () => {
  const folder = scratchFolder();
  const run = (...args) => weir(folder, args);
  const selectPriceWith = (css) =>
    writeFiles(folder, { 'spiders/shop.ts': SHOP.replace(/price: .*/, `price: page.get('${css}'),`) });
  const site = await servePracticeSite({ port: 0, products: 60 });
  selectPriceWith('td.price::text');
  expect(await run('crawl', 'shop', '-a', `url=${site.url}`).finally(() => site.close())).toMatchObject({ status: 0 });

  selectPriceWith('td.prise::text');
  const broken = await run('reparse', 'shop', '--fail-on-change');
  expect(broken).toMatchObject({ status: 1, stdout: '' });
  expect(broken.stderr).toContain('Changes from crawl 1 to reparse 2: 0 items added, 0 gone, 60 changed, 0 unchanged.');
  const [, price, id] =
    /^ {2}price {2}0 changed, 60 now empty, 0 newly filled\n {4}"(.+)" -> null {2}http.*\/(\d+)$/m.exec(broken.stderr);
  expect(price).toBe(productOf(Number(id)).price);

  const why = await run('why', 'td.prise::text', '--spider', 'shop');
  expect(why.stdout).toContain('similar class, "price"');
  selectPriceWith(/Try: (.*)/.exec(why.stdout)[1]);

  const mended = await run('reparse', 'shop', '-O', 'items.jsonl');
  expect(mended).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('price  0 changed, 0 now empty, 60 newly filled'),
  });
  expect(readItems(folder, 'items.jsonl').toSorted((a, b) => a.sku.localeCompare(b.sku))).toEqual(
    range(60, (n) => productOf(n + 1)).map(({ sku, name, price, inStock, category }) => ({
      sku,
      name,
      price,
      inStock,
      category,
    })),
  );

  const runs = (await run('runs')).stdout.split('\n');
  expect(runs[3]).toMatch(/^3 +shop +reparse of 1 .* 60 +0 +good, baseline, -a url=http/);
  expect((await run('diff', '1', '2')).stdout).toContain('60 now empty, 0 newly filled (same page bytes: 60)');
  expect(await run('diff', '1', '3', '--fail-on-change')).toMatchObject({
    status: 0,
    stdout: 'No changes from crawl 1 to reparse 3: 60 items, all the same.\n',
  });
});
