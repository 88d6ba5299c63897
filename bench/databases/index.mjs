// How fast a whole crawl of a million items reaches each database. JSON Lines shows what the crawl itself costs.
// Each figure has its own process, and the table's rows are checked after each. An argument sets the number of pages.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import Database from 'libsql';
import { crawl, Spider } from '../../dist/index.js';
import { startPostgres } from '../../test/support/postgres.mjs';
import { describeMachine, printTable } from '../support/measure.mjs';

const ITEMS_PER_PAGE = 1000;

/** Keys come in no order, as a site's do, and each day has other prices. */
function itemAt(n, day) {
  return {
    sku: `SKU-${Math.imul(n, 0x9e3779b1) >>> 0}`,
    name: `Café crème, large ${n % 977}`,
    price: (n % 1000) + day + 0.5,
    inStock: n % 3 === 0,
    tags: ['a', `b${n % 7}`],
    url: `https://shop.example.com/products/${n}`,
    description: 'A fine product that does what a product does & more.',
  };
}

async function measure({ origin, pages, day, dataDir, outputs }) {
  class Shop extends Spider {
    name = 'shop';
    key = 'sku';
    startUrls = Array.from({ length: pages }, (_, page) => `${origin}/${page}`);

    *parse(page) {
      const first = Number(page.url.split('/').at(-1)) * ITEMS_PER_PAGE;
      for (let n = first; n < first + ITEMS_PER_PAGE; n++) yield itemAt(n, day);
    }
  }
  const start = performance.now();
  await crawl(Shop, { ...outputs, settings: { dataDir, delayMs: 0, robots: false } }).finished();
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  return {
    seconds: (performance.now() - start) / 1000,
    cpu: (userCPUTime + systemCPUTime) / 1e6,
    peakMb: maxRSS / 1024,
  };
}

async function compare(script, pages) {
  const count = pages * ITEMS_PER_PAGE;
  const folder = mkdtempSync(join(tmpdir(), 'weir-bench-'));
  const site = createServer((_, response) => response.end('<p>'));
  await once(site.listen(0, '127.0.0.1'), 'listening');
  const server = await startPostgres();
  const rows = [];

  async function run(label, outputs, day) {
    const dataDir = join(folder, '.weir');
    const job = { origin: `http://127.0.0.1:${site.address().port}`, pages, day, dataDir, outputs };
    const { stdout } = await promisify(execFile)(process.execPath, [script, '--one', JSON.stringify(job)]);
    rmSync(dataDir, { recursive: true });
    const { seconds, cpu, peakMb } = JSON.parse(stdout);
    rows.push([
      label,
      Math.round(count / seconds).toLocaleString('en'),
      seconds.toFixed(1),
      cpu.toFixed(1),
      peakMb.toFixed(0),
    ]);
  }

  try {
    const [file, postgres] = [join(folder, 'shop.sqlite'), await server.create()];
    await run('JSON Lines', { overwrite: join(folder, 'items.jsonl') }, 0);
    for (const { name, url, query } of [
      { name: 'SQLite', url: file, query: (sql) => new Database(file).prepare(sql).all() },
      { ...postgres, name: 'PostgreSQL' },
    ]) {
      const days = [
        ['-o, new table', 'output'],
        ['-o, every row changed', 'output'],
        ['-O', 'overwrite'],
      ];
      for (const [day, [what, option]] of days.entries()) {
        await run(`${name} ${what}`, { [option]: url }, day);
        const [{ total, prices }] = await query('SELECT count(*) AS total, sum(price) AS prices FROM shop');
        if (total !== count || prices !== count * (500 + day))
          throw new Error(`${name} has the wrong rows after ${what}.`);
      }
    }
  } finally {
    site.close();
    await server.remove();
    rmSync(folder, { recursive: true });
  }
  console.log(`${describeMachine()}\n${count.toLocaleString('en')} items`);
  printTable([['output', 'items/s', 'seconds', "weir's CPU seconds", 'peak MB'], ...rows]);
}

const [script, first = '1000', job] = process.argv.slice(1);
if (first === '--one') console.log(JSON.stringify(await measure(JSON.parse(job))));
else await compare(script, Number(first));
