// Each crawler replays its own cache of one shop, with the server gone.
import { join } from 'node:path';
import { hasScrapy, SCRAPY, timeCommand, withServer } from '../crawl/processes.mjs';
import { checkItems } from '../crawl/shop.mjs';
import { median, printTable } from '../support/measure.mjs';
import { diskUseOf, filled, here, timeReparse, weir } from './caches.mjs';

/** By the name of weir's spider. */
const WAYS = { linked: 'found by following the 36 links of each', shop: 'all of them start requests' };

function scrapy(args, settings = []) {
  return [SCRAPY, 'runspider', here('peers/shop.py'), '-O', 'items.jsonl', ...args, ...settings];
}

function fillCaches(root, way, pages, withScrapy) {
  return filled(root, `${way}-${pages}${withScrapy ? '' : '-alone'}`, (folder) =>
    withServer({ products: pages }, async ([origin]) => {
      const args = ['-a', `origin=${origin}`, '-a', `pages=${pages}`, '-a', `way=${way}`];
      await timeCommand(weir('crawl', `${way}.ts`, args), folder);
      const disk = { weir: diskUseOf(join(folder, '.weir')) };
      if (!withScrapy) return { args, disk };
      await timeCommand(scrapy(args), folder);
      return { args, disk: { ...disk, scrapy: diskUseOf(join(folder, 'httpcache')) } };
    }),
  );
}

async function benchWay(way, { root, pages, rounds }) {
  console.log(`\n${pages} shop pages of 40 KB, ${WAYS[way]}: three fields from each, whole commands`);
  const withScrapy = hasScrapy();
  const { folder, args, disk } = await fillCaches(root, way, pages, withScrapy);
  const replays = {
    weir: () => timeReparse(folder, `${way}.ts`),
    'weir --workers 0': () => timeReparse(folder, `${way}.ts`, ['--workers', '0']),
    ...(withScrapy && { scrapy: () => timeCommand(scrapy(args, ['-s', 'HTTPCACHE_IGNORE_MISSING=1']), folder) }),
  };
  const times = Object.fromEntries(Object.keys(replays).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    // Scrapy is slow, so it runs once, in the middle.
    for (const name of Object.keys(replays).filter((each) => each !== 'scrapy' || round === (rounds - 1) >> 1)) {
      const { items, seconds } = await replays[name]();
      checkItems(name, items, pages);
      times[name].push(seconds);
    }
  }
  printTable([
    ['', 'seconds', 'pages/s', 'x Scrapy', 'disk, KB a page', 'files'],
    ...Object.entries(times).map(([name, all]) => {
      const seconds = median(all);
      const { bytes, files } = disk[name.split(' ')[0]];
      const ratio = withScrapy ? (times.scrapy[0] / seconds).toFixed(1) : '-';
      return [name, seconds.toFixed(2), Math.round(pages / seconds), ratio, (bytes / pages / 1000).toFixed(1), files];
    }),
  ]);
}

export async function benchScrapy(options) {
  for (const way of Object.keys(WAYS)) await benchWay(way, options);
}
