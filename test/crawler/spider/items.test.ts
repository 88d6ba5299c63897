import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { Request, Spider } from '../../../src/index.js';
import { links, range, site, sleep } from '../../support/crawling.js';
import { readItems, weir } from '../../support/harness.js';
import { collect, quickSettings, spiderFolder } from '../../support/spiders.js';

/** A spider whose one page gives these items. */
async function yielding(items, members = {}) {
  const { origin } = await site({ '/': '' });
  class One extends Spider {
    name = 'one';
    startUrls = [origin];

    *parse() {
      yield* typeof items === 'function' ? items() : items;
    }
  }
  return Object.assign(new One(), members);
}

describe('transforms', () => {
  it('clean and drop in order, sync or async, with the spider as this', async () => {
    const transforms = [
      (item) => ({ ...item, price: Number(item.price.slice(1)) }),
      async (item) => (await sleep(1), item.price > 0 ? item : null),
      function (item) {
        return { ...item, by: this.name };
      },
    ];
    const { items, summary } = await collect(await yielding([{ price: '$2.50' }, { price: '$0' }], { transforms }));
    expect(items).toEqual([{ price: 2.5, by: 'one' }]);
    expect(summary).toMatchObject({ items: 1, dropped: 1 });
  });

  it('may set fields of an object that the spider reuses', async () => {
    function* reuse() {
      const item = { price: 1 };
      for (item.n of [1, 2]) yield item;
    }
    const transforms = [async (item) => Object.assign(item, { price: item.price * 100 })];
    expect((await collect(await yielding(reuse, { transforms }))).items).toEqual([
      { price: 100, n: 1 },
      { price: 100, n: 2 },
    ]);
  });

  it('fail the crawl if one returns nothing, rather than drop the item', async () => {
    const { error } = await collect(await yielding([{ a: 1 }], { transforms: [(item) => item, () => {}] }));
    expect(error.message).toContain('transforms[1] must return the item, or null to drop it, not undefined.');
  });

  it('leave the usual error for a yield that is no item', async () => {
    const { error } = await collect(await yielding([[{ a: 1 }]], { transforms: [(item) => item] }));
    expect(error.message).toContain('Use yield*');
  });
});

describe('unique', () => {
  it('keeps the first item of each key, and every item that has none', async () => {
    const given = [
      { sku: 'a', n: 1 },
      { sku: ' A', n: 2 },
      { sku: 0 },
      { sku: 0 },
      { sku: '0' },
      { sku: null },
      { sku: null },
      {},
      { sku: '' },
      { sku: '' },
    ];
    const transforms = [(item) => (item.sku === ' A' ? { ...item, sku: 'a' } : item)];
    const { items, summary } = await collect(await yielding(given, { unique: 'sku', transforms }));
    expect(items).toEqual(given.filter((_, index) => index !== 1 && index !== 3));
    expect(summary).toMatchObject({ items: 8, duplicates: 2 });
  });

  it('takes several fields, nested and long ones too', async () => {
    const long = 'x'.repeat(5000);
    const given = [
      ['a', 'bc'],
      ['ab', 'c'],
      ['a', 'bc'],
      [long, 1],
      [long, 2],
      [long, 1],
    ].map(([sku, size]) => ({ sku, offer: { size } }));
    const { items } = await collect(await yielding(given, { unique: ['sku', 'offer.size'] }));
    expect(items).toEqual([given[0], given[1], given[3], given[4]]);
  });

  it('lets no invalid item take the place of a valid one', async () => {
    const members = { unique: 'sku', schema: z.object({ sku: z.string(), price: z.number() }) };
    expect((await collect(await yielding([{ sku: 'a' }, { sku: 'a', price: 1 }], members))).items).toEqual([
      { sku: 'a', price: 1 },
    ]);
  });
});

describe.each(
  Object.entries({
    zod: z.object({ price: z.coerce.number().positive(), tags: z.array(z.string()).default([]) }),
    'zod, async': z.object({
      price: z.coerce.number().refine(async (price) => price > 0),
      tags: z.array(z.string()).default([]),
    }),
    valibot: v.object({
      price: v.pipe(v.string(), v.transform(Number), v.minValue(1)),
      tags: v.optional(v.array(v.string()), []),
    }),
  }),
)('a schema of %s', (_, schema) => {
  it('gives its output as the item, and keeps the others aside with their reasons', async () => {
    const given = [{ price: '2' }, { price: '-1' }, { price: '3', tags: ['a', 7] }];
    const [spider, settings] = [await yielding(given, { schema }), quickSettings()];
    const { items, summary } = await collect(spider, { settings });
    expect(items).toEqual([{ price: 2, tags: [] }]);
    expect(summary).toMatchObject({ status: 'finished', items: 1, invalid: 2 });
    const aside = (item, field) => ({
      url: `${spider.startUrls[0]}/`,
      item,
      issues: [{ field, message: expect.stringMatching(/\w/) }],
    });
    expect(readItems(settings.dataDir, 'invalid/one.jsonl')).toEqual([
      aside(given[1], 'price'),
      aside(given[2], 'tags.1'),
    ]);
  });
});

describe('checks', () => {
  const ITEMS = [
    { sku: 1, price: 0, offer: { size: 'M' } },
    { sku: 2, price: ' ', offer: {} },
    { sku: 3, price: null },
    { sku: 'x' },
  ];
  const schema = z.looseObject({ sku: z.number() });

  it.each([
    [{ minItems: 3, minFill: { sku: 1, price: 1 / 3, 'offer.size': 0.3 }, maxInvalid: 0.25 }, []],
    [{ minItems: 4 }, ['minItems is 4, and the run got 3.']],
    [{ minFill: { price: 0.5 } }, ['minFill of "price" is 0.5, and 1 of 3 items have it.']],
    [
      { minFill: { 'offer.size': 1, colour: 0.01 } },
      [
        'minFill of "offer.size" is 1, and 1 of 3 items have it.',
        'minFill of "colour" is 0.01, and 0 of 3 items have it.',
      ],
    ],
    [{ maxInvalid: 0.2 }, ['maxInvalid is 0.2, and 1 of 4 items are invalid.']],
  ])('%j', async (checks, failedChecks) => {
    const { summary } = await collect(await yielding(ITEMS, { checks, schema }));
    expect(summary).toMatchObject({ failedChecks, status: failedChecks.length === 0 ? 'finished' : 'failed' });
  });

  it('fail a run that has no item to fill a field, or no valid item', async () => {
    expect((await collect(await yielding([], { checks: { minFill: { a: 0.5 } } }))).error.message).toContain(
      '0 of 0 items',
    );
    expect((await collect(await yielding([{}], { schema }))).error.message).toMatch(
      /^Check failed: The schema refused every item.\nIf the run is right/,
    );
  });

  it('wait for the end of a paused crawl, and count all of it', async () => {
    const { origin } = await site({ '/': links('/a', '/b'), '*': '' });
    function* parse(page) {
      yield { url: page.url };
      yield* page.followAll(page.css('a'));
    }
    const [spider, settings] = [
      await yielding([], { parse, startUrls: [origin], checks: { minItems: 3 } }),
      quickSettings({ maxPages: 2 }),
    ];
    expect((await collect(spider, { settings })).summary).toMatchObject({ status: 'stopped', failedChecks: [] });
    expect((await collect(spider, { settings })).summary).toMatchObject({ status: 'finished', items: 3 });
  });

  it('make a crawl and a reparse exit 1, which keeps the old file if there is nothing new', async () => {
    const { origin } = await site({ '/': '<b>1</b><b>x</b>' });
    const members = (query) => `startUrls = ['${origin}'];
      schema = z.object({ n: z.coerce.number() });
      checks = { minItems: 1 };
      *parse(page) { for (const n of page.getAll('${query}')) yield { n }; }`;
    const [folder, broken] = ['b::text', 'i::text'].map((query) =>
      spiderFolder(members(query), "import { z } from 'zod';"),
    );
    const good = await weir(folder, ['crawl', 'spider.ts', '-O', 'a.jsonl']);
    expect(good.status).toBe(0);
    expect(good.stderr).toMatch(/1 invalid item, kept in \.weir\/invalid\/test\.jsonl\n {4}n \(1\): .*number/);
    for (const command of ['reparse', 'crawl']) {
      const run = await weir(folder, [command, join(broken, 'spider.ts'), '-O', 'a.jsonl']);
      expect(run.stderr).toContain('Check failed: minItems is 1, and the run got 0.');
      expect(run.status).toBe(1);
    }
    expect(readItems(folder, 'a.jsonl')).toEqual([{ n: 1 }]);
    expect(existsSync(join(folder, '.weir/invalid/test.jsonl'))).toBe(false);
  });
});

it.each([
  [{ transforms: (item) => item }, 'transforms must be a list of functions'],
  [{ schema: { price: z.number() } }, 'schema must be a Standard Schema'],
  [{ allowed_domains: ['a.test'] }, 'Call it allowedDomains'],
  [{ unique: true }, 'unique must be the name of a field'],
  [{ sinks: [{ write() {} }] }, 'each with a short name and a write() method'],
  [{ sinks: range(2, () => ({ name: 'db', write() {} })) }, 'Two sinks are called "db"'],
  [{ checks: { minItem: 1 } }, 'Did you mean "minItems"?'],
  [{ checks: { minFill: { price: 95 } } }, 'a share from 0 to 1'],
])('refuses a wrong declaration before the crawl (%#)', async (members, message) => {
  await expect(collect(await yielding([], members))).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringContaining(message),
  });
});

it('sends the requests of a custom start() with their method, headers and body, by priority', async () => {
  const server = await site({ '*': '' });
  async function* start() {
    yield new Request(`${server.origin}/form`, { form: { q: 'é &', n: [1, 2] } });
    yield new Request(`${server.origin}/json`, {
      method: 'put',
      json: { q: this.args.q },
      headers: { 'X-Key': 'k' },
      priority: 1,
    });
  }
  await collect(await yielding([], { start }), { args: { q: 'é' }, settings: quickSettings({ concurrency: 1 }) });
  expect(server.log).toMatchObject([
    { method: 'PUT', url: '/json', body: '{"q":"é"}', headers: { 'x-key': 'k', 'content-type': 'application/json' } },
    {
      method: 'POST',
      url: '/form',
      body: 'q=%C3%A9+%26&n=1&n=2',
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
    },
  ]);
});
