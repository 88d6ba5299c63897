// How fast each format is written, and whether ten times the items take more memory. Each figure has its own process.
// Items are made on demand, so the figures leave out reading them from the store.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openOutputs, planOutputs } from '../../build/crawler/feeds/outputs.js';
import { OUTPUT_RULES } from '../../build/crawler/feeds/settings.js';
import { describeMachine, printTable } from '../support/measure.mjs';

const EXTENSIONS = ['jsonl', 'json', 'csv', 'xml', 'parquet', 'xlsx', 'jsonl.gz'];
const COUNTS = [100_000, 1_000_000];

function itemAt(n) {
  return (
    `{"sku":"SKU-${n}","name":"Café crème, large ${n % 977}","price":${n % 5000}.5,"inStock":${n % 3 === 0},` +
    `"tags":["a","b${n % 7}"],"url":"https://shop.example.com/products/${n}",` +
    `"description":"A fine product that does what a product does & more."}`
  );
}

async function measure(extension, count) {
  const folder = mkdtempSync(join(tmpdir(), 'weir-bench-'));
  try {
    const path = join(folder, `items.${extension}`);
    const receipts = join(folder, 'receipts');
    const settings = Object.fromEntries(Object.entries(OUTPUT_RULES).map(([name, rule]) => [name, rule.fallback]));
    const log = {
      *itemsAfter(after) {
        for (let position = after + 1; position < count; position++) yield { position, items: [itemAt(position)] };
      },
    };
    const plan = await planOutputs({ append: [], replace: [path] }, settings);
    const start = performance.now();
    const report = console.error;
    const outputs = await openOutputs(plan, { log, run: { id: 1 }, folder: receipts, onNote: report, onError: report });
    await outputs.close('succeeded');
    const rate = (count * 1000) / (performance.now() - start);
    const { done } = JSON.parse(readFileSync(join(receipts, readdirSync(receipts)[0]), 'utf8'));
    if (done.records !== count) throw new Error(`${path} got ${done.records} of ${count} items.`);
    return { rate, peakMb: process.resourceUsage().maxRSS / 1024, fileMb: statSync(path).size / 2 ** 20 };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const [script, chosen, amount] = process.argv.slice(1);
if (chosen !== undefined) {
  console.log(JSON.stringify(await measure(chosen, Number(amount))));
} else {
  const whole = (number) => Math.round(number).toLocaleString('en');
  const rows = EXTENSIONS.map((extension) => {
    const runs = COUNTS.map((count) => JSON.parse(execFileSync(process.execPath, [script, extension, String(count)])));
    return [extension, ...[runs[1].rate, ...runs.map(({ peakMb }) => peakMb), runs[1].fileMb].map(whole)];
  });
  console.log(describeMachine());
  printTable([['format', 'items/s', ...COUNTS.map((count) => `peak MB at ${whole(count)}`), 'file MB'], ...rows]);
}
