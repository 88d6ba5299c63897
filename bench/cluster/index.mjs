// npm run bench:cluster -- [--only scaling|ceiling] [--products N] [--rounds N]
// It starts its own redis-server. docs/internals/performance.md gives the method.
import { parseArgs } from 'node:util';
import { runCrawler, weirCommand, withServer } from '../crawl/processes.mjs';
import { checkItems } from '../crawl/shop.mjs';
import { describeMachine, median, printTable } from '../support/measure.mjs';
import { withRedis, withWorkers } from './processes.mjs';

const { values } = parseArgs({
  options: {
    only: { type: 'string' },
    products: { type: 'string', default: '10000' },
    rounds: { type: 'string', default: '3' },
  },
});

const SLOW = { latencyMs: 100, slots: 4 };
/** So that the site's own limits are never the ones that hold. */
const SETTINGS = { concurrency: 256, perHost: 256, robots: false };
const SPIDER = '../../cluster/spiders/shop.ts';

/** The rate is the server's, from its first request to its last answer. The CPU is the crawling process's alone. */
async function measure({ origin, products, tally }, flags) {
  const command = [...weirCommand(SPIDER, { urls: `${origin}/product/1` }, SETTINGS), ...flags];
  const rounds = [];
  while (rounds.length < Number(values.rounds)) {
    const { items, stderr } = await runCrawler(command);
    checkItems('weir', items, products, 1);
    const { pages, seconds } = await tally();
    if (pages !== products) throw new Error(`The server gave ${pages} pages for ${products} products.`);
    rounds.push({ rate: pages / seconds, cpu: Number(/^cpu (\d+)$/m.exec(stderr)[1]) / pages });
  }
  return { rate: median(rounds.map(({ rate }) => rate)), cpu: median(rounds.map(({ cpu }) => cpu)) };
}

const withSite = (products, latencyMs, use) =>
  withServer({ products, latencyMs }, ([origin], tally) => use({ origin, products, tally }));

const measureCluster = (site, url, workers, slots) =>
  withWorkers(url, workers, slots, () => measure(site, ['--cluster', url]));

async function scaling(url) {
  const products = Math.ceil(Number(values.products) / 10);
  console.log(`\n${products} pages that answer in ${SLOW.latencyMs} ms, ${SLOW.slots} at a time on each worker`);
  await withSite(products, SLOW.latencyMs, async (site) => {
    const rows = [['Workers', 'Pages/s', 'Of the limit', 'Times one worker']];
    let single;
    for (const workers of [1, 2, 4]) {
      const { rate } = await measureCluster(site, url, workers, SLOW.slots);
      const limit = (workers * SLOW.slots * 1000) / SLOW.latencyMs;
      single ??= rate;
      rows.push([workers, rate.toFixed(1), `${Math.round((100 * rate) / limit)}%`, (rate / single).toFixed(2)]);
    }
    printTable(rows);
  });
}

async function ceiling(url) {
  console.log(`\n${values.products} pages that answer at once`);
  await withSite(Number(values.products), 0, async (site) => {
    const row = (name, { rate, cpu }) => [name, Math.round(rate), Math.round(cpu), Math.round(1e6 / cpu)];
    printTable([
      ['', 'Pages/s', 'CPU µs a page', 'Pages/s that one core allows'],
      row('One process', await measure(site, [])),
      row('Coordinator of two workers', await measureCluster(site, url, 2, 64)),
    ]);
  });
}

const cases = { scaling, ceiling };
if (values.only !== undefined && !(values.only in cases))
  throw new Error(`--only takes one of ${Object.keys(cases).join(', ')}.`);

console.log(describeMachine());
await withRedis(async (url) => {
  for (const [name, run] of Object.entries(cases)) if ((values.only ?? name) === name) await run(url);
});
