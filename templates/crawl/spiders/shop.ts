import { CrawlSpider, type LinkRule, type Page, Request } from 'weir-crawler';

const START_URL = 'http://127.0.0.1:8123/';

/** Lets rules say which links to follow, and which callback gets each page. */
export default class Shop extends CrawlSpider {
  name = 'shop';
  allowedDomains = ['127.0.0.1'];
  // The field that identifies an item, so that a reparse can say what changed.
  key = 'sku';
  // This site is on your own machine. Remove the next line before you crawl anyone else's.
  settings = { delayMs: 0, proxy: 'off' };

  rules: LinkRule[] = [
    // With no callback, a page is only searched for more links.
    { allow: '/category/' },
    { allow: /\/product\/\d+$/, callback: this.product, follow: false },
  ];

  *start() {
    // `-a url=...` starts somewhere else.
    yield new Request(this.args.url ?? START_URL);
  }

  *product(page: Page) {
    yield {
      sku: page.get('.sku::text'),
      name: page.css('h1').text(),
      price: page.xpath('//th[. = "Price"]/../td/text()').get(),
      inStock: page.css('.stock').text() === 'In stock',
    };
  }
}
