import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { listingOf, productOf } from '../../../src/tools/practice/catalog.js';
import { servePracticeSite } from '../../../src/tools/practice/server.js';
import { TEMPLATES } from '../../../src/tools/scaffold/template-names.js';
import { CHECKOUT, parseLines, scratchFolder, weir } from '../../support/harness.js';

// Enough for a second listing page, broken markup and each legacy encoding.
const SIZE = 85;
const site = await servePracticeSite({ port: 0, products: SIZE });
afterAll(() => site.close());

const products = Array.from({ length: SIZE }, (_, index) => productOf(index + 1));
const common = ({ sku, name, price, inStock }) => ({ sku, name, price, inStock });
const EXPECTED = {
  basic: products.map((each) => ({ ...common(each), category: each.category })),
  crawl: products.map(common),
  sitemap: products.map((each, index) => ({
    ...common(each),
    lastmod: `2025-${String(1 + (index % 12)).padStart(2, '0')}-01`,
  })),
  login: listingOf(0, 1, SIZE)
    .slice(0, 5)
    .map(({ id, name, price }) => ({ order: String(1000 + id), product: name, total: price })),
  api: products.map((each) => ({ ...common(each), price: Number(each.price.slice(1)), category: each.category })),
};

const sorted = (jsonLines) =>
  parseLines(jsonLines).toSorted((a, b) => (a.sku ?? a.order).localeCompare(b.sku ?? b.order));

it('knows every folder of templates/', () => {
  const folders = readdirSync(join(CHECKOUT, 'templates'), { withFileTypes: true }).filter((each) =>
    each.isDirectory(),
  );
  expect(folders.map(({ name }) => name).toSorted()).toEqual(TEMPLATES.toSorted());
});

describe.each(Object.keys(EXPECTED))('the %s template', (template) => {
  it('gets the right items as a new project, with nothing installed', async () => {
    const folder = scratchFolder();
    expect(await weir(folder, ['new', '.', '--template', template])).toMatchObject({ status: 0 });
    const crawl = await weir(join(folder, 'test'), ['crawl', 'shop', '-a', `url=${site.url}`, '-o', '-']);
    expect(crawl).toMatchObject({ status: 0 });
    expect(sorted(crawl.stdout)).toEqual(EXPECTED[template]);
  });

  it('gets them as a generated spider too', async () => {
    const folder = scratchFolder();
    // Its class must not take the name of one that the template imports.
    expect(await weir(folder, ['generate', template, site.url, '-t', template])).toMatchObject({ status: 0 });
    const crawl = await weir(folder, ['crawl', template, '-o', '-']);
    expect(crawl).toMatchObject({ status: 0 });
    expect(sorted(crawl.stdout)).toEqual(EXPECTED[template]);
  });
});

it.each([
  [
    ['new', '.', '-t', 'content'],
    ['crawl', 'shop', '-a', `url=${site.url}`],
  ],
  [
    ['generate', 'docs', site.url, '-t', 'content'],
    ['crawl', 'docs'],
  ],
])('turns each page into Markdown once with the content template, after %j', async (make, crawl) => {
  const folder = scratchFolder();
  expect(await weir(folder, make)).toMatchObject({ status: 0 });
  const { status, stdout } = await weir(folder, [...crawl, '-o', '-']);
  const items = parseLines(stdout);
  expect(status).toBe(0);
  expect(new Set(items.map(({ url }) => url)).size).toBe(items.length);
  expect(items[0]).toMatchObject({ url: site.url, markdown: expect.stringMatching(/^# The practice shop\n\nA gen/) });
  for (const { id, name, price } of products) {
    const { markdown } = items.find(({ url }) => url === `${site.url}product/${id}`);
    expect(markdown).toContain(`# ${name}\n`);
    expect(markdown).toContain(`| Price | ${price} |`);
  }
});

it('fails a login with a wrong password, and says so', async () => {
  const spider = join(CHECKOUT, 'templates/login/spiders/shop.ts');
  const args = ['crawl', spider, '-a', `url=${site.url}login`, '-o', '-'];
  const crawl = await weir(scratchFolder(), args, { LOGIN_PASSWORD: 'guess' });
  expect(crawl).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('the password is wrong') });
});
