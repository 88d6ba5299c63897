import { type Page, Request, Spider } from 'weir-crawler';

export default class Shop extends Spider {
  name = 'shop';
  settings = { delayMs: 0 };

  start() {
    return (this.args.urls ?? '').split(',').map((url) => new Request(url));
  }

  *parse(page: Page) {
    yield { sku: page.get('.sku::text'), name: page.get('h1::text'), price: page.get('td.price::text') };
    yield* page.followAll(page.css('a'));
  }
}
