import { type Page, Request, Spider } from 'weir-crawler';

/** Crawls the practice site, which `weir practice` serves. `-a url=...` points it at another port. */
export default class Shop extends Spider {
  name = 'shop';
  key = 'sku';
  // The site is on this machine, so there is nobody to wait for.
  settings = { delayMs: 0, perHost: 8, proxy: 'off' };

  *start() {
    yield new Request(this.args.url ?? 'http://127.0.0.1:8123/');
  }

  *parse(page: Page) {
    yield* page.followAll(page.css('a.category'), this.listing);
  }

  *listing(page: Page) {
    const category = page.get('h1::text');
    yield* page.followAll(page.css('a.product'), this.product, { category });
    yield* page.followAll(page.css('a.next'), this.listing);
  }

  *product(page: Page, { category }: { category: string | null }) {
    yield {
      sku: page.get('.sku::text'),
      name: page.css('h1').text(),
      price: page.xpath('//th[. = "Price"]/../td/text()').get(),
      inStock: page.get('.stock::text') === 'In stock',
      category,
    };
  }
}
