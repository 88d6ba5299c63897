import { readdirSync, readFileSync } from 'node:fs';
import { type Middleware, type Page, Request, Spider } from 'weir-crawler';

/** Makes its own pages, those of the practice shop or those in the folder `-a from=`, and `-a items=` items for each. */
export default class Stored extends Spider {
  name = 'stored';
  settings = { delayMs: 0, robots: false, metaRefresh: false, perHost: 16 };
  middleware: Middleware[] = [
    async ({ url }) => {
      const body = await this.makePage(Number(url.split('/').at(-1)));
      return { status: 200, headers: [['content-type', 'text/html; charset=utf-8']], body };
    },
  ];

  *start() {
    for (let id = 1; id <= Number(this.args.pages); id++) yield new Request(`http://127.0.0.1:1/product/${id}`);
  }

  *parse(page: Page) {
    const each = Number(this.args.items);
    const first = (Number(page.url.split('/').at(-1)) - 1) * each;
    for (let n = first; n < first + each; n++)
      yield { sku: `SKU-${n}`, name: `Copper ladle no. ${n}`, price: n % 1000 === 0 ? null : n / 100, url: page.url };
  }

  private async makePage(id: number): Promise<Buffer> {
    const { from, pages } = this.args;
    if (from !== undefined) {
      const names = readdirSync(from);
      return readFileSync(`${from}/${names[id % names.length]}`);
    }
    const { productOf } = await import('../../../build/tools/practice/catalog.js');
    const { productPage } = await import('../../../build/tools/practice/pages.js');
    return Buffer.from(productPage({ ...productOf(id), declaredIn: 'header' }, Number(pages)));
  }
}
