import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { parse } from '../../../src/index.js';
import { servePracticeSite } from '../../../src/tools/practice/server.js';
import { SpiderContext } from '../../../src/tools/repair/context.js';
import { QueryRecorder } from '../../../src/tools/repair/recording/recorder.js';
import { suggestForText } from '../../../src/tools/repair/suggest.js';
import { scratchFolder, spiderSource, weir } from '../../support/harness.js';

it.each([
  ['itemprop before a class', '<b class="v" itemprop="price">5</b><b class="v">6</b>', '[itemprop="price"]::text'],
  [
    'a data attribute before a hash',
    '<b class="css-1x9fk2" data-field="cost">5</b><b>6</b>',
    '[data-field="cost"]::text',
  ],
  ['a label before a position', '<dl><dt>Size<dd>6<dt>Price<dd>5</dl>', 'dt:contains("Price") + dd::text'],
  ['the stem of a generated class', '<b>6</b><b class="Price_now__x7Yq2">5</b>', '[class*="Price_now__"]::text'],
  ['a class that the other lacks', '<b class="price old">6</b><b class="price">5</b>', '.price:not(.old)::text'],
  ['an attribute', '<meta name="amount" content="5">', 'meta[name="amount"]::attr(content)'],
])('prefers %s', (_, html, query) => {
  expect(suggestForText(parse(html), '5')[0].query).toBe(query);
});

it('escapes whatever a page puts in a class, an attribute or a label', () => {
  const escape = (text) => text.replaceAll('&', '&amp;').replaceAll('"', '&quot;').replaceAll('<', '&lt;');
  const name = fc.string({ unit: fc.constantFrom(...'ab1-"\'\\`${}[]():. é\u2028'.split('')), maxLength: 8 });
  const property = fc.property(name, name, name, fc.constantFrom('css', 'xpath'), (kind, data, label, language) => {
    const page = parse(
      `<dl><dt>Other<dd>no<dt>L${escape(label)}<dd class="${escape(kind)}" data-x="${escape(data)}">VALUE</dl>`,
    );
    const suggestions = suggestForText(page, 'VALUE', language);
    expect(suggestions.length).toBeGreaterThan(0);
    for (const { query, index } of suggestions) expect(page[language](query).at(index).text()).toBe('VALUE');
  });
  fc.assert(property, { seed: 20, numRuns: 150 });
});

async function crawledShop() {
  const site = await servePracticeSite({ port: 0, products: 8 });
  onTestFinished(() => site.close());
  const folder = scratchFolder({
    'spiders/shop.ts': spiderSource(`  startUrls = ['${site.url}category/kitchen'];
  settings = { delayMs: 0, proxy: 'off' };
  *parse(page: Page) {
    for (const card of page.css('.card'))
      yield page.follow(card.css('a'), this.product, { price: card.get('.price::text') });
  }
  *product(page: Page, { price }: { price: string }) {
    yield { price, sku: page.get('.sku::text') };
  }`),
  });
  expect((await weir(folder, ['crawl', 'test'])).status).toBe(0);
  return folder;
}

it("ranks selectors over a callback's stored pages, and says when no page has the text", async () => {
  const folder = await crawledShop();
  const { stdout } = await weir(folder, ['suggest', 'SKU-00005', '--spider', 'test', '--json']);
  const { callback, suggestions } = JSON.parse(stdout);
  expect(callback).toBe('product');
  expect(suggestions[0]).toMatchObject({
    query: '.sku::text',
    score: { pages: 2, pagesMatched: 2, distinctValues: 2 },
  });
  expect(await weir(folder, ['suggest', 'SKU-9', '--spider', 'test'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('"SKU-9" is not in the text'),
  });
});

it('records the queries of a callback on a stored page, with their lines and the data from its parent', async () => {
  const folder = await crawledShop();
  const options = { overrides: { dataDir: `${folder}/.weir` } };
  const [listing, product] = await SpiderContext.use(`${folder}/spiders/shop.ts`, options, async (context) => {
    const run = context.openRun(context.store.runs()[0]);
    const recorder = new QueryRecorder({ files: context.source.files });
    const trials = [];
    await context.runTrial(run, { recorder, only: run.pages.slice(0, 2) }, (trial) => trials.push(trial));
    return trials;
  });
  const { calls } = listing;
  expect(
    calls.slice(0, 3).map(({ query, parent }) => [query.text, calls.indexOf(parent), query.position.line]),
  ).toEqual([
    ['.card', -1, 7],
    ['a', 0, 8],
    ['.price::text', 0, 8],
  ]);
  const item = JSON.parse(product.items[0]);
  expect(
    product.calls.map(({ query, found }) => [query.text, found.map((node) => product.page.tree.data(node))]),
  ).toEqual([['.sku::text', [item.sku]]]);
  expect(item.price).toMatch(/^\$\d/);
});
