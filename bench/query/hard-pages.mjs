import assert from 'node:assert/strict';
import { parse } from '../../dist/index.js';
import { HARD_PAGES, hardQueries } from '../../test/support/hard-queries.mjs';
import { printTable } from '../support/measure.mjs';

const SIZES = [20_000, 200_000];

/** The least of three runs, each on a fresh tree, so that building any index is counted. */
function timeQuery(html, [label, count, expected]) {
  const times = Array.from({ length: 3 }, () => {
    const page = parse(html);
    page.get('html::attr(id)');
    const start = performance.now();
    assert.equal(count(page), expected, label);
    return performance.now() - start;
  });
  return Math.min(...times);
}

export function timeHardPages() {
  for (const [name, makePage] of Object.entries(HARD_PAGES)) {
    console.log(`\nThe "${name}" page, in milliseconds at two sizes. Linear growth is 10, and quadratic 100.`);
    const [small, large] = SIZES.map((size) => {
      const html = Buffer.from(makePage(size));
      return hardQueries(size)[name].map((query) => timeQuery(html, query));
    });
    const rows = hardQueries(0)[name].map(([label], index) => [
      label,
      ...[small[index], large[index], large[index] / small[index]].map((figure) => figure.toFixed(1)),
    ]);
    printTable([['query', ...SIZES.map((size) => size.toLocaleString('en')), 'growth'], ...rows]);
  }
}
