import assert from 'node:assert/strict';
import { parse } from '../../dist/index.js';
import { HARD_PAGES, hardQueries } from '../../test/support/hard-queries.mjs';
import { printTable } from '../support/measure.mjs';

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

export function timeHardPages(names = Object.keys(HARD_PAGES).filter((name) => name !== 'rows')) {
  for (const name of names) {
    const sizes = name === 'rows' ? [1500, 15_000] : [20_000, 200_000];
    console.log(`\nThe "${name}" page, in milliseconds at two sizes. Linear growth is 10, and quadratic 100.`);
    const [small, large] = sizes.map((size) => {
      const html = Buffer.from(HARD_PAGES[name](size));
      return hardQueries(size)[name].map((query) => timeQuery(html, query));
    });
    const rows = hardQueries(0)[name].map(([label], index) => [
      label,
      ...[small[index], large[index], large[index] / small[index]].map((figure) => figure.toFixed(1)),
    ]);
    printTable([['query', ...sizes.map((size) => size.toLocaleString('en')), 'growth'], ...rows]);
  }
}
