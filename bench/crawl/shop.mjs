// Follows every link of a shop, with 16 requests in flight.
import assert from 'node:assert/strict';
import { productOf } from '../../build/tools/practice/catalog.js';
import { median, printTable } from '../support/measure.mjs';
import { hasScrapy, here, runCrawler, SCRAPY, weirCommand, withServer } from './processes.mjs';

const CRAWLERS = {
  weir: { isQuick: true, command: (url) => weirCommand('shop.ts', { urls: url }, { concurrency: 16, perHost: 16 }) },
  bare: { isQuick: true, command: (url) => [process.execPath, here('peers/bare.mjs'), url] },
  scrapy: { command: (url) => [SCRAPY, 'runspider', here('peers/shop.py'), '-a', `url=${url}`, '-O', 'items.jsonl'] },
  crawlee: { command: (url) => [process.execPath, here('peers/crawlee.mjs'), url] },
};

const bySku = (a, b) => (a.sku < b.sku ? -1 : 1);

export function checkItems(name, items, products, copies = 1) {
  const expected = Array.from({ length: products * copies }, (_, index) => productOf((index % products) + 1));
  const wanted = expected.map(({ sku, name, price }) => ({ sku, name, price }));
  assert.deepEqual(items.toSorted(bySku), wanted.toSorted(bySku), `${name} got the wrong items`);
}

const isAvailable = (name) => name !== 'scrapy' || hasScrapy();

export async function benchShop(products, peers, rounds) {
  console.log(`\nA shop of ${products} pages of 40 KB with 36 links each, 16 in flight`);
  const runs = Object.fromEntries(['weir', ...peers].filter(isAvailable).map((name) => [name, []]));
  await withServer({ products }, async ([origin], tally) => {
    // The slow crawlers run once, in the middle of the others' rounds.
    for (let round = 0; round < rounds; round++) {
      for (const name of Object.keys(runs).filter((each) => CRAWLERS[each].isQuick || round === (rounds - 1) >> 1)) {
        const { items, seconds } = await runCrawler(CRAWLERS[name].command(`${origin}/product/1`));
        const served = await tally();
        checkItems(name, items, products);
        runs[name].push({ whole: products / seconds, crawling: products / served.seconds, served: served.pages });
      }
    }
  });
  const of = (name, figure) => median(runs[name].map((run) => run[figure]));
  const times = (name, figure) => ('scrapy' in runs ? (of(name, figure) / of('scrapy', figure)).toFixed(1) : '-');
  printTable([
    ['', 'requests', 'pages/s, whole command', 'x Scrapy', 'pages/s, first to last request', 'x Scrapy'],
    ...Object.keys(runs).map((name) => [
      name,
      of(name, 'served'),
      ...['whole', 'crawling'].flatMap((figure) => [Math.round(of(name, figure)), times(name, figure)]),
    ]),
  ]);
}
