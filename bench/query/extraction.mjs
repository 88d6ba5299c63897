// What extraction costs: embedded data with and without the tree, and each call on extreme pages at one size and at ten
// times it. Run it as `node bench/query/extraction.mjs [embedded|scaling]`.
import { deepStrictEqual } from 'node:assert';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { parse } from '../../dist/index.js';
import { describeMachine, printTable, race } from '../support/measure.mjs';

const REAL_PAGES = new URL('../../../shared/data/pages/', import.meta.url);
const SIZES = [20_000, 200_000];
const url = 'https://example.com/';

function embedded() {
  if (!existsSync(REAL_PAGES)) return console.log('Skipped embedded data: ../shared/data/pages is missing.');
  const pages = readdirSync(REAL_PAGES).map((name) => readFileSync(new URL(name, REAL_PAGES)));
  const megabytes = pages.reduce((sum, bytes) => sum + bytes.length, 0) / 1e6;
  const afterQuery = (page) => (page.get('title'), page);
  const calls = {
    'jsonLd() from the tokens': () => pages.map((bytes) => parse(bytes).jsonLd()),
    'jsonLd() from the tree': () => pages.map((bytes) => afterQuery(parse(bytes)).jsonLd()),
  };
  deepStrictEqual(...Object.values(calls).map((call) => call()));
  const rows = Object.entries(race(calls)).map(([name, ms]) => [name, Math.round((1000 * megabytes) / ms)]);
  return printTable([[`${pages.length} real pages`, 'MB/s'], ...rows]);
}

const cell = (n) => `<div>x<area href=/${n}><input name=a${n}>`;
const SHAPES = { deep: cell, wide: (n) => `${cell(n)}</div>` };
const CALLS = {
  'text()': (page) => page.css('div').text(),
  'findAll() by text': (page) => page.findAll('div', { text: /y/ }),
  'links()': (page) => page.links({ within: 'div' }),
  'form().submit()': (page) => page.form().submit(),
};
const readTable = (page) => page.table();
const readMetadata = (page) => page.metadata();

/** A name, what the page begins with, its nth piece, and the call. */
const CASES = [
  ...Object.entries(SHAPES).flatMap(([shape, piece]) =>
    Object.entries(CALLS).map(([name, call]) => [`${name}, ${shape}`, '<form method=post>', piece, call]),
  ),
  ['table(), huge spans', '<table><tr><td rowspan=0 colspan=99999>', () => '<tr><td colspan=1000>x', readTable],
  ['table(), nested', '', () => '<table><tr><td>x', readTable],
  ['microdata, deep items', '', () => '<div itemprop=a itemscope>', readMetadata],
  ['microdata, deep properties', '<div itemscope>', () => '<div itemprop=a>', readMetadata],
  [
    'microdata, itemref cycle',
    '',
    (n, size) => `<p id=${n} itemprop=a itemscope itemref=${(n + 1) % size}>`,
    readMetadata,
  ],
];

function scaling() {
  const rows = CASES.map(([name, start, piece, call]) => {
    const calls = SIZES.map((size) => {
      const bytes = Buffer.from(start + Array.from({ length: size }, (_, n) => piece(n, size)).join(''));
      return [size, () => call(parse(bytes, { url }))];
    });
    const [small, large] = Object.values(race(Object.fromEntries(calls), { rounds: 2, budgetMs: 50 }));
    return [name, small.toFixed(1), large.toFixed(1), (large / small).toFixed(1)];
  });
  printTable([['Parse and call', ...SIZES.map((size) => `${size.toLocaleString('en')}, ms`), 'Ratio'], ...rows]);
}

console.log(`${describeMachine()}\n`);
for (const part of [embedded, scaling]) if ([undefined, part.name].includes(process.argv[2])) part();
