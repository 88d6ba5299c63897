import type { Middleware } from 'weir-crawler';
import Shop from './shop.ts';

/** Makes its own pages, since a server that held 100,000 would take 4 GB. Nothing is sent. */
export default class Generated extends Shop {
  name = 'generated';
  middleware: Middleware[] = [
    async ({ url }) => {
      const { productOf } = await import('../../../build/tools/practice/catalog.js');
      const { productPage } = await import('../../../build/tools/practice/pages.js');
      const product = { ...productOf(Number(url.split('/').at(-1))), declaredIn: 'header' };
      const body = Buffer.from(productPage(product, Number(this.args.pages)).repeat(Number(this.args.copies)));
      return { status: 200, headers: [['content-type', 'text/html; charset=utf-8']], body };
    },
  ];
}
