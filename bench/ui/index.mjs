// Times the inspector's answers over HTTP: a table of a million items, and a selector on 10,000 stored pages.
// Usage: npm run bench:ui [-- FOLDER]. With a folder, the stores are kept there for the next time.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { serveInspector } from '../../build/tools/ui/server.js';
import { filled } from '../reparse/caches.mjs';
import { describeMachine, median, printTable } from '../support/measure.mjs';

const PAGES = 10_000;
const ITEMS = 1_000_000;
const ROUNDS = 3;
/** As long as a person looks at a page before typing. */
const PAUSE_MS = 2000;

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const SPIDER = here('spiders/stored.ts');
const REAL_PAGES = here('../../../shared/data/pages');
const root = process.argv[2] ?? mkdtempSync(join(tmpdir(), 'weir-bench-'));
const table = [['', 'first answer, ms', 'whole answer, ms']];

async function time(url, question, parameters, check) {
  const start = performance.now();
  const response = await fetch(`${url}api/${question}?${new URLSearchParams({ run: 1, ...parameters }).toString()}`);
  let [first, last] = [];
  for await (const line of createInterface(Readable.fromWeb(response.body))) {
    first ??= performance.now() - start;
    last = JSON.parse(line);
  }
  assert.equal(last.kind, 'whole', last.message);
  check(last.value);
  return [first, performance.now() - start];
}

async function measure(name, args, cases, rounds = ROUNDS) {
  const { folder } = await filled(root, name, async (cwd) => {
    const flags = Object.entries({ pages: PAGES, ...args }).flatMap((pair) => ['-a', pair.join('=')]);
    await promisify(execFile)(process.execPath, [here('../../dist/cli/main.js'), 'crawl', SPIDER, ...flags], { cwd });
  });
  const project = { workingFolder: folder, root: folder, dataDir: join(folder, '.weir'), overrides: {}, args: {} };
  const inspector = await serveInspector({ port: 0, ...project, spider: { name: 'stored', nameOrFile: SPIDER } });
  try {
    await time(inspector.url, 'page', { position: 0 }, ({ response }) => assert.equal(response.status, 200));
    await sleep(PAUSE_MS);
    for (const [label, ...asked] of cases) {
      const times = [];
      for (let round = 0; round < rounds; round++) times.push(await time(inspector.url, ...asked));
      table.push([label, ...[0, 1].map((column) => Math.round(median(times.map((each) => each[column]))))]);
    }
  } finally {
    await inspector.close();
  }
}

const lists = (offset, total) => (listing) => assert.deepEqual([listing.offset, listing.total], [offset, total]);
const coversAll = ({ pages, withValue }) => assert.deepEqual([pages, withValue], [PAGES, PAGES]);
const coverage = (query) => ['coverage', { callback: 'parse', query }, coversAll];

console.log(describeMachine());
await measure('shop', { items: ITEMS / PAGES }, [
  ['A million items: the first rows', 'items', {}, lists(0, ITEMS)],
  ['  rows in the middle', 'items', { after: `${PAGES / 2 - 1}.99` }, lists(ITEMS / 2, ITEMS)],
  ['  the last rows', 'items', { before: 'end' }, lists(ITEMS - 100, ITEMS)],
  ['  a search that one item fits', 'items', { search: 'sku-987654' }, lists(0, 1)],
  ['  a search that all fit', 'items', { search: 'ladle' }, lists(0, ITEMS)],
  ['  empty in a field', 'items', { empty: 'price' }, lists(0, ITEMS / 1000)],
  ['A selector on one shop page', 'matches', { position: 0, query: 'h1::text' }, ({ count }) => assert.equal(count, 1)],
  ['  CSS on 10,000 shop pages of 40 KB', ...coverage('td.price::text')],
  ['  XPath on the same', ...coverage('//th[. = "Price"]/../td/text()')],
]);
const real = [['  CSS on 10,000 real pages of 260 KB', ...coverage('title::text')]];
if (existsSync(REAL_PAGES)) await measure('real', { items: 1, from: REAL_PAGES }, real, 1);
printTable(table);
if (process.argv[2] === undefined) rmSync(root, { recursive: true });
