// Crawls each site before and after its redesign, repairs the spider, and judges it on products that it has never seen.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { spidersIn } from '../../build/crawler/executor/project.js';
import { forgetUserModules } from '../../build/crawler/executor/user-modules.js';
import { parse, runCallback } from '../../build/index.js';
import { readLabels } from '../extract/article/pages.mjs';
import { printTable } from '../support/measure.mjs';
import { serve, weir, writeFiles } from './commands.mjs';
import { PER_LISTING } from './markup.mjs';
import { createSite } from './site.mjs';
import { PRODUCT_FIELDS, readTruth } from './spider.mjs';

const UNSEEN = Array.from({ length: 24 }, (_, at) => 61 + at);
const MOST_ROUNDS = 6;
const OUTCOMES = ['right', 'refused', 'wrong', 'dropped, left alone', 'unbroken, left alone'];

/** By field, what the spider in a folder gives on unseen pages, and what it should give. */
async function readFields(folder, site, day, origin) {
  forgetUserModules();
  const [{ spider }] = await spidersIn(join(folder, 'spiders/shop.ts'));
  const run = (callback, html) =>
    runCallback(spider, callback, parse(html, { url: `${origin}/` })).catch(() => ({ items: [], requests: [] }));
  const fields = {};
  const add = (name, got, wanted) => {
    (fields[name] ??= { got: [], wanted: [] }).got.push(got ?? null);
    fields[name].wanted.push(wanted ?? null);
  };
  for (const id of UNSEEN) {
    const { items } = await run('product', site.product(id, day));
    const truth = readTruth(site.productOf(id, day));
    for (const name of PRODUCT_FIELDS)
      add(name, items[0]?.[name], day === 1 && name === site.twists.dropped ? null : truth[name]);
  }
  const last = UNSEEN.at(-1) / PER_LISTING;
  for (const number of [last - 2, last - 1, last]) {
    const { items, requests } = await run('parse', site.listing(number, day, UNSEEN.at(-1)));
    const products = site.listProducts(number, day, UNSEEN.at(-1));
    const paths = (callback) => [
      ...new Set(requests.filter((each) => each.callback === callback).map(({ url }) => new URL(url).pathname)),
    ];
    add(
      'cardName',
      items.map(({ cardName }) => cardName),
      products.map(({ name }) => name),
    );
    add(
      'cardPrice',
      items.map(({ cardPrice }) => cardPrice),
      products.map(({ price }) => price),
    );
    add(
      'links',
      paths('product'),
      products.map(({ id }) => site.linkTo(id, day)),
    );
    add('next', paths('parse'), number === last ? [] : [`/list/${number + 1}`]);
  }
  return fields;
}

const isRight = ({ got, wanted }) => isDeepStrictEqual(got, wanted);

/** A field is wrong if the repair changed it, and any unseen page now gives anything but the right value. */
function judge(name, site, before, after, mended) {
  if (name === site.twists.dropped) return mended.has(name) ? 'wrong' : 'dropped, left alone';
  if (isRight(after)) return isRight(before) && !mended.has(name) ? 'unbroken, left alone' : 'right';
  return mended.has(name) || isRight(before) ? 'wrong' : 'refused';
}

async function runRedesign(seed, { root, labels, isAside, isVerbose }) {
  let [site, day] = [undefined, 0];
  const server = await serve((path) => {
    const number = Number(/^\/list\/(\d+)$/.exec(path)?.[1]);
    if (number <= Math.ceil(site.size / PER_LISTING)) return site.listing(number, day);
    const id = Array.from({ length: site.size }, (_, at) => at + 1).find((each) => site.linkTo(each, day) === path);
    return id && site.product(id, day);
  });
  const folder = join(root, String(seed));
  try {
    // A real page may have the generated class names too, and the spider must be right to begin with.
    let before;
    for (let attempt = 0; before === undefined || Object.values(before).every(isRight); attempt++) {
      site = createSite(seed, attempt, labels, isAside, server.origin);
      rmSync(folder, { recursive: true, force: true });
      writeFiles(folder, site.files);
      const isSound = Object.values(await readFields(folder, site, 0, server.origin)).every(isRight);
      before = isSound ? await readFields(folder, site, 1, server.origin) : undefined;
    }
    const first = await weir(folder, 'crawl', 'shop');
    if (first.status !== 0) throw new Error(`Redesign ${seed}: ${first.stderr}`);
    day = 1;
    const mended = new Set();
    const reports = [];
    do {
      await weir(folder, 'crawl', 'shop', '--fresh');
      const { stdout, stderr } = await weir(folder, 'repair', 'shop', '--write', '--json');
      if (stdout === '') throw new Error(`Redesign ${seed}: ${stderr}`);
      reports.push(JSON.parse(stdout));
      for (const { status, fields, callback } of reports.at(-1).queries) {
        const own = callback === 'parse' && fields.length === 0 ? [] : fields;
        if (status === 'proven')
          for (const field of own)
            mended.add({ 'links to product()': 'links', 'links to parse()': 'next' }[field] ?? field);
      }
    } while (reports.at(-1).missing.pages > 0 && reports.length < MOST_ROUNDS);
    const after = await readFields(folder, site, 1, server.origin);
    // Whatever the report says, a field that now gives other values was changed by the repair.
    const isEmpty = ({ got }) => got.flat().every((value) => value === null);
    for (const name of Object.keys(after))
      if (!isEmpty(before[name]) && !isDeepStrictEqual(before[name].got, after[name].got)) mended.add(name);
    return Object.keys(after).map((name) => {
      const outcome = judge(name, site, before[name], after[name], mended);
      if (isVerbose && (outcome === 'wrong' || outcome === 'refused')) {
        const said = reports
          .flatMap(({ queries }) => queries)
          .filter(
            ({ fields }) =>
              fields.some((field) => field.includes({ links: 'to product', next: 'to parse' }[name] ?? name)) ||
              (fields.length === 0 && name.startsWith('card')),
          );
        console.log(
          `${seed} ${site.kind}, ${site.size} products, ${JSON.stringify(site.twists)}: ${name} is ${outcome}`,
        );
        for (const { query, replacement, reason, suggestion, weakerEvidence } of said.slice(-2))
          console.log(`    ${query} -> ${replacement ?? `${reason} ${suggestion ?? ''}`} ${weakerEvidence ?? ''}`);
      }
      return { kind: site.kind, outcome };
    });
  } finally {
    server.close();
    process.chdir(root);
    if (!isVerbose) rmSync(folder, { recursive: true, force: true });
  }
}

export async function benchAccuracy({ root, seeds, isAside, isVerbose }) {
  const labels = readLabels().filter(({ keptAside }) => keptAside === isAside);
  const results = [];
  for (const seed of seeds) results.push(...(await runRedesign(seed, { root, labels, isAside, isVerbose })));
  const count = (own, outcome) => own.filter((each) => each.outcome === outcome).length;
  const row = (name, own) => [name, ...OUTCOMES.map((outcome) => count(own, outcome))];
  const kinds = [...new Set(results.map(({ kind }) => kind))];
  printTable([
    ['Fields', ...OUTCOMES],
    ...kinds.map((kind) =>
      row(
        kind,
        results.filter((each) => each.kind === kind),
      ),
    ),
    row('All', results),
  ]);
  const broken = OUTCOMES.slice(0, 3).reduce((sum, outcome) => sum + count(results, outcome), 0);
  const shares = OUTCOMES.slice(0, 3).map(
    (outcome) => `${((100 * count(results, outcome)) / broken).toFixed(2)}% ${outcome}`,
  );
  console.log(`${seeds.length} redesigns, ${broken} broken fields: ${shares.join(', ')}`);
}
