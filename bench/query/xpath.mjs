import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { parse } from '../../dist/index.js';
import { meanMs, median, printTable } from '../support/measure.mjs';
import { shopPage } from './shop.mjs';

const PYTHON = process.env.PYTHON ?? 'python3';
const ROUNDS = 5;
const BUDGET_MS = 100;

const QUERIES = [
  '//a/@href',
  '//div[@class="card"]/p/span[@class="price"]/text()',
  '//h3[contains(., "kettle")]/following-sibling::p[1]/text()',
  '//div[@data-sku][number(substring(.//span, 2)) > 100]/@data-sku',
  '//section/div/div[last()]/h3/a/text() | //h2/text()',
  'count(//span[starts-with(normalize-space(), "$1")]/ancestor::div[1])',
];

function startLxml(file) {
  const script = fileURLToPath(new URL('time_lxml.py', import.meta.url));
  const child = spawn(PYTHON, [script, file], { stdio: ['pipe', 'pipe', 'inherit'] });
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async time(query) {
      child.stdin.write(`${JSON.stringify({ query, budgetMs: BUDGET_MS })}\n`);
      return JSON.parse((await replies.next()).value);
    },
    stop: () => child.stdin.end(),
  };
}

/** The two take turns. Round 0 only warms up. */
async function timeQuery(page, lxml, query) {
  const run = () => page.xpath(query).getAll();
  const times = { weir: [], lxml: [] };
  for (let round = 0; round <= ROUNDS; round++) {
    const { ms, results } = await lxml.time(query);
    assert.deepEqual(run(), results);
    times.lxml.push(ms);
    times.weir.push(meanMs(run, BUDGET_MS));
  }
  return { query, count: run().length, weir: median(times.weir.slice(1)), lxml: median(times.lxml.slice(1)) };
}

export async function compareWithLxml() {
  console.log('\nXPath on the parsed 1 MB page, to a list of strings');
  const version = spawnSync(PYTHON, ['-c', 'import lxml.etree; print(lxml.etree.__version__)'], { encoding: 'utf8' });
  if (version.status !== 0) {
    console.log(`Skipped: ${PYTHON} has no lxml. Set PYTHON to an interpreter that has it.`);
    return;
  }
  const bytes = shopPage(1);
  const folder = mkdtempSync(join(tmpdir(), 'weir-bench-'));
  writeFileSync(join(folder, 'shop.html'), bytes);
  const lxml = startLxml(join(folder, 'shop.html'));
  const page = parse(bytes);
  const results = [];
  try {
    for (const query of QUERIES) results.push(await timeQuery(page, lxml, query));
  } finally {
    lxml.stop();
    rmSync(folder, { recursive: true });
  }
  const sum = (key) => results.reduce((total, result) => total + result[key], 0);
  results.push({ query: 'all six', count: sum('count'), weir: sum('weir'), lxml: sum('lxml') });
  const row = ({ query, count, weir, lxml }) => [
    query,
    count,
    weir.toFixed(2),
    lxml.toFixed(2),
    (lxml / weir).toFixed(1),
  ];
  printTable([['query', 'results', 'weir ms', `lxml ${version.stdout.trim()} ms`, 'times'], ...results.map(row)]);
}
