/** Runs the code that each guide opens with, and the tutorial, against the practice site. */
import { readFileSync, symlinkSync } from 'node:fs';
import { get } from 'node:http';
import { basename, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, it, onTestFinished, vi } from 'vitest';
import { servePracticeSite } from '../../src/tools/practice/server.js';
import { CHECKOUT, readItems, scratchFolder, serve, weir, writeFiles } from '../support/harness.js';
import { describeWithChromium } from '../support/needs.js';
import { DOCS, read, readBlocks } from './manual.js';

const opening = (guide) => readBlocks(`docs/guides/${guide}.md`)[0].code;

/** A new project, with a practice site of its own. `addresses` replaces the other servers that an example names. */
async function openProject(products, addresses = {}) {
  let site = await servePracticeSite({ port: 0, products });
  onTestFinished(() => site.close());
  const local = { '127.0.0.1:8123': new URL(site.url).host, ...addresses };
  const localize = (code) => code.replaceAll(/127\.0\.0\.1:\d+/g, (address) => local[address]);
  const folder = scratchFolder({ 'spiders/shop.ts': localize(read('templates/basic/spiders/shop.ts')) });
  const write = (file, code) => writeFiles(folder, { [file]: localize(code) });

  /** Runs each line, which must succeed, and gives all that they print. */
  async function run(script) {
    let output = '';
    for (const line of localize(script).trim().split('\n')) {
      const [command, file] = line.replace(/ +# .*/, '').split(/ > (?=\S+$)/);
      const [, ...args] = command.replace(/^npx /, '').match(/'[^']*'|\S+/g);
      const { status, stdout, stderr } = await weir(
        folder,
        args.map((word) => word.replaceAll("'", '')),
      );
      expect(status, `${line}\n${stderr}`).toBe(0);
      if (file !== undefined) writeFiles(folder, { [file]: stdout });
      output += stdout + stderr;
    }
    return output;
  }

  async function crawl(spider) {
    write('spiders/example.ts', spider);
    await run('weir crawl spiders/example.ts -s delayMs=0 -O items.jsonl');
    return readItems(folder, 'items.jsonl');
  }

  async function redesign() {
    await site.close();
    site = await servePracticeSite({ port: Number(new URL(site.url).port), products, isRedesigned: true });
  }

  return { folder, write, run, crawl, redesign };
}

/** Runs a module in this process. A line of the form `expression; // value` becomes an assertion. */
async function runModule(code) {
  const checked = code
    .replaceAll(/^(?!const |import )(\S.*); \/\/ (.*)$/gm, 'expect($1).toEqual($2);')
    .replace("'weir-crawler'", JSON.stringify(join(CHECKOUT, 'build/index.js')));
  const folder = scratchFolder({ 'example.ts': `import { expect } from 'vitest';\n${checked}` });
  await import(join(folder, 'example.ts'));
}

/** The guide, the size of the shop, how many items its spider gives, and one of them. */
const SPIDERS = [
  ['pagination', 84, 21, { name: 'Copper ladle no. 1', category: 'Kitchen' }],
  ['link-rules', 8, 8, { url: expect.stringMatching(/\/product\/1$/), name: 'Copper ladle no. 1' }],
  ['sitemaps', 12, 2, { name: expect.stringMatching(/no\. 11$/), lastmod: '2025-11-01' }],
  ['json-apis', 21, 21, { sku: 'SKU-00001', name: 'Copper ladle no. 1', price: 103.2 }],
  ['logins', 8, 2, { Order: '1001', Product: 'Copper ladle no. 1', Total: '$103.20' }],
  ['sessions', 8, 2, { branch: 'south', orders: 2 }],
  ['blocks', 4, 1, { name: 'Copper ladle no. 1' }],
  [
    'changing-requests',
    8,
    8,
    { name: 'Copper ladle no. 1', depth: 2, source: { foundOn: expect.stringMatching(/kitchen$/) } },
  ],
  ['middleware', 8, 8, expect.objectContaining({ sku: 'SKU-00001' })],
  ['items', 4, 4, { sku: 'SKU-00001', price: 103.2 }],
  ['files', 8, 2, { name: 'Copper ladle no. 1', photos: [expect.objectContaining({ bytes: 144 })] }],
  ['scrapy', 8, 2, { name: 'Copper ladle no. 1', price: '$103.20' }],
  ['markdown', 4, 10, { url: expect.stringMatching(/\/1$/), markdown: expect.stringMatching(/^# Copper ladle/) }],
];

/** The guide, whether its commands need an earlier crawl, and what they print. */
const COMMANDS = [
  ['resuming', false, /maxPages[^]*got 16 items/],
  ['exports', false, /^sku,name,price,inStock,category$/m],
  ['databases', false, /got 16 items[^]*got 16 items/],
  ['reparsing', false, /No changes from crawl 1 to reparse 2: 16 items/],
  ['mending-selectors', true, /Try: table\.specs > tbody > tr[^]*Try: \.card \.price::text/],
  ['encodings', true, /chosen +utf-8/],
  ['cache', true, /content-type: text\/html[^]*Checked 21 pages/],
  ['warc', true, /Re-parsed 21 pages and got 16 items/],
  ['snapshots', true, /They cover 3 callbacks[^]*agrees with its/],
  ['testing', false, /^200 http/m],
];

const MODULES = ['other-parsers', 'main-content', 'prices-and-dates', 'app-data'];

it('runs every guide but the one that needs other machines', () => {
  const alone = ['repair', 'daily-runs', 'sinks', 'proxies', 'from-code', 'rendering', 'browser-actions'];
  // test/tools/ui drives the inspector.
  alone.push('inspector');
  const run = [...SPIDERS, ...COMMANDS].map(([guide]) => guide).concat(MODULES, alone);
  const guides = DOCS.filter((page) => page.startsWith('docs/guides/')).map((page) => basename(page, '.md'));
  expect(guides.filter((guide) => !run.includes(guide))).toEqual(['scaling']);
});

it.each(SPIDERS)('crawls with the spider of %s', async (guide, products, count, item) => {
  const project = await openProject(products);
  if (opening(guide).includes("'zod'"))
    symlinkSync(join(CHECKOUT, 'node_modules'), join(project.folder, 'node_modules'));
  const items = await project.crawl(opening(guide));
  expect(items).toHaveLength(count);
  expect(items).toContainEqual(item);
});

it.each(COMMANDS)('runs the commands of %s', async (guide, needsCrawl, printed) => {
  const project = await openProject(16);
  if (needsCrawl) await project.run('weir crawl shop');
  expect(await project.run(opening(guide))).toMatch(printed);
});

it('runs the commands of repair', async () => {
  const project = await openProject(16);
  await project.run('weir crawl shop');
  await project.redesign();
  expect((await weir(project.folder, ['crawl', 'shop'])).status).toBe(1);
  expect(await project.run(opening('repair'))).toMatch(/4 queries are broken[^]*got 16 items/);
});

it.each(MODULES)('gets the values that %s shows', async (guide) => {
  expect(opening(guide)).toMatch(/; \/\/ /);
  await runModule(opening(guide));
});

it('would notice a wrong value', async () => {
  await expect(runModule('Math.abs(-1); // 2')).rejects.toThrow('expected 1');
});

it('delivers items to the sink of sinks', async () => {
  const documents = [];
  const { origin } = await serve(async (request, response) => {
    documents.push(...(await json(request)));
    response.end();
  });
  const project = await openProject(4, { '127.0.0.1:7700': new URL(origin).host });
  await project.crawl(opening('sinks'));
  expect(documents).toEqual([{ sku: 'SKU-00001', name: 'Copper ladle no. 1', id: expect.stringMatching(/^.{22}$/) }]);
});

it('gets every offer through the logins that expire', async () => {
  const project = await openProject(4);
  project.write('spiders/offers.ts', readBlocks('docs/guides/logins.md')[1].code);
  expect(await project.run('weir crawl offers -s delayMs=0 -s perHost=1')).toMatch(/got 30 items[^]* 4 logins/);
});

it('crawls through the proxy of proxies', async () => {
  const logins = new Set();
  const { origin } = await serve((request, response) => {
    logins.add(request.headers['proxy-authorization']);
    get(request.url, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
  });
  const project = await openProject(4, { '127.0.0.1:3128': new URL(origin).host });
  expect(await project.run(opening('proxies'))).toContain('got 4 items');
  expect([...logins]).toEqual([`Basic ${btoa('user:password')}`]);
});

it('prints the items in from-code', async () => {
  const project = await openProject(2);
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  vi.spyOn(process, 'cwd').mockReturnValue(project.folder);
  onTestFinished(() => vi.restoreAllMocks());
  await runModule(opening('from-code'));
  expect(log.mock.calls).toHaveLength(2);
  expect(log.mock.calls).toEqual(expect.arrayContaining([['SKU-00001'], ['SKU-00002']]));
});

describeWithChromium('the guide to rendering', () => {
  it('gets the products that a script lists', async () => {
    const items = await (await openProject(21)).crawl(opening('rendering'));
    expect(items).toHaveLength(21);
    expect(items).toContainEqual({ name: 'Copper ladle no. 1', price: '$103.20' });
  });

  it('gets them all with the actions that load more', async () => {
    expect(await (await openProject(45)).crawl(opening('browser-actions'))).toHaveLength(45);
  });
});

it("crawls with the README's spider", async () => {
  const { code } = readBlocks('README.md').find(({ language }) => language === 'ts');
  expect(await (await openProject(4)).crawl(code)).toEqual([{ name: 'Copper ladle no. 1', price: '$103.20' }]);
});

it('prints what the tutorial shows', async () => {
  const blocks = readBlocks('docs/tutorial.md');
  const [spider] = blocks.filter(({ language }) => language === 'ts').map(({ code }) => code);
  const [crawlShop, crawlReviews, reparse, why, exportCsv] = blocks
    .map(({ code }) => code)
    .filter((code) => /^npx weir (?:crawl|reparse|why) /.test(code));
  const shown = blocks.filter(({ language, code }) => language === 'text' && !code.startsWith('$'));
  const project = await openProject(120);

  project.write('spiders/reviews.ts', spider);
  let output = await project.run(crawlShop + crawlReviews);
  project.write('spiders/reviews.ts', spider.replace('.review-title', '.review-titel'));
  output += await project.run(reparse + why);
  project.write('spiders/reviews.ts', spider.replace('category,\n', "$&stars: Number(review.attrs['data-stars']),"));
  await project.run(exportCsv);

  expect(shown).toHaveLength(3);
  for (const { code } of shown) expect(withoutTimes(output)).toContain(withoutTimes(code));
  expect(readFileSync(join(project.folder, 'reviews.csv'), 'utf8')).toMatch(
    /^id,product,category,stars,title\nreview-/,
  );
});

function withoutTimes(text) {
  return text.replaceAll(/ in [\d.]+ s\./g, '');
}
