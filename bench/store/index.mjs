// npm run bench:store -- [--only crawl|pages|hosts] [--products N]
// What a page takes on the disk, and what it costs to store and to read. The peer is format 1: Snappy in LMDB.
import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Encoder } from '@toondepauw/node-zstd';
import { open } from 'lmdb';
import { compressSync, uncompressSync } from 'snappy';
import { decodePointer } from '../../build/crawler/storage/page-log.js';
import { openPages } from '../../build/crawler/storage/pages.js';
import { diskBytesOf } from '../../build/tools/cache/stats.js';
import { productOf } from '../../build/tools/practice/catalog.js';
import { productPage } from '../../build/tools/practice/pages.js';
import { inScratchFolder, timeCommand, weirCommand, withServer } from '../crawl/processes.mjs';
import { checkItems } from '../crawl/shop.mjs';
import { hasLabelledPages, readBody, readLabels } from '../extract/article/pages.mjs';
import { describeMachine, printTable } from '../support/measure.mjs';

const { values } = parseArgs({ options: { only: { type: 'string' }, products: { type: 'string', default: '10000' } } });
const products = Number(values.products);
const AT_ONCE = 16;
const STOCK_SENTENCES = 50;

/** In microseconds. Where the system doesn't tell one thread's time, it is the time that has passed. */
function mainThreadCpu() {
  const file = '/proc/thread-self/schedstat';
  return existsSync(file) ? parseInt(readFileSync(file, 'latin1'), 10) / 1000 : performance.now() * 1000;
}

async function readTables(path, read) {
  const root = open({ path, readOnly: true });
  const rows = read(root);
  await root.close();
  return rows;
}

function measureLedger(root) {
  return [...root.getKeys()].map((name) => {
    const { pageSize, treeBranchPageCount, treeLeafPageCount, overflowPages } = root.openDB({ name }).getStats();
    return [`  the table ${name}`, pageSize * (treeBranchPageCount + treeLeafPageCount + overflowPages)];
  });
}

function measureLog(root) {
  const bytes = { body: 0, dict: 0, page: 0, log: 0 };
  for (const { key, value } of root.openDB({ name: 'cache', encoding: 'binary' }).getRange())
    bytes[key.split(':')[0]] += decodePointer(value).length;
  return [
    ['  bodies', bytes.body],
    ['  dictionaries', bytes.dict],
    ['  responses and headers', bytes.page],
  ];
}

async function measureCrawl(title, site) {
  console.log(`\nThe whole store after a crawl of ${products} pages of ${title}`);
  await withServer({ products, ...site }, ([origin]) =>
    inScratchFolder(async (cwd) => {
      const command = weirCommand('shop.ts', { urls: `${origin}/product/1` }, { concurrency: 16, perHost: 16 });
      checkItems('weir', (await timeCommand(command, cwd)).items, products);
      const at = (name) => join(cwd, '.weir', name);
      const rows = [
        ['pages/', diskBytesOf(at('pages'))],
        ...(await readTables(at('pages.mdb'), measureLog)),
        ['pages.mdb', statSync(at('pages.mdb')).size],
        ['ledger.mdb', statSync(at('ledger.mdb')).size],
        ...(await readTables(at('ledger.mdb'), measureLedger)),
        ['All', diskBytesOf(at('.'))],
      ];
      printTable([['', 'bytes a page'], ...rows.map(([name, bytes]) => [name, Math.round(bytes / products)])]);
    }),
  );
}

async function benchCrawl() {
  await measureCrawl('the practice shop', {});
  // The practice shop's random words pack worse than the text of a site that is mostly template.
  await measureCrawl(`a shop whose reviews repeat ${STOCK_SENTENCES} sentences`, { sentences: STOCK_SENTENCES });
}

const responseOf = (url, body) => ({
  url,
  status: 200,
  headers: [['content-type', 'text/html']],
  declaredCharset: null,
  fetchedAt: 0,
  body,
});

const CACHES = {
  weir(folder) {
    const pages = openPages(folder, 'write');
    return {
      ...pages,
      put: (key, response) => pages.cache.put(1, key, response),
      get: (key) => pages.cache.getSync(1, key).body,
    };
  },
  'Snappy in LMDB'(folder) {
    const root = open({ path: join(folder, 'pages.mdb'), encoding: 'binary' });
    return {
      put(key, { body, ...head }) {
        const bodyHash = hash('sha256', body, 'base64url');
        void root.put(`body:${bodyHash}`, compressSync(body));
        void root.put(`page:1:${key}`, Buffer.from(JSON.stringify({ bodyHash, bodyLength: body.length, ...head })));
      },
      get: (key) => uncompressSync(root.get(`body:${JSON.parse(root.get(`page:1:${key}`)).bodyHash}`)),
      synced: () => root.committed,
      close: () => root.close(),
    };
  },
};

async function measureCache(openCache, pages, folder) {
  const keys = pages.map((_, index) => hash('sha256', `${index}`, 'base64url').slice(0, 22));
  const writer = openCache(folder);
  let start = mainThreadCpu();
  for (let from = 0; from < pages.length; from += AT_ONCE) {
    await Promise.all(pages.slice(from, from + AT_ONCE).map((page, index) => writer.put(keys[from + index], page)));
    if (from % (4 * AT_ONCE) === 0) await writer.synced();
  }
  await writer.close();
  const storing = mainThreadCpu() - start;
  const reader = openCache(folder);
  start = mainThreadCpu();
  for (const [index, key] of keys.entries()) {
    assert.ok(pages[index].body.equals(reader.get(key)), 'A page came back changed');
    if (index % 32 === 0) await setImmediate();
  }
  const reading = mainThreadCpu() - start;
  await reader.close();
  return [diskBytesOf(folder), storing, reading].map((figure) => Math.round(figure / pages.length));
}

async function compareCaches(title, pages) {
  const mean = Math.round(pages.reduce((sum, { body }) => sum + body.length, 0) / pages.length);
  console.log(`\n${title}: ${pages.length} pages of ${mean} bytes`);
  const rows = [];
  for (const [name, openCache] of Object.entries(CACHES))
    rows.push([name, ...(await inScratchFolder((folder) => measureCache(openCache, pages, folder)))]);
  printTable([['', 'bytes a page', 'µs of the main thread to store', 'µs to read and compare'], ...rows]);
}

const shopPage = (host, id) => responseOf(`http://${host}/${id}`, Buffer.from(productPage(productOf(id), products)));

async function benchPages() {
  await compareCaches(
    'The practice shop',
    Array.from({ length: products }, (_, index) => shopPage('shop.test', index + 1)),
  );
  const bodies = Array.from({ length: 35 }, (_, index) => shopPage('shop.test', index + 1).body);
  const best = new Encoder(19, Buffer.concat(bodies.splice(0, 25)));
  const least = bodies.reduce((sum, body) => sum + best.encodeSync(body).length, 0) / bodies.length;
  console.log(
    `Its text is random words. At level 19, against 25 pages, a body alone takes ${Math.round(least)} bytes.`,
  );
  if (!hasLabelledPages) return console.log('Skipped the real pages: ../shared is missing.');
  const pages = readLabels().map((label) => responseOf(label.url ?? `http://${label.id}.test/`, readBody(label)));
  const hosts = new Set(pages.map(({ url }) => new URL(url).host));
  await compareCaches(`Real pages of ${hosts.size} hosts`, pages);
}

/** Dictionaries must not cost a broad crawl its memory. */
async function benchHosts() {
  console.log(`\n${products} pages of the practice shop, spread over many hosts`);
  const rows = [];
  for (const each of [1, 3, 20]) {
    await inScratchFolder(async (folder) => {
      const writer = CACHES.weir(folder);
      let peak = 0;
      for (let id = 1; id <= products; id++) {
        await writer.put(`${id}`, shopPage(`${Math.ceil(id / each)}.test`, id));
        if (id % 100 === 0) await writer.synced().then(() => (peak = Math.max(peak, process.memoryUsage.rss())));
      }
      await writer.close();
      rows.push([each, Math.round(diskBytesOf(folder) / products), Math.round(peak / 2 ** 20)]);
    });
  }
  printTable([['Pages a host', 'bytes a page', 'peak memory, MB'], ...rows]);
}

// Memory first, before the other cases hold their pages.
const cases = { hosts: benchHosts, crawl: benchCrawl, pages: benchPages };
if (values.only !== undefined && !(values.only in cases))
  throw new Error(`--only takes one of ${Object.keys(cases).join(', ')}.`);
console.log(describeMachine());
for (const [name, run] of Object.entries(cases)) if ((values.only ?? name) === name) await run();
