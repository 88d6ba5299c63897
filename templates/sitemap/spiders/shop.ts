import { type Page, type SitemapRule, SitemapSpider } from 'weir-crawler';

const START_URL = 'http://127.0.0.1:8123/';

/** Visits the pages that a site lists in its sitemaps, and follows no links. */
export default class Shop extends SitemapSpider {
  name = 'shop';
  allowedDomains = ['127.0.0.1'];
  // The field that identifies an item, so that a reparse can say what changed.
  key = 'sku';
  // This site is on your own machine. Remove the next line before you crawl anyone else's.
  settings = { delayMs: 0, proxy: 'off' };

  sitemapRules: SitemapRule[] = [{ allow: '/product/', callback: this.product }];

  *start() {
    // A site's address leads to the sitemaps in its robots.txt. `-a url=...` starts somewhere else.
    yield this.sitemapRequest(this.args.url ?? START_URL);
  }

  *product(page: Page, { lastmod }: { lastmod: string | null }) {
    yield {
      sku: page.get('.sku::text'),
      name: page.css('h1').text(),
      price: page.xpath('//th[. = "Price"]/../td/text()').get(),
      inStock: page.css('.stock').text() === 'In stock',
      lastmod,
    };
  }
}
