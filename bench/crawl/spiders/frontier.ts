import { type Page, Request, Spider } from 'weir-crawler';

const HOSTS = 10_000;
const LINKS_PER_PAGE = 1000;

/** Queues URLs, then crawls some of them, and yields one item: the heap in use and the rate. */
export default class Frontier extends Spider {
  name = 'frontier';
  settings = { delayMs: 0, robots: false };
  // Nothing is sent.
  middleware = [() => ({ status: 200, headers: [], body: Buffer.from('<p>A page') })];
  queued = 0;
  crawled = 0;
  startedAt = 0;

  *start() {
    for (let first = 0; first < Number(this.args.queued); first += LINKS_PER_PAGE)
      yield new Request(`http://127.0.0.1/${first}`, { callback: this.list, data: first, priority: 1 });
  }

  *list(_page: Page, first: number) {
    this.queued += LINKS_PER_PAGE;
    for (let link = first; link < first + LINKS_PER_PAGE; link++) {
      const host = link % HOSTS;
      yield new Request(`http://127.1.${host >> 8}.${host & 255}/catalogue/product/${link}?colour=blue`);
    }
  }

  *parse() {
    // Pages that go by while the frontier fills would time the filling.
    if (this.queued < Number(this.args.queued)) return;
    this.startedAt ||= performance.now();
    if (++this.crawled !== Number(this.args.pages)) return;
    const rate = (this.crawled * 1000) / (performance.now() - this.startedAt);
    globalThis.gc?.();
    yield { heapMb: process.memoryUsage().heapUsed / 2 ** 20, rate };
  }
}
