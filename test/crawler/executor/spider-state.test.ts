import { readdirSync, readFileSync, statSync } from 'node:fs';
import { Agent } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Request } from '../../../src/document/request/request.js';
import { project, range, sleep } from '../../support/crawling.js';
import { readItems, scratchFolder, weir } from '../../support/harness.js';
import { productsOn } from './spider-state.fixtures.js';

const pathOf = (page) => new URL(page.url).pathname;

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

  it('tells the large field that an unfinished start() changes from the one that callbacks change', async () => {
    const { origin } = await productsOn(0);
    let stalls = true;
    const { crawl } = resumable(origin, () => ({
      todo: range(9000),
      seen: new Set(range(9000)),
      async *start() {
        for (let n; (n = this.todo.shift()) < 4;) {
          yield new Request(`${origin}/${n}`);
          if (stalls && n === 1) await sleep(300);
        }
      },
      *parse(page) {
        yield { path: pathOf(page), nth: this.seen.add(page.url).size - 9000 };
      },
    }));
    await crawl({ maxPages: 1 });
    stalls = false;
    const { items, paths } = await crawl();
    expect(paths.toSorted()).toEqual(['/0', '/1', '/2', '/3']);
    expect(items.map(({ nth }) => nth)).toEqual([1, 2, 3, 4]);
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

it('leaves a large array or object as it is, so that it can be cloned and compared', async () => {
  const { origin } = await productsOn(2);
  const list = range(500);
  const { crawl } = resumable(origin, () => ({
    list,
    byId: Object.fromEntries(list.entries()),
    *parse(page) {
      yield { isSame: this.list === list, size: structuredClone([this.list, this.byId])[0].length };
      yield* page.followAll(page.css('a'));
    },
  }));
  expect((await crawl()).items).toEqual(range(3, () => ({ isSame: true, size: 500 })));
});

/** Three commands crawl four pages, each of which yields what `item` gives. */
async function inStages(outside, item, { file = 'a.ts', others = {} } = {}) {
  const { origin } = await productsOn(3);
  const members = `startUrls = ['${origin}/']; settings = { delayMs: 0, robots: false, concurrency: 1 }; static total = 0;
    *parse(page) { yield ${item}; yield* page.followAll(page.css('a')); }`;
  const source = `import { Spider } from 'weir-crawler'; ${outside}
    export default class Test extends Spider { name = 'test'; ${members} }`;
  const folder = scratchFolder({ [file]: source, ...others });
  let last;
  for (const limit of [1, 1, 9])
    last = await weir(folder, ['crawl', file, '-o', 'out.jsonl', '-s', `maxPages=${limit}`]);
  return { ...last, items: readItems(folder, 'out.jsonl') };
}

describe("a resumed spider's module", () => {
  it.each(['a.ts', 'a.mjs'])('has the variables that callbacks changed, in %s', async (file) => {
    const outside = `let count = 0, last = null, list = []; const seen = new Set();
      function next() { return ++count; }
      const log = { swap(value) { [last, value] = [value, last]; return value; } };`;
    const item = `{ nth: next(), before: log.swap(count), size: seen.add(page.url).size,
      length: (list = [...list, 1]).length, total: ++Test.total }`;
    const { items, status } = await inStages(outside, item, { file });
    const expected = [1, 2, 3, 4].map((n) => ({ nth: n, before: n - 1 || null, size: n, length: n, total: n }));
    expect({ items, status }).toEqual({ items: expected, status: 0 });
  });

  it('makes its clients, their flags and a cache of promises anew, and says so', async () => {
    const outside = `import { Agent } from 'node:http';
      let agent, isOpen = false, count = 0; const cache = new Map();
      const client = { isReady: false, start() { this.isReady = true; return 1; } };
      function use() {
        if (!isOpen) { agent = new Agent(); isOpen = true; }
        if (!cache.has('key')) cache.set('key', Promise.resolve());
        return agent instanceof Agent && cache.get('key') instanceof Promise;
      }`;
    const item = '{ nth: ++count, works: use(), starts: client.isReady ? 0 : client.start() }';
    const { items, stderr } = await inStages(outside, item);
    expect(items).toEqual([1, 1, 1, 0].map((starts, n) => ({ nth: n + 1, works: true, starts })));
    for (const name of ['agent', 'isOpen', 'cache', 'client']) expect(stderr).toContain(`variable ${name} starts anew`);
  });

  it("has another file's Set, and refuses to go on without that file's counter", async () => {
    const others = {
      'b.ts': 'export const seen = new Set(); export let count = 0; export const next = () => ++count;',
    };
    const outside = "import { count, next, seen } from './b.ts';";
    const kept = await inStages(outside, '{ size: seen.add(page.url).size }', { others });
    expect(kept.items).toEqual(range(4, (n) => ({ size: n + 1 })));
    const lost = await inStages(outside, '{ nth: (next(), count) }', { others });
    expect(lost).toMatchObject({ status: 2, stderr: expect.stringMatching(/can't be resumed: .*count/) });
  });
});
