import { type Page, Request } from 'weir-crawler';
import Shop from './shop.ts';

/** Starts at one page, and finds the others by following every link. */
export default class Linked extends Shop {
  name = 'linked';

  *start() {
    yield new Request(`${this.args.origin}/product/1`);
  }

  *parse(page: Page) {
    yield* super.parse(page);
    yield* page.followAll(page.css('a'));
  }
}
