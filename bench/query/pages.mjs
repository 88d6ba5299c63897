// The pages, and the other build, that the benchmarks of links and serializing share.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { productOf } from '../../build/tools/practice/catalog.js';
import { productPage } from '../../build/tools/practice/pages.js';
import * as weir from '../../dist/index.js';
import { hasLabelledPages, readBody, readLabels } from '../extract/article/pages.mjs';
import { median } from '../support/measure.mjs';

/** `BASELINE` names the folder of another checkout that is built, such as the last release's. */
export const BUILDS = { weir };
if (process.env.BASELINE) BUILDS.baseline = await import(pathToFileURL(resolve(process.env.BASELINE, 'dist/index.js')));

export function pageSets() {
  const shop = Array.from({ length: 1000 }, (_, index) => ({
    url: `http://127.0.0.1:8000/product/${index + 1}`,
    body: Buffer.from(productPage({ ...productOf(index + 1), declaredIn: 'header' }, 10_000)),
  }));
  if (!hasLabelledPages) return { shop };
  return {
    real: readLabels().map((label) => ({ url: label.url || 'https://example.com/', body: readBody(label) })),
    shop,
  };
}

/**
 * The microseconds a page that each step takes, for each build. A step gets a fresh page and what the step before it gave.
 * The builds take turns, and the median round counts.
 */
export function timeSteps(pages, steps, rounds = 3) {
  const names = Object.keys(steps);
  const totals = Object.keys(BUILDS).map(() => names.map(() => []));
  // Round 0 only warms up.
  for (let round = 0; round <= rounds; round++) {
    Object.values(BUILDS).forEach(({ parse }, build) => {
      for (const { url, body } of pages) {
        const page = parse(body, { url, contentType: 'text/html; charset=utf-8' });
        let result;
        names.forEach((name, step) => {
          const start = performance.now();
          result = steps[name](page, result);
          totals[build][step][round] = (totals[build][step][round] ?? 0) + performance.now() - start;
        });
      }
    });
  }
  return names.map((name, step) => [name, totals.map((each) => (median(each[step].slice(1)) * 1000) / pages.length)]);
}

export const STEP_COLUMNS = [...Object.keys(BUILDS), ...(BUILDS.baseline ? ['times'] : [])];

export function stepRow([name, [own, baseline]]) {
  return [name, ...[own, ...(baseline ? [baseline, baseline / own] : [])].map((figure) => figure.toFixed(1))];
}
