import { type Page, Request, Spider } from 'weir-crawler';

export default class Shop extends Spider {
  name = 'shop';
  key = 'sku';
  parallel = true;
  settings = { delayMs: 0, perHost: 16, robots: false };

  *start() {
    const { origin = 'http://127.0.0.1', pages } = this.args;
    for (let id = 1; id <= Number(pages); id++) yield new Request(`${origin}/product/${id}`);
  }

  *parse(page: Page) {
    yield { sku: page.get('.sku::text'), name: page.get('h1::text'), price: page.get('td.price::text') };
  }
}
