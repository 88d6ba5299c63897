import { readdirSync, readFileSync, statSync } from 'node:fs';
import { Agent } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Request } from '../../../src/document/request/request.js';
import { links, project, range, site, sleep } from '../../support/crawling.js';
import { readItems, scratchFolder, spiderSource, weir } from '../../support/harness.js';

const pathOf = (page) => new URL(page.url).pathname;
const productsOn = (count) => site({ '/': `<b>EUR</b>${links(...range(count, (n) => `/${n}`))}`, '*': '' });

/** Each command gets a new spider, with fields of its own. */
function resumable(origin, fields, settings = {}) {
  const members = {};
  const { crawl, dataDir } = project(members, settings);
  const fresh = () => Object.assign(members, { startUrls: [`${origin}/`] }, fields());
  return { dataDir, crawl: (...args) => (fresh(), crawl(...args)) };
}

function* withCurrency(page) {
  this.currency = page.get('b::text') ?? this.currency;
  yield { path: pathOf(page), currency: this.currency };
  yield* page.followAll(page.css('a'));
}

describe('a resumed spider', () => {
  it('has the fields that its callbacks set, and the clients and values that open() gives it now', async () => {
    const { origin } = await productsOn(3);
    let opened = 0;
    const { crawl } = resumable(origin, () => ({
      currency: null,
      open() {
        this.token = ++opened;
        this.context = { agent: new Agent(), format: (n) => `#${n}`, pages: 0 };
      },
      *parse(page) {
        yield* withCurrency.call(this, page);
        yield {
          token: this.token,
          nth: this.context.format(++this.context.pages),
          agent: this.context.agent instanceof Agent,
        };
      },
    }));
    for (const _ of [1, 2]) await crawl({ maxPages: 1 });
    const { items } = await crawl();
    expect(items.filter(({ path }) => path).map(({ currency }) => currency)).toEqual(range(4, () => 'EUR'));
    expect(items.filter(({ nth }) => nth)).toEqual(
      [1, 2, 3, 3].map((token, n) => ({ token, nth: `#${n + 1}`, agent: true })),
    );
  });

  it.each(['sync', 'async'])('has nothing from a %s callback whose page maxItems left out', async (kind) => {
    const { origin } = await productsOn(20);
    const { crawl } = resumable(
      origin,
      () => ({
        seen: new Set(),
        async *parse(page) {
          const isNew = !this.seen.has(page.url);
          this.seen.add(page.url);
          if (kind === 'async') await sleep(((page.url.length * 7) % 30) + this.seen.size);
          if (isNew) yield { path: pathOf(page) };
          yield* page.followAll(page.css('a'));
        },
      }),
      { perHost: 8 },
    );
    await crawl({ maxItems: 3 });
    expect((await crawl()).paths).toHaveLength(21);
  });

  it('lets a start() that had not ended begin again with its own fields', async () => {
    const { origin } = await productsOn(0);
    let stalls = true;
    const { crawl } = resumable(origin, () => ({
      next: 0,
      async *start() {
        while (this.next < 4) {
          yield new Request(`${origin}/${this.next++}`);
          if (stalls && this.next === 2) await sleep(300);
        }
      },
    }));
    await crawl({ maxPages: 1 });
    stalls = false;
    expect((await crawl()).paths.toSorted()).toEqual(['/0', '/1', '/2', '/3']);
  });

  it('goes on although its middleware has put a promise in a field', async () => {
    const { origin } = await productsOn(2);
    const { crawl } = resumable(origin, () => ({
      parse: withCurrency,
      open() {
        this.middleware = [async (request, next) => (await (this.login ??= sleep(1)), next(request))];
      },
    }));
    expect((await crawl({ maxPages: 1 })).notes).toEqual([]);
    expect((await crawl()).items.map(({ currency }) => currency)).toEqual(['EUR', 'EUR', 'EUR']);
  });

  it("is refused, with the field's name, if a callback set what can't be saved, until open() makes that", async () => {
    const { origin } = await productsOn(2);
    let open = function () {};
    const { crawl } = resumable(origin, () => ({
      open,
      *parse(page) {
        this.agent ??= new Agent();
        yield* withCurrency.call(this, page);
      },
    }));
    expect((await crawl({ maxPages: 1 })).notes).toEqual([expect.stringContaining("it can't be resumed: this.agent")]);
    await expect(crawl()).rejects.toThrow("can't be resumed: this.agent was given an object of the class Agent");
    open = function () {
      this.agent = new Agent();
    };
    expect((await crawl()).items.map(({ currency }) => currency)).toEqual(['EUR', 'EUR', 'EUR']);
  });
});

it('keeps no saved field readable in the store once the crawl has finished', async () => {
  const { origin } = await productsOn(2);
  const { crawl, dataDir } = resumable(origin, () => ({
    *parse(page) {
      this.token ??= 'correct-horse';
      yield { isKnown: this.token === 'correct-horse' };
      yield* page.followAll(page.css('a'));
    },
  }));
  await crawl({ maxPages: 1 });
  await crawl();
  const files = readdirSync(dataDir, { recursive: true })
    .map((name) => join(dataDir, name))
    .filter((file) => statSync(file).isFile());
  expect(files.filter((file) => file.endsWith('.key') || readFileSync(file).includes('correct-horse'))).toEqual([]);
});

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
