// npm run bench:scrapy -- [--only shop|real|start] [--listings N] [--rounds N] [--keep FOLDER] [--alone]
// Crawls and reparses beside Scrapy, which is taken from $SCRAPY or the PATH. With --keep, the caches are filled once
// and used again by later runs. docs/internals/performance.md gives the method.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { hasScrapy, inScratchFolder, runCrawler, SCRAPY, timeCommand, withServer } from '../crawl/processes.mjs';
import { hasLabelledPages, readLabels } from '../extract/article/pages.mjs';
import { diskUseOf, filled } from '../reparse/caches.mjs';
import { describeMachine, median, printTable } from '../support/measure.mjs';
import { PRODUCTS_PER_LISTING } from './sites.mjs';

const { values } = parseArgs({
  options: {
    only: { type: 'string' },
    listings: { type: 'string', default: '200' },
    rounds: { type: 'string', default: '3' },
    keep: { type: 'string' },
    alone: { type: 'boolean', default: false },
  },
});
const [listings, rounds] = [Number(values.listings), Number(values.rounds)];
const withScrapy = !values.alone && hasScrapy();

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const toFlags = (args) => ['-O', 'items.jsonl', ...Object.entries(args).flatMap((pair) => ['-a', pair.join('=')])];
const weir = (verb, args) => [
  process.execPath,
  here('../../dist/cli/main.js'),
  verb,
  here('spider.ts'),
  ...toFlags(args),
];
const scrapy = (args, ...settings) => [SCRAPY, 'runspider', here('spider.py'), ...toFlags(args), ...settings];
const CACHED = ['-s', 'HTTPCACHE_ENABLED=1'];

const toHeadings = (items) => new Map(items.map(({ url, heading }) => [url, heading?.replaceAll('\r\n', '\n')]));

/** Times weir's ways in turn, and Scrapy once in the middle. Gives a row for each of weir's. */
async function race(task, pages, ways, peer) {
  const seconds = Object.fromEntries(Object.keys(ways).map((name) => [name, []]));
  let [first, peerSeconds, agreed] = [];
  for (let round = 0; round < rounds; round++) {
    for (const [name, run] of Object.entries(ways)) {
      const result = await run();
      assert.equal(result.items.length, pages);
      assert.deepEqual(toHeadings(result.items), (first ??= toHeadings(result.items)));
      seconds[name].push(result.seconds);
    }
    if (!withScrapy || round !== (rounds - 1) >> 1) continue;
    const result = await peer();
    const headings = toHeadings(result.items);
    assert.deepEqual(new Set(headings.keys()), new Set(first.keys()));
    [peerSeconds, agreed] = [result.seconds, [...headings].filter(([url, text]) => first.get(url) === text).length];
  }
  return Object.entries(seconds).map(([name, all]) => [
    task + name,
    Math.round(pages / median(all)),
    ...(withScrapy
      ? [Math.round(pages / peerSeconds), (peerSeconds / median(all)).toFixed(1), `${agreed} of ${pages}`]
      : []),
  ]);
}

/** `ways` are the spider's arguments, by the name of the row. The first is also crawled against the clock. */
async function benchSite(root, site, pages, ways) {
  const server = { site, listings };
  const [firstWay] = Object.values(ways);
  const { folder, origin, disk } = await filled(root, `${site}-${pages}${withScrapy ? '' : '-alone'}`, (cwd) =>
    withServer(server, async ([served]) => {
      await timeCommand(weir('crawl', { ...firstWay, origin: served }), cwd);
      const bytes = { weir: diskUseOf(join(cwd, '.weir')).bytes };
      for (const [at, way] of Object.values(ways).entries())
        await timeCommand(weir('crawl', { ...way, origin: served, way: at }), cwd);
      if (withScrapy) await timeCommand(scrapy({ ...firstWay, origin: served }, ...CACHED), cwd);
      if (withScrapy) bytes.Scrapy = diskUseOf(join(cwd, 'httpcache')).bytes;
      return { origin: served, disk: bytes };
    }),
  );
  const rows = await withServer(server, ([served]) => {
    const args = { ...firstWay, origin: served };
    return race('Crawl', pages, { '': () => runCrawler(weir('crawl', args)) }, () => runCrawler(scrapy(args)));
  });
  for (const [at, [name, way]] of Object.entries(ways).entries()) {
    const args = { ...way, origin };
    const reparse = (isParallel) =>
      inScratchFolder((cwd) => {
        cpSync(join(folder, '.weir'), join(cwd, '.weir'), { recursive: true });
        // So that the reparse's own syncs don't wait for the copy.
        spawnSync('sync');
        const command = [...weir('reparse', { ...args, way: at }), '--run', String(at + 2)];
        return timeCommand(command, cwd, { IS_PARALLEL: String(isParallel) });
      });
    const replay = () => timeCommand(scrapy(args, ...CACHED, '-s', 'HTTPCACHE_IGNORE_MISSING=1'), folder);
    const own = { '': () => reparse(false), ', parallel': () => reparse(true) };
    rows.push(...(await race(`Reparse, ${name}`, pages, own, replay)));
  }
  printTable([['Pages/s', 'weir', ...(withScrapy ? ['Scrapy', 'x Scrapy', 'equal headings'] : [])], ...rows]);
  for (const [name, bytes] of Object.entries(disk))
    console.log(`${name} stores ${Math.round(bytes / pages)} bytes a page`);
}

async function benchStart() {
  console.log('\nA reparse of 10 pages, and an empty Node');
  await inScratchFolder(async (cwd) => {
    const args = { starts: 'product:10', links: 'ignore' };
    await withServer({ site: 'shop', listings: 1 }, ([origin]) => timeCommand(weir('crawl', { ...args, origin }), cwd));
    // Extra certificates add the same time to both.
    for (const certificates of new Set(['', process.env.NODE_EXTRA_CA_CERTS ?? ''])) {
      const [own, empty] = [[], []];
      const env = { NODE_EXTRA_CA_CERTS: certificates };
      for (let round = 0; round < rounds * 5; round++) {
        own.push((await timeCommand(weir('reparse', args), cwd, env)).seconds * 1000);
        empty.push((await timeCommand([process.execPath, '-e', '0'], cwd, env)).seconds * 1000);
      }
      const [ms, emptyMs] = [median(own), median(empty)];
      const note = certificates === '' ? '' : ', with NODE_EXTRA_CA_CERTS';
      console.log(`${ms.toFixed(0)} ms and ${emptyMs.toFixed(0)} ms: ${(ms / emptyMs).toFixed(1)} times${note}`);
    }
  });
}

const cases = {
  async shop(root) {
    const products = listings * PRODUCTS_PER_LISTING;
    const starts = `list:${listings},product:${products}`;
    console.log(`\nA shop of ${listings} listings in a chain and ${products} products, 40 KB each, whole commands`);
    await benchSite(root, 'shop', listings + products, {
      'from one start URL': { starts: 'list:1', links: 'follow' },
      'all as start URLs': { starts, links: 'follow' },
      'all as start URLs, links unread': { starts, links: 'ignore' },
    });
  },
  async real(root) {
    if (!hasLabelledPages) return;
    const { length } = readLabels();
    console.log(`\n${length} real pages, whose links are resolved and not followed, whole commands`);
    await benchSite(root, 'real', length, { 'all as start URLs': { starts: `real:${length}`, links: 'read' } });
  },
  start: benchStart,
};
if (values.only !== undefined && !(values.only in cases))
  throw new Error(`--only takes one of ${Object.keys(cases).join(', ')}.`);

console.log(describeMachine());
await inScratchFolder(async (scratch) => {
  for (const [name, run] of Object.entries(cases))
    if ((values.only ?? name) === name) await run(resolve(values.keep ?? scratch));
});
