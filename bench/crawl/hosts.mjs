// Many hosts that are slow to answer: how near does the scheduler keep to its concurrency?
import { runCrawler, weirCommand, withServer } from './processes.mjs';
import { checkItems } from './shop.mjs';

const SITE = { hosts: 100, products: 100, latencyMs: 50 };
const CONCURRENCY = 50;

export async function benchHosts() {
  console.log(
    `\n${SITE.hosts} hosts of ${SITE.products} pages that answer in ${SITE.latencyMs} ms, ${CONCURRENCY} in flight`,
  );
  await withServer(SITE, async (origins, tally) => {
    const urls = origins.map((origin) => `${origin}/product/1`);
    const { items } = await runCrawler(weirCommand('shop.ts', { urls }, { concurrency: CONCURRENCY, perHost: 2 }));
    const { pages, seconds, mostInFlight } = await tally();
    checkItems('weir', items, SITE.products, SITE.hosts);
    const ceiling = (CONCURRENCY * 1000) / SITE.latencyMs;
    const share = ((100 * pages) / seconds / ceiling).toFixed(1);
    console.log(
      `${Math.round(pages / seconds)} pages/s: ${share}% of the ceiling of ${ceiling}, with at most ${mostInFlight} in flight`,
    );
  });
}
