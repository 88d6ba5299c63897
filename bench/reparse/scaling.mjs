// How a reparse grows with its workers and with its cache.
import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import { timeCommand } from '../crawl/processes.mjs';
import { checkItems } from '../crawl/shop.mjs';
import { median, printTable } from '../support/measure.mjs';
import { filled, here, timeReparse, weir } from './caches.mjs';

/** Each heavy page is this many shop pages in one. */
const HEAVY_COPIES = 25;
const HEAP_LIMIT_MB = 64;

function generated(root, pages, copies) {
  return filled(root, `generated-${pages}-${copies}`, async (folder) => {
    await timeCommand(weir('crawl', 'generated.ts', ['-a', `pages=${pages}`, '-a', `copies=${copies}`]), folder);
  });
}

async function compareWorkers(root, pages, rounds) {
  console.log(`\n${pages} pages of 1 MB, whole commands`);
  const { folder } = await generated(root, pages, HEAVY_COPIES);
  const runs = { 1: [], 2: [] };
  for (let round = 0; round < rounds; round++)
    for (const workers of Object.keys(runs))
      runs[workers].push(await timeReparse(folder, 'generated.ts', ['--workers', workers]));
  checkItems('one worker', runs[1][0].items, pages);
  assert.deepEqual(runs[2][0].items, runs[1][0].items);
  const rateOf = (workers) => pages / median(runs[workers].map(({ seconds }) => seconds));
  printTable([
    ['workers', 'pages/s', 'x one'],
    ...Object.keys(runs).map((workers) => [
      workers,
      Math.round(rateOf(workers)),
      (rateOf(workers) / rateOf(1)).toFixed(2),
    ]),
  ]);
}

/** In the short run, starting and compiling, which each thread does anew, are much of the work. */
export async function benchWorkers({ root, pages, rounds }) {
  for (const count of [Math.ceil(pages / 5), pages]) await compareWorkers(root, count, rounds);
}

export async function benchSize({ root, pages: fewer }) {
  console.log(`\nShop pages of 40 KB, whole commands, with each thread's heap limited to ${HEAP_LIMIT_MB} MB`);
  const nodeFlags = [`--max-old-space-size=${HEAP_LIMIT_MB}`, `--import=${pathToFileURL(here('peak-heap.mjs')).href}`];
  const caches = [];
  for (const pages of [fewer, fewer * 10]) caches.push({ pages, ...(await generated(root, pages, 1)) });
  const rows = [];
  for (const { pages, folder } of caches) {
    const { items, seconds, stderr } = await timeReparse(folder, 'generated.ts', [], nodeFlags);
    checkItems(`${pages} pages`, items, pages);
    rows.push([pages, Math.round(pages / seconds), /peak heap (\d+)/.exec(stderr)[1]]);
  }
  printTable([['pages', 'pages/s', "main thread's peak heap, MB"], ...rows]);
}
