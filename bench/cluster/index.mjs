// npm run bench:cluster -- [--only scaling|ceiling] [--products N] [--rounds N]
// It starts its own redis-server. docs/internals/performance.md gives the method.
import { parseArgs } from 'node:util';
import { runCrawler, weirCommand, withServer } from '../crawl/processes.mjs';
import { checkItems } from '../crawl/shop.mjs';
import { describeMachine, median, printTable } from '../support/measure.mjs';
import { withRedis, withStandIns, withWorkers } from './processes.mjs';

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
const STAND_INS = { workers: 8, concurrency: 128 };
/** Nothing is ever sent there. */
const STAND_IN_ORIGIN = 'http://127.0.0.1:9';

/** Gives the medians of the rounds. The CPU is the crawling process's alone, in microseconds a page. */
async function measure({ origin, products, tally }, flags, settings = SETTINGS, spider = 'shop.ts') {
  const command = [
    ...weirCommand(`../../cluster/spiders/${spider}`, { urls: `${origin}/product/1` }, settings),
    ...flags,
  ];
  const rounds = [];
  while (rounds.length < Number(values.rounds)) {
    const { items, stderr } = await runCrawler(command);
    checkItems('weir', items, products, 1);
    const [cpu, mainCpu, time] = JSON.parse(/^took (.*)$/m.exec(stderr)[1]).map((total) => total / products);
    // With a server the rate is the server's, from its first request to its last answer.
    const { pages, seconds } = (await tally?.()) ?? { pages: products, seconds: (time * products) / 1e6 };
    if (pages !== products) throw new Error(`The server gave ${pages} pages for ${products} products.`);
    rounds.push({ rate: pages / seconds, cpu, mainCpu });
  }
  return Object.fromEntries(Object.keys(rounds[0]).map((name) => [name, median(rounds.map((round) => round[name]))]));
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
  const products = Number(values.products);
  const slots = STAND_INS.workers * STAND_INS.concurrency;
  const [single, real] = await withSite(products, 0, async (site) => [
    await measure(site, []),
    await measureCluster(site, url, 2, 64),
  ]);
  const site = { origin: STAND_IN_ORIGIN, products };
  const simulate = (spider, hasPageStore) =>
    withStandIns({ ...STAND_INS, ...site, url, hasPageStore }, () =>
      measure(site, ['--cluster', url], { ...SETTINGS, concurrency: slots, perHost: slots }, spider),
    );
  const row = (name, { rate, cpu, mainCpu }) => [
    name,
    ...[rate, cpu, mainCpu, 1e6 / mainCpu].map(Math.round),
    (1e6 / mainCpu / single.rate).toFixed(1),
  ];
  console.log(`\n${products} pages that answer at once`);
  printTable([
    ['', 'Pages/s', 'CPU µs a page', 'On the main thread', 'Ceiling, pages/s', "Times one process's rate"],
    row('One process', single).slice(0, 4),
    row('Coordinator of two workers', real),
    row(`Coordinator of ${STAND_INS.workers} stand-ins (a simulation)`, await simulate('shop.ts', false)),
    row('The same, with a pageStore in Redis', await simulate('page-store.ts', true)),
  ]);
  console.log(
    'The stand-ins answer at once with pages and outputs that were made beforehand. They and Redis share the cores\n' +
      "with the coordinator, so the ceiling is computed: it is the rate at which the coordinator's main thread is always busy.",
  );
}

const cases = { scaling, ceiling };
if (values.only !== undefined && !(values.only in cases))
  throw new Error(`--only takes one of ${Object.keys(cases).join(', ')}.`);

console.log(describeMachine());
await withRedis(async (url) => {
  for (const [name, run] of Object.entries(cases)) if ((values.only ?? name) === name) await run(url);
});
