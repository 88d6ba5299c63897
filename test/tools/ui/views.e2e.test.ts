/** Drives each view in Chromium. */
import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { links, range, site, status } from '../../support/crawling.js';
import { WEIR } from '../../support/harness.js';
import { describeWithChromium } from '../../support/needs.js';
import { crawlIn, digestStore, inspect, openTab, projectWith } from './support.js';

const PRODUCTS = 120;

/** On day 2 one price changes and one product goes. On day 3 the price has another class. Product 7 never has a price. */
async function threeDays() {
  let day = 1;
  const { origin } = await site({
    '/': links(...range(PRODUCTS, (n) => `/p/${n}`)),
    '*': (response, _, { url }) => {
      const n = Number(url.slice('/p/'.length));
      if (day > 1 && n === 9) return status(404)(response);
      const price =
        n === 7 ? '' : `<p class="${day < 3 ? 'price' : 'amount'}">$${day > 1 && n === 5 ? 999 : n + 10}</p>`;
      return `<h1>Pan ${n}</h1>${price}<span class="stock">${n % 3 === 0 ? 'Sold out' : 'In stock'}</span>`;
    },
  });
  const folder = projectWith(`
    key = 'name';
    startUrls = ['${origin}/'];
    *parse(page) { yield* page.followAll(page.css('a'), this.product); }
    *product(page) { yield { name: page.get('h1::text'), price: page.get('.price::text') }; }`);
  for (; day <= 3; day++) await crawlIn(folder, [], day === 3 ? 1 : 0);
  return folder;
}

describeWithChromium('the inspector', () => {
  it('leads from a failed run to its items, changes, pages, selectors and repair', async () => {
    const folder = await threeDays();
    const [store, spider] = [digestStore(folder), readFileSync(join(folder, 'spiders/shop.ts'), 'utf8')];
    const { url, close } = await inspect(folder);
    const { tab, frame, expectText, highlights } = await openTab();
    const click = (name) => tab.getByRole('link', { name, exact: true }).click();
    const press = async (...keys) => {
      for (const key of keys) await tab.keyboard.press(key);
    };

    // Runs
    await tab.goto(url);
    await expectText(
      'tbody',
      /^Run 3 crawl failed .* 120 119 1 Run 2 crawl good baseline .* Run 1 crawl good .* 121 120 0$/,
    );
    await expectText('[role=alert]', '"price" is in 0 of 119 items');
    const bars = await tab
      .locator('.bars a')
      .evaluateAll((all) => all.map((bar) => `${bar.title} ${bar.firstChild.style.height}`));
    expect(bars[0]).toMatch(/^Run 1, .*120 items, good 100%$/);
    expect(bars.slice(-2)).toEqual([
      expect.stringMatching(/^Run 2: price is filled in 99.2% of items 99.1/),
      'Run 3: price is filled in 0% of items 0%',
    ]);
    await press('j', 'j', 'Enter');
    await expectText('main', /120 pages 119 items 1 errors.*price 99.2% 1 empty.*1 × HTTP 404 \S+\/p\/9/);

    // Items
    await click('1 empty');
    await expectText('tbody', /^1 Pan 7 null$/);
    await tab.getByLabel('Empty in').selectOption('');
    await expectText('.pager', '1–100 of 119 items');
    await click('Next');
    await expectText('.pager', '101–119 of 119 items');
    await press('/');
    await tab.keyboard.type('no such pan');
    await expectText('main', 'No item fits');
    await tab.getByLabel('Search the values').fill('$999');
    await expectText('tbody', /^1 Pan 5 \$999$/);
    await tab.reload();

    // A page, a field's query, and the earlier copy
    await tab.getByRole('cell', { name: 'Pan 5' }).click();
    await click('price $999');
    await expectText('.origin', /page\.css\('\.price::text'\) spiders.shop\.ts:\d/);
    await expect.poll(highlights).toEqual(['$999']);
    await click('Try on all pages');
    await tab.getByLabel('Earlier copy').selectOption('1');
    await expect.poll(() => highlights(0)).toEqual(['$15']);
    await expect.poll(() => highlights(1)).toEqual(['$999']);
    await tab.getByLabel('Earlier copy').selectOption('');

    // The selector bench
    await expectText('[aria-label="On all pages"]', /99.2% matches on 118 of 119 pages.*No value on 1 page \/p\/7$/);
    await click('/p/7');
    await expectText('aside', 'No match on this page');
    await expect.poll(() => frame.locator('h1').innerText()).toBe('Pan 7');
    await frame.locator('.stock').click();
    await expect.poll(() => tab.getByLabel('Selector').inputValue()).toBe('.stock::text');
    await expectText('[aria-label="On all pages"]', /119 of 119 pages.*In stock 80 Sold out 39/);
    // No browser knows this pseudo-class.
    await tab.getByLabel('Selector').fill('h1:contains("Pan 7")');
    await expect.poll(highlights).toEqual(['Pan 7']);
    await tab.getByLabel('Selector').fill('//span/text()');
    await expect.poll(highlights).toEqual(['In stock']);
    await tab.getByLabel('Selector').fill('.stok');
    await click('Try .stock');
    await expectText('aside', '1 match on this page');
    await tab.getByLabel('Selector').fill('a[href');
    await expectText('[role=alert]', /Invalid CSS selector: .* at column 7/);
    await expect.poll(highlights).toEqual([]);
    await press('Escape', 'o');
    await expectText('aside', '<h1>Pan 7</h1>');
    await press('h');
    await expectText('aside', 'content-type text/html');

    // Changes
    await press('3');
    await expectText('main', /1 changed 0 added 1 gone 118 unchanged.*price Item Run 1 Run 2 Pan 5 \$15 \$999/);
    await click('1 gone');
    await click('Pan 9');
    await expectText('aside', 'price $19');

    // Pages
    await tab.goto(`${url}runs/2/pages`);
    await tab.getByLabel('Only failures').check();
    await expectText('tbody', /^\S+\/p\/9 product 0 failure HTTP 404$/);
    await press('5');
    await expectText('aside', 'Click anything on the page');

    // Repair
    await tab.goto(`${url}runs/3/repair`);
    await expectText('[aria-label="Broken queries"]', 'price proven .price::text .amount::text');
    await expect.poll(() => highlights(0)).toEqual([expect.stringMatching(/^\$\d+$/)]);
    await expect.poll(() => highlights(1)).toEqual(await highlights(0));
    await expectText('[aria-label=Proof]', 'price 118 of 118 pages');
    await tab.getByRole('button', { name: 'Copy the diff' }).click();
    await expect
      .poll(() => tab.evaluate(() => navigator.clipboard.readText()))
      .toMatch(/^-.*'\.price::text'.*\n\+.*'\.amount::text'/m);
    await tab.goto(`${url}runs/1/repair`);
    await expectText('main', 'There is no good run before this crawl');

    // The theme, wrong addresses, and a server that has gone
    const ground = () => tab.locator('body').evaluate((body) => getComputedStyle(body).backgroundColor);
    const light = await ground();
    await press('t');
    await tab.goto(`${url}runs/9`);
    await expectText('main', 'There is no run 9');
    expect(await ground()).not.toBe(light);
    await tab.goto(`${url}runs/1/nothing`);
    await expectText('main', 'There is nothing at this address');
    await close();
    await press('r');
    await expectText('main', 'Run weir ui again');
    expect(digestStore(folder)).toEqual(store);
    expect(readFileSync(join(folder, 'spiders/shop.ts'), 'utf8')).toBe(spider);
  }, 300_000);

  it('follows a crawl in another process from before its store exists, and shows every kind of page', async () => {
    const typed = (type, body) => (response) => response.writeHead(200, { 'content-type': type }).end(body);
    const routes = {
      '/json': typed('application/json', '{"id":12345678901234567890}'),
      '/xml': typed('application/rss+xml', '<rss><channel><pubDate>Today</pubDate></channel></rss>'),
      '/png': typed('image/png', Buffer.from('\x89PNG\r\n', 'latin1')),
      '/sjis': typed('text/html', Buffer.from('<meta charset=shift_jis><h1>\x93\xfa\x96\x7b</h1>', 'latin1')),
      '/koi8': typed('text/html', Buffer.from('<h1>\xc4\xc1</h1>', 'latin1')),
      '/never': () => {},
    };
    const { origin } = await site(routes);
    const folder = projectWith(
      `startUrls = ${JSON.stringify(Object.keys(routes).map((path) => origin + path))};
       *parse(page) { yield { long: 'x'.repeat(100_000), ...Object.fromEntries(Array.from({ length: 1200 }, (_, n) => ['f' + n, n])) }; }`,
      "fallbackEncoding: 'koi8-r', timeoutMs: 100_000",
    );
    const { url, positionOf } = await inspect(folder);
    const { tab, frame, expectText, highlights } = await openTab();
    await tab.goto(url);
    await expectText('main', 'has no runs yet');
    const crawl = spawn(process.execPath, [WEIR, 'crawl', 'shop'], { cwd: folder, stdio: 'ignore' });
    onTestFinished(() => void crawl.kill('SIGKILL'));
    await expectText('main', /running.*5 pages done, 1 queued, 5 items/);

    const open = async (path, query, text) => {
      await tab.goto(`${url}runs/1/pages/${await positionOf(1, path)}${query}`);
      await expect.poll(() => frame.locator('body').innerText()).toContain(text);
    };
    await open('/json', '', '"id": 12345678901234567890');
    await expectText('aside', 'The item has 201 more fields');
    await open('/png', '?tab=encoding', '89 50 4e 47');
    await expectText('aside', 'not text');
    await open('/sjis', '?tab=encoding', '日本');
    await expectText('aside', 'Decoded as shift_jis Chosen by a <meta> tag');
    await open('/koi8', '?tab=encoding', 'да');
    await expectText('aside', 'the fallbackEncoding setting');
    writeFileSync(join(folder, 'spiders/shop.ts'), 'throw new Error("half edited");');
    await tab.reload();
    await expectText('aside', /decoded without its settings.*half edited/);
    await open('/xml', '', '<pubDate> Today');
    await frame.getByText('Today').click();
    await expect.poll(() => tab.getByLabel('Selector').inputValue()).toBe('pubDate::text');
    await expect.poll(highlights).toEqual(['<pubDate> Today']);
    await tab.goto(`${url}runs/1/items`);
    await expectText('thead', /f38 An item's page shows the other fields$/);

    await tab.goto(`${url}runs/1`);
    await expectText('main', '1 queued');
    crawl.kill('SIGKILL');
    await expectText('main', /was interrupted with 1 request queued.*weir crawl shop/);
  });
});
