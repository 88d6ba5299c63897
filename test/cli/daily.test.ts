import { readdirSync, realpathSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ProcessRegistry } from '../../src/crawler/storage/process-registry.js';
import { Store } from '../../src/crawler/storage/store.js';
import { sleep, status } from '../support/crawling.js';
import { parseLines, scratchFolder, weir } from '../support/harness.js';
import { dailyProject } from './daily.fixtures.js';

const IGNORE = "diffIgnore = ['at'];";
const CRAWL = 'crawl shop --changes c.jsonl';
const gapsIn = (log) => log.slice(1).map(({ at }, index) => at - log[index].at);

async function editRun({ folder }, changes) {
  const store = new Store(join(folder, '.weir'));
  store.updateRun(store.runs()[0], changes);
  await store.close();
}

describe('changes and reparses', () => {
  const mended = `${IGNORE} *parse(page) {
    yield* page.followAll(page.css('a'));
    if (page.get('h1::text')) yield { sku: page.get('h1::text'), price: page.get('b::text') };
  }`;

  it.each([
    ['delivers them', ' --changes c.jsonl', ['changed /1 2'], []],
    ['leaves them to the next crawl', '', [], ['changed /1 2']],
  ])("loses none of a failed crawl's changes to a reparse that %s", async (_, flags, fromReparse, fromCrawl) => {
    const shop = await dailyProject({ shop: IGNORE });
    await shop.run(CRAWL);
    await shop.run(CRAWL);
    Object.assign(shop, { tag: 'b', prices: [1, 2, 1, 1] });
    expect(await shop.run(CRAWL)).toMatchObject({ status: 1, stderr: expect.stringContaining('No changes were') });
    shop.write('shop', mended);
    expect([(await shop.run(`reparse shop${flags}`)).status, shop.changes()]).toEqual([0, fromReparse]);
    await shop.run('cache prune --keep 1');
    expect([(await shop.run(CRAWL)).status, shop.changes()]).toEqual([0, fromCrawl]);
  });

  it("takes a reparse's new field for no change, and repeats none after a reparse of older pages", async () => {
    const shop = await dailyProject({ shop: IGNORE });
    await shop.run(CRAWL);
    Object.assign(shop, { prices: [2, 1, 1, 1] });
    await shop.run(CRAWL);
    shop.write('shop', `${IGNORE} transforms = [(item) => ({ ...item, currency: 'EUR' })];`);
    expect([(await shop.run('reparse shop')).status, (await shop.run('reparse shop --run 1')).status]).toEqual([0, 0]);
    expect([(await shop.run(CRAWL)).status, shop.changes()]).toEqual([0, []]);
  });

  it.each([
    ['', ['2', '2', '2', '2']],
    [' --changes c.jsonl', ['2', '2', '2', '2']],
    [' --sinks', []],
  ])('brings a sink to the prices of "reparse%s", and only once', async (flags, fromCrawl) => {
    const members = `${IGNORE} sinks = [{ name: 'queue', changes: true, write: (batch) =>
      fs.appendFileSync('sink.jsonl', batch.map(({ item }) => JSON.stringify(item.price) + '\\n').join('')) }];`;
    const shop = await dailyProject({ shop: members });
    await shop.run('crawl shop');
    shop.write('shop', `${members} transforms = [(item) => ({ ...item, price: '2' })];`);
    expect((await shop.run(`reparse shop${flags}`)).status).toBe(0);
    const taken = shop.items('sink.jsonl').length;
    await shop.run('crawl shop');
    expect(shop.items('sink.jsonl').slice(taken)).toEqual(fromCrawl);
    expect(shop.items('sink.jsonl').join('')).toBe('11112222');
  });

  it('compares the latest run with its baseline, without the ignored fields or an item that returns', async () => {
    const shop = await dailyProject({ shop: 'checks = false;', other: '' });
    await shop.run('crawl shop');
    expect(await shop.run('diff --spider shop')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/no good run before it/),
    });
    shop.routes = { '/0': status(503), '/1': status(503) };
    await shop.run('crawl shop');
    Object.assign(shop, { routes: {}, prices: [1, 5, 1, 1] });
    await shop.run('crawl shop other');
    const diff = async () => JSON.parse((await shop.run('diff --spider shop --json')).stdout);
    expect(await diff()).toMatchObject({ before: { id: 2 }, added: 0, changed: 4 });
    shop.write('shop', IGNORE);
    expect(await diff()).toMatchObject({ added: 0, gone: 0, changed: 1, fields: [{ name: 'sku' }, { name: 'price' }] });
    expect((await shop.run('diff')).stderr).toContain('Name one with --spider');
  });

  it("writes changes to standard output, and so does accept for a failed run's", async () => {
    const shop = await dailyProject({ shop: 'checks = { minItems: 5 };' });
    expect(await shop.run('crawl shop --changes -')).toMatchObject({ status: 1, stdout: '' });
    expect(parseLines((await shop.run('accept shop')).stdout)).toMatchObject(Array(4).fill({ change: 'added' }));
  });
});

describe('several spiders', () => {
  it('keeps them together to the longest delay that any has for the host', async () => {
    const shop = await dailyProject({ a: 'settings = { delayMs: 60 };', b: '', c: 'settings = { delayMs: 20 };' });
    const { status: exit, stderr } = await shop.run('crawl a b c -O {spider}.jsonl');
    expect([exit, ...['a', 'b', 'c'].map((name) => shop.items(`${name}.jsonl`).length)]).toEqual([0, 4, 4, 4]);
    expect(stderr.split('\n').filter((line) => !/^\[[abc]\] /.test(line))).toEqual(['']);
    const { log } = shop.server;
    // They take turns. The server may see one request late, so the gaps are held to their sum.
    expect(log.slice(0, 3).map(({ url }) => url)).toEqual(['/', '/', '/']);
    expect(log.at(-1).at - log[1].at).toBeGreaterThan(12 * 60);
  });

  it('holds a quick spider to the delay of one that is slow to open', async () => {
    const slow = 'settings = { delayMs: 60 }; open() { return new Promise((go) => setTimeout(go, 400)); }';
    const { run, server } = await dailyProject({ a: slow, b: '' });
    await run('crawl a b');
    expect(server.log[4].at - server.log[1].at).toBeGreaterThan(2 * 60);
  });

  it("holds them to the lowest perHost, and to another's Retry-After", async () => {
    const shop = await dailyProject({
      a: 'settings = { perHost: 1, retries: 1 };',
      b: 'settings = { perHost: 8, retries: 1 };',
    });
    shop.routes['/0'] = (response, nth) => (nth > 1 ? '<h1>0</h1>' : status(429, { 'retry-after': '1' })(response));
    shop.routes['/1'] = () => sleep(20).then(() => '<h1>1</h1>');
    expect((await shop.run('crawl a b')).status).toBe(0);
    const { log, load } = shop.server;
    expect(load.most).toBe(1);
    expect(gapsIn(log)[log.findIndex(({ url }) => url === '/0')]).toBeGreaterThan(900);
  });

  it('finishes the others if one fails, with a summary for each', async () => {
    const spiders = { a: 'open() { throw new Error("no way"); }', b: 'checks = { minItems: 9 };', c: '' };
    const shop = await dailyProject(spiders);
    const { status: exit, stdout } = await shop.run('crawl a b c --json --changes {spider}.jsonl -o all.sqlite');
    expect([exit, shop.changes('b.jsonl'), shop.changes('c.jsonl').length]).toEqual([1, undefined, 4]);
    expect(JSON.parse(stdout)).toMatchObject([
      { spider: 'a', status: 'failed', error: expect.stringContaining('no way') },
      { spider: 'b', status: 'failed', items: 4, changes: null },
      { spider: 'c', status: 'finished', good: true, changes: { added: 4 } },
    ]);
  });

  it('stops one at its limit while it waits for the host', async () => {
    const shop = await dailyProject({ a: 'settings = { delayMs: 100 };', b: 'settings = { maxTimeMs: 250 };' });
    const summaries = JSON.parse((await shop.run('crawl a b --json')).stdout);
    expect(summaries).toMatchObject([
      { status: 'finished', items: 4 },
      { stoppedBy: 'maxTimeMs', errors: 0 },
    ]);
  });

  it.each([
    ['a b -O items.jsonl', 'Several spiders would write to items.jsonl. Name a file with {spider} in its name.'],
    ['a b --changes {date}.jsonl', 'with {spider} in its name'],
    ['a b -o -', 'Several spiders would write to standard output'],
    ['a spiders/a.ts', 'The spider "a" is named twice'],
    ['a typo', 'There is no spider or spider file called "typo"'],
    ['a -o {time}.jsonl', 'but not {time}'],
  ])('refuses %s before any request', async (words, message) => {
    const shop = await dailyProject({ a: '', b: '' });
    expect(await shop.run(`crawl ${words}`)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
    expect(shop.server.log).toEqual([]);
  });
});

describe('under cron', () => {
  it("finds a spider's own files in the project, and the command's paths where it was typed", async () => {
    const members = `checks = { minItems: 9 }; open() { this.log(fs.readFileSync('rate.txt', 'utf8')); }`;
    const shop = await dailyProject({ shop: members }, { files: { 'rate.txt': 'the rate' } });
    const here = scratchFolder();
    const run = (line) => weir(here, [...line.split(' '), '--project', relative(here, shop.folder)]);
    const { stderr } = await run('crawl shop -o out/items.csv:jsonl --changes c.jsonl');
    expect(stderr).toContain('info: the rate\n');
    const [, accept] = /: weir (accept .*)/.exec(stderr);
    const wrote = expect.stringContaining(`Wrote ${realpathSync(here)}`);
    expect(await weir(scratchFolder(), accept.split(' '))).toMatchObject({ status: 0, stderr: wrote });
    expect((await run(`reparse ${relative(here, shop.folder)}/spiders/shop.ts --report r.html`)).stderr).toContain(
      'Re-parsed',
    );
    expect((await run('cache export a.warc')).status).toBe(0);
    expect((await run('runs')).stdout).toContain('accepted');
    expect(readdirSync(here).toSorted()).toEqual(['a.warc', 'c.jsonl', 'out', 'r.html']);
    expect(await weir(shop.folder, ['list', '--project', here])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/has neither/),
    });
  });

  it('suggests commands that find the same project and store', async () => {
    const shop = await dailyProject();
    const [here, flags] = [scratchFolder(), `-s dataDir=other --project ${shop.folder}`];
    const run = (line) => weir(here, line.split(' '));
    const [, reparse] = /: weir (reparse .*)/.exec((await run(`crawl shop ${flags}`)).stderr);
    expect([(await run(reparse)).status, readdirSync(here)]).toEqual([0, ['items.jsonl']]);
    shop.tag = 'b';
    expect((await run(`crawl shop ${flags}`)).stderr).toMatch(/weir repair shop -s \S+ --project \S+\n/);
  });

  it('names the files by the day on which the run began, and says how old a resumed run is', async () => {
    const shop = await dailyProject();
    const [flags, env] = ['-o out/{spider}-{run}.jsonl --changes out/{date}.jsonl', { TZ: 'UTC' }];
    await shop.run(`crawl shop ${flags} -s maxItems=1`, env);
    const startedAt = Date.now() - 26 * 3_600_000;
    await editRun(shop, { startedAt });
    const { stderr, stdout } = await shop.run(`crawl shop ${flags} --json -s resumeWithinMs=${27 * 3_600_000}`, env);
    expect(stderr).toContain('Its first page is 26 h 0 min old.');
    expect(JSON.parse(stdout)).toMatchObject({ run: 1, resumed: true, startedAt: new Date(startedAt).toISOString() });
    const day = `${new Date(startedAt).toISOString().slice(0, 10)}.jsonl`;
    expect(readdirSync(join(shop.folder, 'out')).toSorted()).toEqual([day, 'shop-1.jsonl']);
    expect([shop.items('out/shop-1.jsonl').length, shop.changes(`out/${day}`).length]).toEqual([4, 4]);
  });

  it('starts afresh past resumeWithinMs, and loses no change', async () => {
    const shop = await dailyProject({ shop: `${IGNORE} settings = { resumeWithinMs: 60_000, keepRuns: 1 };` });
    await shop.run(CRAWL);
    shop.prices = [2, 2, 1, 1];
    await shop.run(`${CRAWL} -s maxItems=2`);
    await editRun(shop, { startedAt: Date.now() - 61_000 });
    const { stderr } = await shop.run(CRAWL);
    expect(stderr).toMatch(/Crawl 2 began 1 min \d+ s ago, which is past resumeWithinMs[^]*Pruned 2 old runs/);
    expect(shop.changes()).toEqual(['changed /0 2', 'changed /1 2']);
    expect(JSON.parse((await shop.run('runs --json')).stdout)).toMatchObject([{ id: 3, baseline: true }]);
  });

  it('waits for a prune, and prunes later if the store is in use', async () => {
    const shop = await dailyProject({ a: 'settings = { keepRuns: 1 };', b: 'settings = { keepRuns: 1 };' });
    await shop.run('crawl a b');
    const store = join(shop.folder, '.weir');
    const pruner = new ProcessRegistry(store, 'prune');
    const waiting = shop.run('crawl a');
    await sleep(500);
    const asked = shop.server.log.length;
    pruner.leave();
    const reader = new ProcessRegistry(store, 'use');
    expect([asked, await waiting]).toMatchObject([10, { status: 0, stderr: expect.stringContaining('old runs stay') }]);
    reader.leave();
    expect((await shop.run('crawl a b')).stderr).toMatch(/\[a\] Pruned 2 old runs.*\n\[b\] Pruned 1 old run/);
  });

  it('keeps a spider with a slash in its name inside the folder', async () => {
    const shop = await dailyProject({ shop: "name = '../up';" });
    await shop.run('crawl spiders/shop.ts -O out/{spider}.jsonl');
    expect(readFileSync(join(shop.folder, 'out/.._up.jsonl'), 'utf8')).toContain('sku');
  });
});
