// npm run fuzz -- [--count N] [--from SEED] [--chromium EVERY]
// Every input goes through both scan paths, and one in EVERY through Chromium as well (0 for none).
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { CHROMIUM, launchChromium } from '../support/chromium.mjs';
import { describeWithChromium, describeWithWeir, faultIn, shrink } from './check.mjs';
import { meetsKnownDeparture } from './departures.mjs';
import { generate } from './generate.mjs';

const PAGES = new URL('../../../shared/data/pages/', import.meta.url);
const BATCH = 500;
const MOST_FINDINGS = 25;

const number = (fallback) => ({ type: 'string', default: String(fallback) });
const { values } = parseArgs({ options: { count: number(100_000), from: number(0), chromium: number(10) } });
const [count, from, every] = [values.count, values.from, values.chromium].map(Number);

const pages = existsSync(PAGES) ? readdirSync(PAGES).map((name) => readFileSync(new URL(name, PAGES))) : [];
if (pages.length === 0) console.log('There are no real pages in ../shared to mutate.');
if (every > 0 && CHROMIUM === undefined) console.log('Chromium is not on the PATH, so nothing is compared with it.');
const browser = every > 0 && CHROMIUM !== undefined ? await launchChromium() : undefined;
const tab = await browser?.newPage();
const totals = { inputs: 0, compared: 0, departures: 0, findings: 0 };

function report(seed, problem, { bytes, ...options }) {
  totals.findings++;
  console.log(`Seed ${seed}: ${problem}\n  ${JSON.stringify(bytes.toString())} ${JSON.stringify(options)}`);
}

async function differFromChromium(inputs) {
  return (await describeWithChromium(tab, inputs)).map((tree, index) => tree !== describeWithWeir(inputs[index]));
}

async function compare(batch) {
  totals.compared += batch.length;
  const differing = await differFromChromium(batch.map(({ input }) => input));
  for (const { seed, input } of batch.filter((_, index) => differing[index])) {
    // A departure excuses only the smallest input that still differs, so that it can't hide a fault nearby.
    const small = await shrink(input, differFromChromium);
    if (meetsKnownDeparture(small)) totals.departures++;
    else if (totals.findings < MOST_FINDINGS) report(seed, "the tree differs from Chromium's", small);
  }
}

try {
  const batch = [];
  for (let seed = from; seed < from + count && totals.findings < MOST_FINDINGS; seed++, totals.inputs++) {
    const input = generate(seed, pages);
    const fault = faultIn(input);
    if (fault !== undefined)
      report(seed, fault, await shrink(input, (inputs) => inputs.map((each) => faultIn(each) !== undefined)));
    else if (tab !== undefined && seed % every === 0) batch.push({ seed, input: { ...input, scripting: false } });
    if (batch.length === BATCH) await compare(batch.splice(0));
  }
  if (batch.length > 0) await compare(batch);
} finally {
  await browser?.close();
}
console.log(
  `${totals.inputs} inputs, ${totals.compared} compared with Chromium, ` +
    `${totals.departures} known departures, ${totals.findings} findings`,
);
process.exitCode = totals.findings === 0 ? 0 : 1;
