/** A shop that is crawled day after day into one store, and may answer differently on each. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Spider } from '../../src/index.js';
import { links, range, redirect, site, status } from './crawling.js';
import { scratchFolder } from './harness.js';
import { collect, quickSettings } from './spiders.js';

export const productPage = (path) => `<h1>${path}</h1><p class="price">$${path.length}</p>`;

const forProducts = (answer) => (path) => (path.startsWith('/p/') ? answer(path) : undefined);

/** `answer` gives a route for a path, or nothing for the usual page. */
export const BAD_DAYS = {
  'a challenge page': { answer: () => '<title>Just a moment</title>', says: /got 0 items.*challenge page.*\/$/m },
  403: { answer: forProducts(() => status(403)), says: /blocking the crawler.*HTTP 403/ },
  503: { answer: forProducts(() => status(503)), says: /may be down.*HTTP 503/ },
  'a login': { answer: forProducts(() => redirect('/login')), says: /redirects to http:\S+\/login,/ },
  'a redesign': { answer: forProducts((path) => `<h1>${path}</h1><b>$1</b>`), says: /"price" is in 0 of 6.*redesign/ },
};

export async function shopSite(products = 6) {
  const server = await site({
    '*': (response, nth, request) => {
      const path = request.url.split('?')[0];
      const usual = path === '/' ? links(...range(products, (n) => `/p/${n}`)) : productPage(request.url);
      const route = shop.day.answer?.(path, request.url) ?? usual;
      return typeof route === 'string' ? route : route(response, nth, request);
    },
  });
  const shop = { ...server, day: {} };
  return shop;
}

export async function dailyShop(members = {}, products = 6) {
  const shop = await shopSite(products);
  const sink = { name: 'db', got: [], write: (batch) => sink.got.push(...batch.map(({ item }) => item)) };
  class Shop extends Spider {
    name = 'shop';
    startUrls = [shop.origin];
    sinks = [sink];

    *parse(page) {
      yield* page.followAll(page.css('a:not(.next)'), this.product);
      yield* page.followAll(page.css('a.next'));
    }

    *product(page) {
      yield { sku: page.get('h1::text'), price: page.get('.price::text') };
    }
  }
  const folder = scratchFolder();
  const settings = quickSettings({ dataDir: join(folder, '.weir'), retries: 0, perHost: 8 });
  const spider = Object.assign(new Shop(), members);
  const path = (name = 'o.jsonl') => join(folder, name);
  const crawl = (options = {}) =>
    collect(spider, { overwrite: path(), ...options, settings: { ...settings, ...options.settings } });
  return Object.assign(shop, { spider, sink, folder, settings, path, crawl, text: () => readFileSync(path(), 'utf8') });
}
