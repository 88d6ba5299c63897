/** What `weir repair` writes, and what it leaves alone. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { servePracticeSite } from '../../../src/tools/practice/server.js';
import { CHECKOUT, readItems, scratchFolder, serve, spiderSource, weir } from '../../support/harness.js';
import { each, product, redesign } from './redesigns.js';

const design = (name, sku, price) => (p) =>
  `<p class="${name}">${p.name}</p><p class="${sku}">${p.sku}</p><p class="${price}">${p.price}</p>`;
const pages = [design('name', 'sku', 'price'), design('title', 'code', 'cost')];

it("mends a new project's spider after the practice site's redesign", async () => {
  let site = await servePracticeSite({ port: 0, products: 30 });
  onTestFinished(() => site.close());
  const folder = scratchFolder({ 'spiders/shop.ts': readFileSync(join(CHECKOUT, 'templates/basic/spiders/shop.ts')) });
  const crawl = () => weir(folder, ['crawl', 'shop', '-a', `url=${site.url}`, '-O', 'items.jsonl']);
  await crawl();
  const before = readItems(folder, 'items.jsonl');
  const early = await weir(folder, ['repair', 'shop']);
  expect(early).toMatchObject({ status: 1, stderr: expect.stringContaining('There is no baseline') });
  await site.close();
  site = await servePracticeSite({ port: Number(new URL(site.url).port), products: 30, isRedesigned: true });
  expect((await crawl()).stderr).toContain(`weir repair shop -a url=${site.url}`);
  const why = await weir(folder, ['why', '.sku::text', '--spider', 'shop']);
  expect(why.stdout).toContain('Try: dt:contains("Code") + dd::text');

  const { stdout, status } = await weir(folder, ['repair', 'shop', '--write']);
  expect(stdout).toContain(`+      name: page.css('[itemprop="name"]').text(),`);
  expect(stdout).toMatch(/price +24 of 30 pages agree/);
  expect(status).toBe(0);
  expect((await weir(folder, ['reparse', 'shop', '-O', 'items.jsonl'])).status).toBe(0);
  const withoutPrices = (items) => items.map((item) => JSON.stringify({ ...item, price: 0 })).sort();
  expect(withoutPrices(readItems(folder, 'items.jsonl'))).toEqual(withoutPrices(before));
  expect(await weir(folder, ['repair', 'shop'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('No query is broken'),
  });
});

it('edits only the literals, in any quotes and any file, and leaves every other byte', async () => {
  const helper = (name, sku) =>
    Buffer.concat([
      Buffer.from(
        `\ufeff// '.sku::text' is "é"\r\nexport const SEL = {\r\n\tname: \`${name}\`, other: '.name::text',\r\n\tsku: "${sku}" }; // `,
      ),
      Buffer.from([0xe9, 13, 10]),
    ]);
  const site = await redesign({
    pages: [
      pages[0],
      (p) => `<p class="title">${p.name}</p><p data-field="code">${p.sku}</p><p class="cost">${p.price}</p>`,
    ],
    files: (start) => ({
      'lib/selectors.ts': helper('.name::text', '.sku::text'),
      'lib/more.json': '{ "price": ".price::text" }',
      'spiders/test.ts': `import { SEL } from '../lib/selectors';\nimport more from '../lib/more.json';\n${spiderSource(`${start}
  *parse(page: Page) { yield* page.followAll(page.css('a.p'), this.product); }
  *product(page: Page) {
    const read = (query: string): string | null => page.get(query);
    yield { name: read(SEL.name), sku: read(SEL.sku), price: read(more.price) };
  }`)}`,
    }),
  });
  const spider = site.read();
  const { queries, written, status } = await site.repair('--write');
  expect(queries.map(({ position }) => `${position.file}:${position.line}`)).toEqual([
    'lib/selectors.ts:3',
    'lib/selectors.ts:4',
    'lib/more.json:1',
  ]);
  expect(readFileSync(join(site.folder, 'lib/selectors.ts'))).toEqual(
    helper('.title::text', "[data-field='code']::text"),
  );
  expect([site.read('lib/more.json'), site.read(), written.length, status]).toEqual([
    '{ "price": ".cost::text" }',
    spider,
    2,
    0,
  ]);
});

it("keeps a page's text as text in the source", async () => {
  const label = 'It\'s `${process.exit(9)}` "\\ \u202e';
  const site = await redesign({
    size: 4,
    item: '{ sku: page.get(`.sku::text`) }',
    pages: [pages[0], (p) => `<dl><dt>A<dd>1<dt>${label}<dd>${p.sku}<dt>B<dd>2</dl>`],
  });
  expect((await site.repair('--write')).queries[0].replacement).toContain('process.exit');
  expect(site.read()).not.toContain('\u202e');
  expect(await site.items()).toContainEqual({ sku: product(1).sku });
});

it('proves the other repairs of a callback that throws on a dropped field, and reports what it leaves', async () => {
  const site = await redesign({
    item: "{ sku: page.get('.sku::text')!.trim(), name: page.get('.name::text')!.trim(), price: page.get(`.${'price'}::text`) }",
    pages: [pages[0], (p) => pages[1]({ ...p, sku: '' })],
  });
  const before = site.read();
  const { outcomes, queries, errors, status } = await site.repair('--write');
  expect(outcomes).toEqual({ '.sku::text': 'dropped', '.name::text': '.title::text', '.price::text': 'dynamic' });
  expect(queries[2]).toMatchObject({ suggestion: '.cost::text', position: { file: 'spiders/test.ts', line: 7 } });
  expect([errors[0].callback, status, site.read()]).toEqual(['product', 1, before.replace('.name::', '.title::')]);
});

it('finds one selector for a literal that two callbacks share, and tells equal literals apart', async () => {
  const site = await redesign({
    pages,
    listings: Array(2).fill(
      (all) =>
        `<p class="name">Shop</p><p class="price">From 10</p>${each(all, (p) => `<a class="p" href="${p.href}"></a>`)}`,
    ),
    members: `  PRICE = '.price::text';
  *parse(page: Page) {
    yield { name: page.get('.name::text'), price: page.get(this.PRICE) };
    yield* page.followAll(page.css('a.p'), this.product);
  }
  *product(page: Page) { yield { name: page.get('.name::text'), price: page.get(this.PRICE) }; }`,
  });
  const before = site.read();
  expect((await site.repair('--write')).status).toBe(0);
  expect(site.read()).toBe(
    before
      .replace("'.price::text'", "'.price::text, .cost::text'")
      .replace("{ yield { name: page.get('.name", "{ yield { name: page.get('.title"),
  );
});

it('refuses a literal whose uses no one selector suits', async () => {
  const site = await redesign({
    pages,
    listings: Array(2).fill(
      (all) =>
        `<p class="cost">Free shipping</p><p class="price">From 10</p>${each(all, (p) => `<a class="p" href="${p.href}"></a>`)}`,
    ),
    members: `  PRICE = '.price::text';
  *parse(page: Page) { yield { price: page.get(this.PRICE) }; yield* page.followAll(page.css('a.p'), this.product); }
  *product(page: Page) { yield { price: page.get(this.PRICE) }; }`,
  });
  expect(await site.repair('--write')).toMatchObject({
    outcomes: { '.price::text': 'shared' },
    written: [],
    status: 1,
  });
});

it('leaves a selector that was mended by hand, and mends the rest', async () => {
  const site = await redesign({
    item: "{ name: page.get('.name::text'), sku: page.get('.sku::text') }",
    pages: [
      (p) => `${pages[0](p)}<p class="title">Maker ${p.id}</p>`,
      (p) => `${pages[1](p)}<p class="maker">Maker ${p.id}</p>`,
    ],
  });
  writeFileSync(join(site.folder, 'spiders/test.ts'), site.read().replace('.name::', '.title::'));
  expect((await site.repair()).outcomes).toEqual({ '.sku::text': '.code::text' });
});

it('makes no run, calls no sink and writes nothing without --write, and runs with the -a values of the crawl', async () => {
  const site = await redesign({
    pages,
    args: ['-a', 'field=sku'],
    members: `  sinks = [{ name: 'file', write: async () => (await import('node:fs')).writeFileSync('sunk', '') }];
  seen = new Set();
  *parse(page: Page) { yield* page.followAll(page.css('a.p'), this.product); }
  *product(page: Page) {
    if (!this.seen.has(page.url)) yield { [this.args.field]: page.get('.sku::text') };
    this.seen.add(page.url);
  }`,
  });
  writeFileSync(join(site.folder, 'sunk'), 'untouched');
  const look = async () => [site.read(), site.read('sunk'), (await site.run('runs', '--json')).stdout];
  const before = await look();
  expect(await site.repair()).toMatchObject({
    queries: [{ status: 'proven', fields: ['sku'] }],
    isComplete: true,
    status: 1,
  });
  expect(await look()).toEqual(before);
  expect(existsSync(join(site.folder, '.weir/repairs'))).toBe(false);
  expect(await site.run('repair', '-a', 'field=name')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('with those -a values'),
  });
});

it('mends a listing first, says what to run, and then mends the pages that need its data', async () => {
  const listing = (card, link) => (all) =>
    each(
      all,
      (p) => `<div class="${card}"><a class="${link}" href="${p.href}">${p.name}</a><a href="/cart">Buy</a></div>`,
    );
  const site = await redesign({
    pages,
    listings: [listing('card', 'go'), listing('tile', 'more')],
    members: `  *parse(page: Page) {
    for (const card of page.css('.card')) yield page.follow(card.get('a.go::attr(href)'), this.product, { from: { name: card.get('a.go::text') } });
  }
  *product(page: Page, { from }) { yield { name: from.name, sku: page.get('.sku::text') }; }`,
  });
  const first = await site.run('repair', '--write');
  expect(first.stdout).toMatch(/lead to 15 pages[^]*weir crawl test\n +weir repair test --write/);
  expect([first.status, (await site.repair()).status]).toEqual([1, 1]);
  await site.run('crawl');
  expect(await site.repair('--write')).toMatchObject({ outcomes: { '.sku::text': '.code::text' }, status: 0 });
  expect(await site.items()).toContainEqual({ name: product(3).name, sku: product(3).sku });
});

it('leaves a literal that another spider still needs, and mends the rest of their shared file', async () => {
  const page = `<p class="name">Elm stool</p><p class="sku">ZZ-1</p>`;
  const other = await serve((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(page));
  const importing = (source) => `import { SEL } from '../lib/selectors';\n${source}`;
  const site = await redesign({
    pages: [pages[0], (p) => `<p class="title">${p.name}</p><p class="code">${p.sku}</p>`],
    files: (start) => ({
      'lib/selectors.ts': `export const SEL = { name: '.name::text', sku: '.sku::text' };`,
      'spiders/test.ts': importing(
        spiderSource(`${start}
  *parse(page: Page) { yield* page.followAll(page.css('a.p'), this.product); }
  *product(page: Page) { yield { name: page.get(SEL.name), sku: page.get(SEL.sku) }; }`),
      ),
      'spiders/other.ts': importing(`import { Spider } from 'weir-crawler';
export default class extends Spider {
  name = 'other';
  settings = { delayMs: 0, proxy: 'off' };
  startUrls = ['${other.origin}/'];
  *parse(page) { yield { name: page.get(SEL.name), luck: Math.random() }; }
}`),
    }),
  });
  expect(await weir(site.folder, ['crawl', 'other'])).toMatchObject({ status: 0 });
  const { queries, status } = await site.repair('--write');
  expect(queries).toMatchObject([
    { status: 'shared', suggestion: '.title::text', reason: expect.stringContaining('"other"') },
    { status: 'proven' },
  ]);
  expect(site.read('lib/selectors.ts')).toBe(`export const SEL = { name: '.name::text', sku: '.code::text' };`);
  expect(status).toBe(1);
});

it.each([
  ['page.depth', '', 'if (page.depth !== 1) return;'],
  ['a bigint in callback data', 'data = { id: 2n ** 60n };', ''],
])('runs the spider as a crawl does, with %s', async (_, member, guard) => {
  const site = await redesign({
    pages,
    members: `${member}
  *parse(page: Page) { yield* page.followAll(page.css('a.p'), this.product, this.data); }
  *product(page: Page) { ${guard} yield { name: page.get('.name::text') }; }`,
  });
  const { outcomes, fields } = await site.repair();
  expect(outcomes).toEqual({ '.name::text': '.title::text' });
  const links = fields.find(({ name }) => name === 'links to product()');
  expect([fields.find(({ name }) => name === 'name').agree, links.agree]).toEqual([15, 1]);
});

it('counts no link as missing that onRequest drops', async () => {
  const listing = (name) => (all) =>
    each([...all, { href: '/cart' }], ({ href }) => `<a class="${name}" href="${href}">${href}</a>`);
  const site = await redesign({
    pages: [pages[0], pages[0]],
    listings: [listing('p'), listing('q')],
    members: `onRequest(request) { return request.url.endsWith('/cart') ? null : request; }
  *parse(page: Page) { yield* page.followAll(page.css('a.p'), this.product); }
  *product(page: Page) { yield { name: page.get('.name::text') }; }`,
  });
  expect((await site.repair()).missing.pages).toBe(15);
});
