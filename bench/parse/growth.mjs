// How the time per byte changes with a page's size, on ordinary pages and on ones made to be slow.
import { parse } from '../../dist/index.js';
import { reopeningBomb, SLOW_PAGES } from '../../test/support/slow-pages.mjs';
import { meanMs, printTable, race } from '../support/measure.mjs';
import { parseWithWeir } from './engines.mjs';
import { STYLES } from './generated.mjs';

const SIZES = { '2 KB': 2e3, '1 MB': 1e6, '10 MB': 1e7, '100 MB': 1e8 };

export function benchSizes() {
  const rows = Object.entries(STYLES).map(([style, generate]) => {
    const pages = Object.values(SIZES).map(generate);
    const times = Object.values(race(pages.map((bytes) => () => parseWithWeir(bytes))));
    const perByte = times.map((ms, index) => (ms * 1e6) / pages[index].length);
    return [style, ...perByte.map((ns) => `${ns.toFixed(2)} (${(ns / perByte[1]).toFixed(2)}x)`)];
  });
  printTable([['ns per byte (against 1 MB)', ...Object.keys(SIZES)], ...rows]);
}

function parseQueryAndSerialize(bytes) {
  const page = parse(bytes, { encoding: 'utf-8' });
  return page.css('body *:last-child, div div p').length + page.xpath('//*//p').length + page.get(':root').length;
}

async function heldMegabytes() {
  globalThis.gc();
  // Array buffers are freed on another thread.
  await new Promise((resolve) => setTimeout(resolve, 200));
  globalThis.gc();
  return (process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers) / 1e6;
}

function refusalMs(bytes) {
  const start = performance.now();
  try {
    parseWithWeir(bytes);
  } catch (error) {
    if (error.name === 'PageLimitError') return performance.now() - start;
  }
  throw new Error('The page should have been refused.');
}

export async function benchSlowPages() {
  const before = await heldMegabytes();
  const rows = Object.entries(SLOW_PAGES).map(([name, make]) => {
    const pages = [20_000, 200_000].map((count) => Buffer.from(make(count)));
    const cells = [parseWithWeir, parseQueryAndSerialize].flatMap((work) => {
      work(pages[0]);
      const [small, large] = pages.map((bytes) => meanMs(() => work(bytes), 100));
      return [small.toFixed(1), large.toFixed(1), `${(large / small).toFixed(0)}x`];
    });
    return [name, ...cells];
  });
  printTable([['ms', 'parse 20,000', '200,000', 'growth', 'with queries and HTML', '200,000', 'growth'], ...rows]);
  console.log(
    `5,000 formatting elements reopened in 5,000 paragraphs: refused in ${refusalMs(Buffer.from(reopeningBomb(5000))).toFixed(0)} ms.`,
  );
  console.log(`A page of 513 MB: refused in ${refusalMs(Buffer.alloc(513 * 2 ** 20)).toFixed(2)} ms.`);
  parseWithWeir(STYLES.shop(1e8));
  console.log(`Memory held after all these and a page of 100 MB: ${((await heldMegabytes()) - before).toFixed(1)} MB.`);
}
