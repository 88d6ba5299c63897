// page.article() beside Readability and Defuddle: quality on the labelled pages, speed, and growth.
//   --sample N    only every so many pages, for about N in all
//   --kept-aside  only the pages that are kept aside, a quarter of them
//   --peers LIST  the peers to run, by default readability,defuddle. An empty list runs weir alone
import { parseArgs } from 'node:util';
import { readArticle } from '../../../build/document/extract/article/article.js';
import { loadModels } from '../../../build/document/extract/article/models.js';
import { parse } from '../../../dist/index.js';
import { describeMachine, printTable } from '../../support/measure.mjs';
import { openPage } from './examples.mjs';
import { printGrowth } from './growth.mjs';
import { hasLabelledPages, readBody, readLabels, withoutScripts } from './pages.mjs';
import { defuddle, plainText, readability } from './peers.mjs';
import { mean, sameDay, sameWords, shingleF1, wordF1 } from './scores.mjs';
import { trainWeights } from './training.mjs';

/** V8 compiles an extractor's code while it runs, so each runs this long before it is timed. */
const WARM_UP_MS = 5000;
/** The extractors take turns with batches of this many pages, so that a noisy moment hits them all. */
const BATCH = 50;

/** The shipped weights have seen every page, so the scores come from weights that are trained here without some. */
function trainExtractors(labels) {
  console.log('Training on the tuning pages...');
  const models = loadModels(trainWeights(labels.filter(({ keptAside }) => !keptAside)));
  const weir = (body, url) => readArticle(openPage(body, url).content, undefined, models);
  return { weir, 'weir, no scripts': (body, url) => weir(withoutScripts(body), url) };
}

/** A peer's dates are in any form. One with no zone is read in this machine's, and so is written back in it. */
function toIsoDay(date) {
  return !date || /^\d{4}-\d\d-\d\d/.test(date) ? date : new Date(date).toLocaleDateString('sv');
}

/** A peer that throws has found nothing. weir may not throw. */
function forgiving(extract) {
  return async (body, url) => {
    try {
      return await extract(body, url);
    } catch {
      return { html: '' };
    }
  };
}

async function extractAll(extractors, labels) {
  const pages = labels.map((label) => ({ label, body: readBody(label) }));
  const results = {};
  for (const [name, extract] of Object.entries(extractors)) {
    results[name] = [];
    for (let at = 0, end = performance.now() + WARM_UP_MS; performance.now() < end; at = (at + 1) % pages.length)
      await extract(pages[at].body, pages[at].label.url);
  }
  for (let first = 0; first < pages.length; first += BATCH) {
    for (const [name, extract] of Object.entries(extractors)) {
      const batch = [];
      for (const { label, body } of pages.slice(first, first + BATCH)) {
        const start = performance.now();
        const found = await extract(body, label.url);
        batch.push({ label, ms: performance.now() - start, ...found });
      }
      for (const { label, ms, title, author, date, html, text = plainText(html) } of batch) {
        const scores = { words: wordF1(text, label.text), shingles: shingleF1(text, label.text) };
        results[name].push({ label, ms, ...scores, title, author, date: toIsoDay(date) });
      }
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
  const relative = (name) => ('readability' in results ? `${(ms('readability') / ms(name)).toFixed(2)}x` : '');
  console.log();
  printTable([
    ['From bytes to the result', 'ms a page', 'Speed beside Readability'],
    ...Object.keys(results).map((name) => [name, ms(name).toFixed(2), relative(name)]),
  ]);
}

const { values: flags } = parseArgs({
  options: {
    sample: { type: 'string' },
    'kept-aside': { type: 'boolean' },
    peers: { type: 'string', default: 'readability,defuddle' },
  },
});
console.log(describeMachine());
if (hasLabelledPages) {
  const all = readLabels();
  const step = Math.max(1, Math.round(all.length / Number(flags.sample ?? all.length)));
  const labels = all.filter(({ keptAside }, at) => at % step === 0 && (keptAside || !flags['kept-aside']));
  const named = Object.entries({ readability, defuddle }).filter(([name]) => flags.peers.split(',').includes(name));
  const peers = Object.fromEntries(named.map(([name, extract]) => [name, forgiving(extract)]));
  // The bundle is timed, since that is what users run.
  const weir = (body, url) => parse(body, { url, contentType: 'text/html; charset=utf-8' }).article();
  const timed = await extractAll({ weir, ...peers }, labels);
  printSpeed(timed);
  const { weir: _, ...others } = timed;
  const results = { ...(await extractAll(trainExtractors(all), labels)), ...others };
  printQuality('Kept aside', results, ({ keptAside }) => keptAside);
  if (!flags['kept-aside']) printQuality('Used for training', results, ({ keptAside }) => !keptAside);
} else console.log('Skipped the labelled pages: ../shared is missing.');
printGrowth();
