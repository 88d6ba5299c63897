import assert from 'node:assert/strict';
import { printTable, race } from '../support/measure.mjs';
import { BUILDS, pageSets, STEP_COLUMNS, stepRow, timeSteps } from './pages.mjs';
import { shopPage } from './shop.mjs';

const STEPS = {
  parse: (page) => page.get('html::attr(id)'),
  "get(':root')": (page) => page.get(':root'),
  // V8 joins a string's pieces when it is first read.
  'the first read of that string': (_, html) => html.charCodeAt(html.length >> 1),
};

export function timeSerializing() {
  const { real = [] } = pageSets();
  const pages = real.filter((_, index) => index % 4 === 0);
  if (pages.length > 0) {
    console.log(`\nSerializing ${pages.length} real pages, in microseconds a page`);
    for (const { url, body } of pages) {
      const [own, ...others] = Object.values(BUILDS).map(({ parse }) => parse(body).get(':root'));
      for (const other of others) assert.equal(own, other, url);
    }
    printTable([['', ...STEP_COLUMNS], ...timeSteps(pages, STEPS).map(stepRow)]);
  }

  console.log('\nSerializing and reading a shop page, in milliseconds. Linear growth is 10.');
  const rows = Object.entries(BUILDS).map(([name, { parse }]) => {
    const [small, large] = [1, 10].map((megabytes) => parse(shopPage(megabytes)));
    const read = (page) => () => page.get(':root').charCodeAt(1000);
    const times = race({ small: read(small), large: read(large) }, { rounds: 3 });
    return [name, ...[times.small, times.large, times.large / times.small].map((figure) => figure.toFixed(1))];
  });
  printTable([['', '1 MB', '10 MB', 'growth'], ...rows]);
}
