import { describe, expect, it } from 'vitest';
import { parse, Request, runCallback, Spider } from '../../../src/index.js';
import { links, site } from '../../support/crawling.js';
import { scratchFolder, spiderSource, weir } from '../../support/harness.js';
import { collect, pathOf } from '../../support/spiders.js';

const HTML = '<h1>Kettle</h1><a href=/a>A</a><form action=/b></form>';
const pageOf = () => parse(HTML, { url: 'http://127.0.0.1/' });

class Shop extends Spider {
  name = 'shop';

  *product(page) {
    yield { product: pathOf(page) };
  }
}

const run = (callback) => runCallback(Object.assign(new Shop(), { parse: callback }), 'parse', pageOf());

async function crawlWith(callback) {
  const { origin } = await site({ '/': `${links('/p/1', '/p/2')}<nav>${links('/2')}</nav><form></form>`, '*': '' });
  return collect(Object.assign(new Shop(), { startUrls: [`${origin}/`], parse: callback }));
}

describe('requests that are made and not yielded', () => {
  it('are named, even where the callback yields others', async () => {
    const { lines, summary } = await crawlWith(function* (page) {
      page.followAll(page.css('body > a'), this.product);
      yield* page.followAll(page.css('nav a'));
    });
    expect(lines).toEqual([expect.stringMatching(/followAll\(\) made a request for \S+\/p\/1, .* write yield\* /)]);
    expect(summary.status).toBe('finished');
  });

  it.each([
    ['follow', (page) => page.follow('/p/1')],
    ['submit', (page) => page.form().submit({ q: 1 })],
  ])('are named for %s() too', async (call, make) => {
    const { lines } = await crawlWith(function* (page) {
      make(page);
      yield { done: true };
    });
    expect(lines).toEqual([expect.stringMatching(new RegExp(`${call}\\(\\) made a request .* write yield `))]);
  });

  it('are no fault where some are yielded, or copies of them', async () => {
    const { lines, items } = await crawlWith(function* (page) {
      yield page.followAll(page.css('body > a'), this.product)[1];
      yield page.follow('/2', this.product).with({ priority: 1 });
      page.followAll(page.css('a.absent'));
    });
    expect(lines).toEqual([]);
    expect(items).toHaveLength(2);
  });
});

describe('a generator that returns what it should yield', () => {
  it.each([
    function* () {
      yield { a: 1 };
      return { a: 2 };
    },
    async function* (page) {
      yield { a: 1 };
      return page.followAll(page.css('a'));
    },
  ])('is an error', async (callback) => {
    await expect(run(callback)).rejects.toThrow(/parse\(\) returned .* Yield it/);
  });

  it('may still return early, and is closed when what it yields is refused', async () => {
    const early = await run(function* () {
      yield { a: 1 };
      return null;
    });
    expect(early.items).toEqual([{ a: 1 }]);
    let isClosed = false;
    const refused = run(function* () {
      try {
        yield 'text';
      } finally {
        isClosed = true;
      }
    });
    await expect(refused).rejects.toThrow('yields objects and requests');
    expect(isClosed).toBe(true);
  });
});

it.each([
  ['an iterator', () => new Set(['a']).values()],
  ['an error', () => new Error('lost')],
  ['a pattern', () => /lost/],
  ['a query', () => new URLSearchParams('a=1')],
  ['a form', (page) => page.form()],
  ['a symbol', () => Symbol('lost')],
])('refuses an item that holds %s, which JSON would lose', async (_, valueOf) => {
  const result = run(function* (page) {
    yield { nested: { field: valueOf(page) } };
  });
  await expect(result).rejects.toThrow(`The item's "field" is`);
});

it('keeps the values that JSON can hold', async () => {
  class Price {
    amount = 1;
  }
  const { items } = await run(function* () {
    yield { url: new URL('http://a.test/'), at: new Date(0), price: new Price(), bytes: Buffer.of(1), none: null };
  });
  const bytes = { type: 'Buffer', data: [1] };
  const at = '1970-01-01T00:00:00.000Z';
  expect(items).toEqual([{ url: 'http://a.test/', at, price: { amount: 1 }, bytes, none: null }]);
});

it('refuses to take a selection for text or for a number', () => {
  const list = pageOf().css('h1::text');
  // oxlint-disable-next-line typescript/no-base-to-string -- It is the slip under test.
  for (const convert of [() => String(list), () => Number(list.at(0)), () => ['by', list].join(' ')])
    expect(convert).toThrow('Call get(), getAll() or text()');
});

it('refuses a misspelt callback, where the page would go to parse() instead', () => {
  const [page, spider] = [pageOf(), new Shop()];
  expect(() => page.follow('/a', spider.prodcut)).toThrow('The callback of follow() is undefined');
  expect(() => page.followAll([], spider.prodcut)).toThrow('The callback of followAll() is undefined');
  expect(() => page.form().submit({}, spider.prodcut)).toThrow('The callback of submit() is undefined');
  expect(page.follow('/a', undefined, { a: 1 })).toMatchObject({ callback: undefined, data: { a: 1 } });
});

it("refuses a callback in place of a request's options, and a header with no value", () => {
  const request = new Request('http://a.test/');
  expect(() => new Request('http://a.test/', () => [])).toThrow('{ callback: this.product }');
  expect(() => request.with(() => [])).toThrow('{ callback: this.product }');
  expect(() => request.with({ headers: { 'X-Key': undefined } })).toThrow('The header "X-Key" must be text');
});

it("gives weir's name for a method of Scrapy's, in a crawl and in the shell", async () => {
  const { lines } = await crawlWith(function* (page) {
    yield { links: page.css('a').getall() };
  });
  expect(lines.join('\n')).toMatch(/getall is not a function\. In weir, write getAll\(\)\./);
  const folder = scratchFolder({ 'page.html': HTML });
  const shell = await weir(folder, ['shell', 'page.html', '-c', "page.css('h1').extract_first()"]);
  expect(shell.stderr).toContain('In weir, write get().');
});

it('refuses a file of settings that it would not read', async () => {
  const folder = scratchFolder({
    'weir.config.js': 'export default { delayMs: 5000 };',
    'spider.ts': spiderSource(''),
  });
  const { status, stderr } = await weir(folder, ['crawl', 'spider.ts']);
  expect(stderr).toMatch(/weir\.config\.js .* weir\.config\.ts/);
  expect(status).toBe(2);
});

it.each([
  [{ key: ['sku', ''] }, 'key must be the name of a field'],
  [{ parallel: 'false' }, 'parallel must be true or false'],
])('refuses %j before the first request', async (members, message) => {
  await expect(collect(Object.assign(new Shop(), members))).rejects.toThrow(message);
});
