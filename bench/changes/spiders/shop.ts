import { type Page, Request, Spider } from 'weir-crawler';

export default class Shop extends Spider {
  name = 'shop';
  key = 'sku';
  diffIgnore = ['at'];
  settings = { delayMs: 0, robots: false, retries: 0, cache: 'off' } as const;

  *start() {
    for (let page = 0; page < Number(this.args.pages); page++) yield new Request(`${this.args.origin}/${page}`);
  }

  *parse(page: Page) {
    const at = new Date();
    for (const item of page.json() as object[]) yield { ...item, at };
  }
}
