import { expect, it } from 'vitest';
import { diffRuns } from '../../../src/crawler/replay/diff/diff.js';
import { findRun } from '../../../src/crawler/replay/runs.js';
import { Store } from '../../../src/crawler/storage/store.js';
import { links, project, range, site } from '../../support/crawling.js';

async function diffOf(dataDir, ...ids) {
  const store = new Store(dataDir);
  const changes = [];
  const [before, after] = ids.map((id) => findRun(store, id));
  const diff = await diffRuns(store, before, after, { onChange: (change) => changes.push(change) });
  await store.close();
  const counts = diff.fields.map(({ name, changed, nowEmpty, newlyFilled }) => [
    name,
    [changed, nowEmpty, newlyFilled],
  ]);
  return { ...diff, changes, counts: Object.fromEntries(counts.filter(([, each]) => each.some(Boolean))) };
}

/** Crawls a site whose pages list the given items, and again once they list the others. */
async function compare(before, after, key, settings = {}) {
  let pages = before;
  const host = await site({
    '/': () => links(...Object.keys(pages)),
    '*': (_response, _nth, { url }) => JSON.stringify(pages[url.slice(1)]),
  });
  const parse = (page) => (page.url.endsWith('/') ? page.followAll(page.css('a')) : JSON.parse(page.source));
  const { crawl, dataDir } = project({ startUrls: [host.origin], key, parse }, settings);
  await crawl();
  pages = after;
  await crawl();
  return diffOf(dataDir, 1, 2);
}

it('counts each field as changed, now empty or newly filled, where 0 and false are values', async () => {
  const prices = (values) => ({ a: values.map((price, sku) => ({ sku, price })) });
  const diff = await compare(
    prices([1, 2, 3, null, '', 5, [1], 7]),
    prices([0, ' ', undefined, false, 4, 5, [], '7']),
    'sku',
  );
  expect(diff).toMatchObject({ added: 0, gone: 0, changed: 7, unchanged: 1, counts: { price: [2, 3, 2] } });
  expect(diff.fields[1]).toMatchObject({ filledBefore: 6, filledAfter: 5, pages: { differed: 7 } });
  expect(diff.fields[1].samples[0]).toMatchObject({
    key: '0',
    before: 1,
    after: 0,
    url: expect.stringMatching(/\/a$/),
  });
});

it('finds no change between equal runs, and still judges their key, but sees items that swap pages', async () => {
  const pages = { a: [{ id: 1 }, { id: 1 }], b: [{ id: null }] };
  expect(await compare(pages, pages, 'id')).toMatchObject({ hasChanges: false, key: { repeated: 1, lacking: 1 } });
  const swapped = await compare({ a: [{ x: 1 }], b: [{ x: 2 }] }, { a: [{ x: 2 }], b: [{ x: 1 }] });
  expect(swapped).toMatchObject({ changed: 2, unchanged: 0 });
});

it('follows an item by its key to another page, and ignores the order of items and fields', async () => {
  const diff = await compare(
    {
      a: [
        { id: { n: 1 }, x: { p: 1, q: 2 } },
        { id: { n: 2 }, x: 2 },
      ],
      b: [{ id: { n: 3 }, x: 3 }],
      c: [{ id: { n: 4 } }],
    },
    {
      a: [
        { id: { n: 3 }, x: 30 },
        { x: { q: 2, p: 1 }, id: { n: 1 } },
      ],
      d: [{ id: { n: 2 }, x: 2 }, { id: { n: 5 } }],
    },
    'id.n',
  );
  expect(diff).toMatchObject({ added: 1, gone: 1, changed: 1, unchanged: 2, counts: { x: [1, 0, 0] } });
  expect(diff.samples).toMatchObject({ added: [{ key: '5', page: 'absent' }], gone: [{ key: '4', page: 'absent' }] });
});

it('matches items with no key within their page, past one that was inserted and a new order', async () => {
  const rows = (names, price) => names.map((name) => ({ name, price, shop: 'one' }));
  const diff = await compare(
    { a: rows(['x', 'y', 'z'], 1), b: rows(['moves'], 1) },
    { a: rows(['new', 'z', 'x', 'y'], 2), b: [], c: rows(['moves'], 1) },
  );
  expect(diff).toMatchObject({ key: null, added: 2, gone: 1, changed: 3 });
  expect(diff.counts).toEqual({ price: [3, 0, 0] });
});

it('shows a key that has gone empty as that, and not as every item replaced', async () => {
  const rows = (skuOf) => ({ a: range(450, (n) => ({ sku: skuOf(n), name: `n${n}` })) });
  const diff = await compare(
    rows(String),
    rows(() => null),
    'sku',
  );
  expect(diff).toMatchObject({ added: 0, gone: 0, key: { lacking: 450 } });
  expect(diff.counts).toEqual({ sku: [0, 450, 0] });
});

it('loses no item to a duplicate key, and counts the duplicates', async () => {
  const sku = 'long'.repeat(1000);
  const rows = (...sizes) => sizes.map((size) => ({ sku, size }));
  const diff = await compare(
    { a: rows(1, 2, 2), b: rows(3, 4) },
    { a: rows(2, 1), b: rows(3, 5), c: rows(2, 6) },
    'sku',
  );
  expect(diff).toMatchObject({
    added: 1,
    gone: 0,
    changed: 1,
    unchanged: 4,
    key: { repeated: 5, repeatedSamples: [sku] },
  });
});

it("takes fields named like an object's own as any others", async () => {
  const diff = await compare({ a: [{ id: 1 }] }, { a: [JSON.parse('{"id":1,"__proto__":1,"constructor":2}')] }, 'id');
  expect(diff.changes[0].fields.map(({ name, kind }) => `${name} ${kind}`)).toEqual([
    '__proto__ newlyFilled',
    'constructor newlyFilled',
  ]);
});

it('says that pages were not kept, with the cache off', async () => {
  const diff = await compare({ a: [{ x: 1 }] }, { a: [{ x: 2 }] }, undefined, { cache: 'off' });
  expect(diff.pages.changed).toEqual({ unknown: 1 });
});

it('tells a change of the page from one of the page that linked to it, and from one of the code', async () => {
  const host = await site({
    '/': links('/list1', '/list2'),
    '/list1': (_response, nth) => `<h1>${nth}</h1>${links('/inherits')}`,
    '/list2': `<h1>0</h1>${links('/edited', '/same')}`,
    '/edited': (_response, nth) => `<p>${nth}`,
    '*': '<p>0',
  });
  const members = {
    startUrls: [host.origin],
    version: 1,
    *parse(page, heading) {
      if (page.get('p')) yield { text: page.get('p::text'), heading, version: this.version };
      yield* page.followAll(page.css('a'), this.parse, page.get('h1::text'));
    },
  };
  const { crawl, dataDir } = project(members);
  await crawl();
  members.version = 2;
  await crawl();
  const { changes } = await diffOf(dataDir, 1, 2);
  expect(Object.fromEntries(changes.map(({ url, page }) => [new URL(url).pathname, page]))).toEqual({
    '/inherits': 'parentDiffered',
    '/edited': 'differed',
    '/same': 'same',
  });
});
