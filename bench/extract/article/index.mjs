// page.article() beside Readability and Defuddle: quality on the labelled pages, speed, and growth.
//   --sample N    only every so many pages, for about N in all
//   --peers LIST  the peers to run, by default readability,defuddle. An empty list runs weir alone
import { parseArgs } from 'node:util';
import { parse } from '../../../build/index.js';
import { describeMachine, printTable } from '../../support/measure.mjs';
import { printGrowth } from './growth.mjs';
import { hasLabelledPages, readBody, readLabels, withoutScripts } from './pages.mjs';
import { defuddle, plainText, readability } from './peers.mjs';
import { mean, sameDay, sameWords, shingleF1, wordF1 } from './scores.mjs';

const WARM_UP_PAGES = 40;

function weir(body, url) {
  return parse(body, { url, contentType: 'text/html; charset=utf-8' }).article();
}

/** A peer's dates are in any form. One with no zone is read in this machine's, and so is written back in it. */
function toIsoDay(date) {
  return !date || /^\d{4}-\d\d-\d\d/.test(date) ? date : new Date(date).toLocaleDateString('sv');
}

/** The extractors take turns on each page, so that a noisy moment hits them all. Only weir may not throw. */
async function extractAll(extractors, labels) {
  const results = Object.fromEntries(Object.keys(extractors).map((name) => [name, []]));
  for (const label of labels) {
    const body = readBody(label);
    for (const [name, extract] of Object.entries(extractors)) {
      const page = name.includes('no scripts') ? withoutScripts(body) : body;
      const start = performance.now();
      const found = name.startsWith('weir')
        ? extract(page, label.url)
        : await (async () => extract(page, label.url))().catch(() => ({ html: '' }));
      const ms = performance.now() - start;
      const { title, author, date, text = plainText(found.html) } = found;
      const scores = { words: wordF1(text, label.text), shingles: shingleF1(text, label.text) };
      results[name].push({ label, ms, ...scores, title, author, date: toIsoDay(date) });
    }
  }
  return results;
}

function printQuality(title, results, isWanted) {
  const row = (name, figure, filter = () => true) => [
    name,
    ...Object.values(results).map((all) => figure(all.filter(({ label }) => isWanted(label) && filter(label)))),
  ];
  const f1 = (key) => (some) => mean(some.map((one) => one[key])).toFixed(3);
  const share = (test) => (some) => `${(100 * mean(some.map((one) => +test(one)))).toFixed(0)}%`;
  const labels = results.weir.map(({ label }) => label).filter(isWanted);
  const fields = Object.entries({ title: sameWords, author: sameWords, date: sameDay });
  console.log();
  printTable([
    [`${title}, ${labels.length} pages`, ...Object.keys(results)],
    row('Word F1', f1('words')),
    ...[...new Set(labels.map(({ type }) => type))]
      .sort((a, b) => a.localeCompare(b))
      .map((kind) => row(`  ${kind}`, f1('words'), ({ type }) => type === kind)),
    row('Shingle F1 of articles', f1('shingles'), ({ type }) => type === 'article'),
    ...fields.map(([field, isRight]) =>
      row(
        `Right ${field}`,
        share((one) => isRight(one[field], one.label[field])),
        (label) => label[field],
      ),
    ),
    ...['author', 'date'].map((field) =>
      row(
        `No ${field}, where the label has none`,
        share((one) => !one[field]),
        (label) => !label[field],
      ),
    ),
  ]);
}

function printSpeed(results) {
  const ms = (name) => mean(results[name].map((one) => one.ms));
  const names = Object.keys(results).filter((name) => !name.includes('no scripts'));
  const relative = (name) => ('readability' in results ? `${(ms('readability') / ms(name)).toFixed(2)}x` : '');
  console.log();
  printTable([
    ['From bytes to the result', 'ms a page', 'Speed beside Readability'],
    ...names.map((name) => [name, ms(name).toFixed(2), relative(name)]),
  ]);
}

const { values: flags } = parseArgs({
  options: { sample: { type: 'string' }, peers: { type: 'string', default: 'readability,defuddle' } },
});
console.log(describeMachine());
if (hasLabelledPages) {
  const all = readLabels();
  const step = Math.max(1, Math.round(all.length / Number(flags.sample ?? all.length)));
  const labels = all.filter((_, at) => at % step === 0);
  const peers = Object.entries({ readability, defuddle }).filter(([name]) => flags.peers.split(',').includes(name));
  const extractors = { weir, ...Object.fromEntries(peers), 'weir, no scripts': weir };
  await extractAll(extractors, labels.slice(0, WARM_UP_PAGES));
  const results = await extractAll(extractors, labels);
  printQuality('Kept aside', results, ({ keptAside }) => keptAside);
  printQuality('Used for tuning', results, ({ keptAside }) => !keptAside);
  printSpeed(results);
} else console.log('Skipped the labelled pages: ../shared is missing.');
printGrowth();
