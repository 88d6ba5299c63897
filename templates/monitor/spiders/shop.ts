import { type Page, parsePrice, Request, Spider } from 'weir-crawler';

const START_URL = 'http://127.0.0.1:8123/';

/**
 * Watches a shop's prices. Run it every day, and each run writes only what is new, changed or gone:
 *
 *   npx weir crawl shop --changes 'changes/{date}-{run}.jsonl'
 */
export default class Shop extends Spider {
  name = 'shop';
  allowedDomains = ['127.0.0.1'];
  // The field that identifies an item from one day to the next.
  key = 'sku';
  // Fields that differ on every run, and are no change.
  diffIgnore = ['at'];
  // This site is on your own machine. Remove the next line before you crawl anyone else's.
  settings = { delayMs: 0, proxy: 'off' };

  *start() {
    // `-a url=...` starts somewhere else.
    yield new Request(this.args.url ?? START_URL);
  }

  *parse(page: Page) {
    yield* page.followAll(page.css('a.category, a.next'));
    yield* page.followAll(page.css('a.product'), this.product);
  }

  *product(page: Page) {
    const inStock = page.css('.stock').text() === 'In stock';
    if (!inStock) this.stats.inc('sold out');
    yield {
      sku: page.get('.sku::text'),
      price: parsePrice(page.get('td.price::text'))?.amount,
      inStock,
      at: new Date(),
    };
  }
}
