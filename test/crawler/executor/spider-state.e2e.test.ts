import { expect, it } from 'vitest';
import { range } from '../../support/crawling.js';
import { readItems, scratchFolder, spawnWeir, spiderSource, weir } from '../../support/harness.js';
import { productsOn } from './spider-state.fixtures.js';

it('agrees with the committed items after kills, for overlapping callbacks, #private fields and a large Set', async () => {
  const { origin } = await productsOn(400);
  const folder = scratchFolder({
    'a.ts':
      spiderSource(`startUrls = ['${origin}/']; settings = { delayMs: 0, perHost: 8, robots: false, concurrency: 4 };
    #currency = null; #count = 0; seen = new Set();
    async *parse(page) {
      this.#currency ??= page.get('b::text');
      if (this.seen.has(page.url)) return;
      this.seen.add(page.url);
      const nth = ++this.#count;
      await new Promise((done) => setTimeout(done, nth % 5));
      if (nth === Number(process.env.KILL_AT)) process.kill(process.pid, 'SIGKILL');
      yield { nth, currency: this.#currency };
      yield* page.followAll(page.css('a'));
    }`),
  });
  const run = (env) => weir(folder, ['crawl', 'a.ts', '-o', 'out.jsonl'], env);
  for (const nth of ['200', '330']) expect(await run({ KILL_AT: nth })).toMatchObject({ status: null });
  expect(await run({})).toMatchObject({ status: 0 });
  const items = readItems(folder, 'out.jsonl').toSorted((a, b) => a.nth - b.nth);
  expect(items).toEqual(range(401, (n) => ({ nth: n + 1, currency: 'EUR' })));
});

it('keeps an array of any size over a stop and over a kill', async () => {
  const { origin } = await productsOn(30);
  const folder = scratchFolder({
    'a.ts': spiderSource(`startUrls = ['${origin}/']; settings = { delayMs: 0, robots: false, concurrency: 1 };
    rows = Array.from({ length: 100_000 }, () => 0);
    *parse(page) {
      if (this.rows.length === Number(process.env.KILL_AT)) process.kill(process.pid, 'SIGKILL');
      yield { nth: this.rows.push(0) - 100_000 };
      yield* page.followAll(page.css('a'));
    }`),
  });
  const run = (args, env) => weir(folder, ['crawl', 'a.ts', '-o', 'out.jsonl', ...args], env);
  for (const _ of [1, 2]) await run(['-s', 'maxPages=5']);
  expect(readItems(folder, 'out.jsonl')).toEqual(range(10, (n) => ({ nth: n + 1 })));
  await run([], { KILL_AT: '100025' });
  expect(await run([])).toMatchObject({ status: 0 });
  expect(readItems(folder, 'out.jsonl')).toEqual(range(31, (n) => ({ nth: n + 1 })));
});

it('loses no change deep in a large field at a kill, where pages gather for one comparison', async () => {
  const { origin } = await productsOn(300);
  const folder = scratchFolder({
    'a.ts': spiderSource(`startUrls = ['${origin}/']; settings = { delayMs: 0, robots: false, perHost: 8 };
    byId = new Map(Array.from({ length: 20_000 }, (_, id) => [id, { hits: 0 }]));
    *parse(page) {
      const nth = ++(globalThis.row ??= this.byId.get(9000)).hits;
      if (nth === Number(process.env.KILL_AT)) process.kill(process.pid, 'SIGKILL');
      yield { nth };
      yield* page.followAll(page.css('a'));
    }`),
  });
  const run = (env) => spawnWeir(folder, ['crawl', 'a.ts', '-o', 'out.jsonl'], env);
  for (const nth of ['2', '200']) expect(await run({ KILL_AT: nth })).toMatchObject({ status: null });
  expect(await run({})).toMatchObject({ status: 0 });
  expect(readItems(folder, 'out.jsonl')).toEqual(range(301, (n) => ({ nth: n + 1 })));
});
