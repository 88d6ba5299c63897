// Times a repair of a large crawl against a reparse of the same crawl, each through the built command.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { productOf } from '../../build/tools/practice/catalog.js';
import { homePage, listingPage, productPage } from '../../build/tools/practice/pages.js';
import { median, printTable } from '../support/measure.mjs';
import { serve, writeFiles } from './commands.mjs';

const WEIR = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
/** Has the command report its own processor time. */
const PROBE = `data:text/javascript,import { isMainThread } from "node:worker_threads"; if (isMainThread) process.on("exit", () => { const { user, system } = process.cpuUsage(); process.stderr.write("\\ncpu " + (user + system)); })`;

const writeSpider = (origin) => `import { type Page, Spider } from 'weir-crawler';
export default class Shop extends Spider {
  name = 'shop';
  key = 'sku';
  parallel = true;
  settings = { delayMs: 0, proxy: 'off' };
  startUrls = ['${origin}/'];
  *parse(page: Page) {
    yield* page.followAll(page.css('a.category'), this.listing);
  }
  *listing(page: Page) {
    yield* page.followAll(page.css('a.product'), this.product);
    yield* page.followAll(page.css('a.next'), this.listing);
  }
  *product(page: Page) {
    yield {
      sku: page.get('.sku::text'),
      name: page.css('h1').text(),
      price: page.get('td.price::text'),
      inStock: page.css('.stock').text() === 'In stock',
    };
  }
}
`;

async function time(folder, ...args) {
  const start = performance.now();
  const child = spawn(process.execPath, ['--import', PROBE, WEIR, ...args], {
    cwd: folder,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { stdout, seconds: (performance.now() - start) / 1000, cpu: Number(/cpu (\d+)$/.exec(stderr)[1]) / 1e6 };
}

async function crawlTwice(folder, size) {
  let isRedesigned = false;
  const server = await serve((path) => {
    const url = new URL(path, 'http://127.0.0.1');
    const category = ['kitchen', 'garden', 'workshop', 'outdoors'].indexOf(url.pathname.split('/')[2]);
    if (category !== -1) return listingPage(category, Number(url.searchParams.get('page') ?? 1), size);
    if (!path.startsWith('/product/')) return path === '/' ? homePage(size) : undefined;
    const html = productPage({ ...productOf(Number(path.split('/')[2])), declaredIn: 'header' }, size);
    return isRedesigned ? html.replaceAll(/class="?(sku|price|stock)\b"?/g, 'class="new-$1"') : html;
  });
  writeFiles(folder, { 'spiders/shop.ts': writeSpider(server.origin) });
  await time(folder, 'crawl', 'shop');
  isRedesigned = true;
  await time(folder, 'crawl', 'shop');
  server.close();
}

export async function benchSpeed({ root, pages, rounds }) {
  const folder = join(root, `speed-${pages}`);
  if (!existsSync(folder)) await crawlTwice(folder, pages);
  const times = { reparse: [], repair: [] };
  for (let round = 0; round < rounds; round++) {
    times.reparse.push(await time(folder, 'reparse', 'shop'));
    times.repair.push(await time(folder, 'repair', 'shop', '--json'));
    const { queries, fields } = JSON.parse(times.repair.at(-1).stdout);
    const isProven = queries.filter(({ status }) => status === 'proven').length === 3;
    if (!isProven || fields.some(({ callback, agree }) => callback === 'product' && agree !== pages))
      throw new Error('The repair is not complete.');
  }
  const [reparse, repair] = Object.values(times).map((all) =>
    ['seconds', 'cpu'].map((kind) => median(all.map((each) => each[kind]))),
  );
  const row = (name, figures) => [name, ...figures.map((figure) => figure.toFixed(2))];
  printTable([
    [`${pages} products`, 'seconds', 'CPU seconds'],
    row('reparse', reparse),
    row('repair', repair),
    row(
      'ratio',
      repair.map((figure, at) => figure / reparse[at]),
    ),
  ]);
}
