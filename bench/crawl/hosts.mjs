// Many hosts that are slow to answer: how near does the scheduler keep to its concurrency?
import { Agent, get } from 'node:http';
import { median, printTable } from '../support/measure.mjs';
import { runCrawler, weirCommand, withServer } from './processes.mjs';
import { checkItems } from './shop.mjs';

const SITE = { hosts: 100, products: 100, latencyMs: 50 };
const CONCURRENCY = 50;
const CEILING = (CONCURRENCY * 1000) / SITE.latencyMs;

/** Timers run late on a busy machine. This shows what a client that does nothing else can reach. */
async function fetchBare(urls, total) {
  const agent = new Agent({ keepAlive: true });
  let started = 0;
  const fetchOne = (url) => new Promise((done) => get(url, { agent }, (response) => response.resume().on('end', done)));
  const loop = async () => {
    while (started < total) await fetchOne(urls[started++ % urls.length]);
  };
  await Promise.all(Array.from({ length: CONCURRENCY }, loop));
  agent.destroy();
}

function rowOf(name, tallies) {
  const rates = tallies.map(({ pages, seconds }) => pages / seconds);
  const share = (rate) => ((100 * rate) / CEILING).toFixed(1);
  return [
    name,
    Math.round(median(rates)),
    share(median(rates)),
    `${share(Math.min(...rates))} to ${share(Math.max(...rates))}`,
    Math.max(...tallies.map(({ mostInFlight }) => mostInFlight)),
  ];
}

async function benchSite(isBrief, rounds) {
  console.log(
    `\n${SITE.hosts} hosts of ${SITE.products} ${isBrief ? 'brief pages' : 'pages of 40 KB with 36 links'} that answer in ${SITE.latencyMs} ms, ${CONCURRENCY} in flight`,
  );
  const tallies = { weir: [], bare: [] };
  await withServer({ ...SITE, isBrief }, async (origins, tally) => {
    const urls = origins.map((origin) => `${origin}/product/1`);
    for (let round = 0; round < rounds; round++) {
      const { items } = await runCrawler(weirCommand('shop.ts', { urls }, { concurrency: CONCURRENCY, perHost: 2 }));
      checkItems('weir', items, SITE.products, SITE.hosts);
      tallies.weir.push(await tally());
      await fetchBare(urls, SITE.products * SITE.hosts);
      tallies.bare.push(await tally());
    }
  });
  printTable([
    ['', 'pages/s', '% of the ceiling', 'over the rounds', 'most in flight'],
    ...Object.entries(tallies).map(([name, all]) => rowOf(name, all)),
  ]);
}

/** Brief pages show the scheduler alone. On the full ones a slow core may be the limit. */
export async function benchHosts(rounds) {
  await benchSite(true, rounds);
  await benchSite(false, rounds);
}
