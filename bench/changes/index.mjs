// Finds the changes among a million items, through the command, with a heap that may not pass 300 MB.
// Each item has a new time in an ignored field on each day, so no two lines are equal, and on day 2 each is on another page.
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { here, inScratchFolder, timeCommand } from '../crawl/processes.mjs';
import { describeMachine, printTable } from '../support/measure.mjs';

const ITEMS = Number(process.argv[2] ?? 1_000_000);
const PER_PAGE = 1000;
const PAGES = ITEMS / PER_PAGE;
const HEAP_MB = 300;
const NODE = [process.execPath, `--max-old-space-size=${HEAP_MB}`, '--import', here('../reparse/peak-heap.mjs')];

/** From day 2, of each 200 products two have a new price, and one is replaced. */
function productOn(day, n) {
  const sku = day > 1 && n % 200 === 0 ? `NEW-${n}` : `SKU-${n}`;
  const price = (n % 5000) + (day > 1 && n % 100 === 1 ? 0.25 : 0.5);
  const url = `https://shop.example.com/products/${n}`;
  return { sku, name: `Café crème, large ${n % 977}`, price, inStock: n % 3 === 0, tags: ['a', `b${n % 7}`], url };
}

const DAYS = [
  ['1: no baseline', { added: ITEMS }],
  ['2: 2% differ, all on other pages', { changed: ITEMS / 100, added: ITEMS / 200, gone: ITEMS / 200 }],
  ['3: 5% of pages down', {}],
  ['4: all back', {}],
];

let day = 0;
const server = createServer((request, response) => {
  const page = Number(request.url.slice(1));
  if (day === 3 && page % 20 === 0) return response.writeHead(500).end();
  const numberAt = (index) => (day === 1 ? page * PER_PAGE + index : index * PAGES + page);
  const products = Array.from({ length: PER_PAGE }, (_, index) => productOn(day, numberAt(index)));
  return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(products));
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const args = ['-a', `origin=http://127.0.0.1:${server.address().port}`, '-a', `pages=${PAGES}`];

const rows = [];
await inScratchFolder(async (folder) => {
  cpSync(here('../changes/spiders'), join(folder, 'spiders'), { recursive: true });
  for (const [label, expected] of DAYS) {
    day++;
    const command = [...NODE, here('../../dist/cli/main.js'), 'crawl', 'shop', ...args, '--changes', 'items.jsonl'];
    const { seconds, stderr, items: changes } = await timeCommand(command, folder);
    const counts = { added: 0, changed: 0, gone: 0 };
    for (const { change } of changes) counts[change]++;
    if (Object.entries(counts).some(([kind, count]) => count !== (expected[kind] ?? 0)))
      throw new Error(`Day ${day} gave ${JSON.stringify(counts)}.`);
    rows.push([label, changes.length.toLocaleString('en'), seconds.toFixed(1), /peak heap (\d+)/.exec(stderr)[1]]);
  }
}).finally(() => server.close().closeAllConnections());
console.log(`${describeMachine()}. ${ITEMS.toLocaleString('en')} items.`);
printTable([['day', 'changes', 'seconds, with the crawl', 'peak heap MB'], ...rows]);
