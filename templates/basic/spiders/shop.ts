import { type Page, Request, Spider } from 'weir-crawler';

const START_URL = 'http://127.0.0.1:8123/';

/** Follows each category to its listing, and each listing to its products and its next page. */
export default class Shop extends Spider {
  name = 'shop';
  allowedDomains = ['127.0.0.1'];
  // The field that identifies an item, so that a reparse can say what changed.
  key = 'sku';
  // This site is on your own machine. Remove the next line before you crawl anyone else's.
  settings = { delayMs: 0, proxy: 'off' };

  *start() {
    // `-a url=...` starts somewhere else.
    yield new Request(this.args.url ?? START_URL);
  }

  *parse(page: Page) {
    yield* page.followAll(page.css('a.category'), this.listing);
  }

  *listing(page: Page) {
    const category = page.css('h1').text();
    yield* page.followAll(page.css('a.product'), this.product, { category });
    yield* page.followAll(page.css('a.next'), this.listing);
  }

  *product(page: Page, { category }: { category: string }) {
    yield {
      sku: page.get('.sku::text'),
      name: page.css('h1').text(),
      price: page.xpath('//th[. = "Price"]/../td/text()').get(),
      inStock: page.css('.stock').text() === 'In stock',
      category,
    };
  }
}
