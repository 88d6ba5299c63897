import { type Page, Request, Spider } from 'weir-crawler';

const START_URL = 'http://127.0.0.1:8123/api/products';
const headers = { accept: 'application/json' };

/** What the API is expected to answer. Nothing checks this at run time. */
interface Results {
  products: { sku: string; name: string; price: number; inStock: boolean; category: string }[];
  next: string | null;
}

/** Reads a JSON API, a page of results at a time. */
export default class Shop extends Spider {
  name = 'shop';
  allowedDomains = ['127.0.0.1'];
  // The field that identifies an item, so that a reparse can say what changed.
  key = 'sku';
  // This site is on your own machine. Remove the next line before you crawl anyone else's.
  settings = { delayMs: 0, proxy: 'off' };

  *start() {
    // `-a url=...` starts somewhere else.
    yield new Request(this.args.url ?? START_URL, { headers });
  }

  *parse(page: Page) {
    const { products, next } = page.json<Results>();
    for (const { sku, name, price, inStock, category } of products) {
      yield { sku, name, price, inStock, category };
    }
    if (next) yield page.follow(next).with({ headers });
  }
}
