import { expect, it } from 'vitest';
import { range } from '../../support/crawling.js';
import { readItems, scratchFolder, spiderSource, weir } from '../../support/harness.js';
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

it('keeps an array of any size over a stop, and after a kill has it whole or refuses', async () => {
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
  const { status, stderr } = await run([]);
  expect(status === 0 || stderr.includes("can't be resumed: this.rows has over 10,000 entries")).toBe(true);
  const items = readItems(folder, 'out.jsonl');
  expect(items).toEqual(range(status === 0 ? 31 : items.length, (n) => ({ nth: n + 1 })));
});
