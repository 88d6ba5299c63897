import { CrawlSpider, type LinkRule, type Page, Request } from 'weir-crawler';

const START_URL = 'http://127.0.0.1:8123/';

/** Turns every page of a site into Markdown, for a search index or a language model. */
export default class Shop extends CrawlSpider {
  name = 'shop';
  allowedDomains = ['127.0.0.1'];
  // The field that identifies an item, so that a reparse can say what changed.
  key = 'url';
  // This site is on your own machine. Remove the next line before you crawl anyone else's.
  settings = { delayMs: 0, proxy: 'off' };

  // To keep to a part of the site, add allow: '/docs/'.
  rules: LinkRule[] = [{ callback: this.parse }];

  *start() {
    // `-a url=...` starts somewhere else.
    yield new Request(this.args.url ?? START_URL);
  }

  *parse(page: Page) {
    // A link may lead to a feed, a script or some other file.
    if (!(page.headers['content-type'] ?? 'html').includes('html')) return;
    // Where a page doesn't mark its main content, article() finds it.
    const markdown = page.css('main, [role=main]').markdown({ exclude: 'nav' }) || page.article().markdown;
    yield { url: page.url, title: page.css('head > title').text(), markdown };
  }
}
