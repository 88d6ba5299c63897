import { chmodSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Store } from '../../../src/crawler/storage/store.js';
import { accept, SitemapSpider, Spider } from '../../../src/index.js';
import { links, range, redirect, site, status } from '../../support/crawling.js';
import { readItems, scratchFolder } from '../../support/harness.js';
import { collect, quickSettings, sorted } from '../../support/spiders.js';

const brief = ({ change, item, before }) =>
  `${change} ${item.sku}${before === undefined ? '' : ` ${before.price}>`}${before === undefined ? ' ' : ''}${item.price}`;

/** Listings a and b have two pages each, and `products` maps each page to its products' prices. */
async function monitor(members = {}, own = {}, Base = Spider) {
  const shop = {
    listings: { '/a': { 1: 10, 2: 20 }, '/a2': { 3: 30, 4: 40 }, '/b': { 5: 50, 6: 60 }, '/b2': { 7: 70, 8: 80 } },
    routes: {},
    day: 0,
  };
  const server = await site({
    '*': (response, nth, request) => {
      const { url } = request;
      const route = shop.routes[url];
      if (route !== undefined) return typeof route === 'string' ? route : route(response, nth, request);
      if (url === '/') return links('/a', '/b');
      if (url in shop.listings) {
        const next = `${url}2` in shop.listings ? [`${url}2`] : [];
        return links(...Object.keys(shop.listings[url]).map((sku) => `/p/${sku}`), ...next);
      }
      const sku = url.slice('/p/'.length);
      return `<p>${JSON.stringify([{ sku, price: Object.assign({}, ...Object.values(shop.listings))[sku] }])}</p>`;
    },
  });
  class Shop extends Base {
    name = 'shop';
    key = 'sku';
    diffIgnore = ['at'];
    checks = { maxBaselineFailures: false, maxFailures: false, minBaselineItems: false };
    startUrls = [`${server.origin}/`];

    *parse(page) {
      for (const item of JSON.parse(page.get('p::text') ?? '[]')) yield { ...item, at: shop.day };
      yield* page.followAll(page.css('a'));
    }
  }
  const folder = scratchFolder();
  const settings = quickSettings({ dataDir: join(folder, '.weir'), retries: 0, perHost: 8, ...own });
  const spider = Object.assign(new Shop(), members);
  const file = () => `${shop.day}.jsonl`;
  const read = () => (existsSync(join(folder, file())) ? readItems(folder, file()) : undefined);
  async function next(routes = {}, options = {}) {
    shop.routes = routes;
    shop.day++;
    const all = { changes: join(folder, file()), ...options, settings: { ...settings, ...options.settings } };
    return { ...(await collect(spider, all)), changes: read() };
  }
  const day = async (...given) => (await next(...given)).changes?.map(brief).toSorted();
  async function runIds() {
    const store = new Store(settings.dataDir);
    const ids = store.runs().map(({ id }) => id);
    return store.close().then(() => ids);
  }
  return Object.assign(shop, { next, nextDay: day, read, spider, settings, folder, runIds, server });
}

const page = (...items) => `<p>${JSON.stringify(items)}</p>`;

it('writes every item as added, then nothing, then each difference with the item as last seen', async () => {
  const shop = await monitor();
  expect(await shop.nextDay()).toEqual(range(8, (n) => `added ${n + 1} ${10 * n + 10}`));
  expect(await shop.nextDay()).toEqual([]);
  shop.listings['/a'] = { 1: 11, 9: 90 };
  const { changes, summary } = await shop.next();
  expect(sorted(changes)).toEqual([
    { change: 'added', item: { sku: '9', price: 90, at: 3 } },
    { change: 'changed', item: { sku: '1', price: 11, at: 3 }, before: { sku: '1', price: 10, at: 2 } },
    { change: 'gone', item: { sku: '2', price: 20, at: 2 } },
  ]);
  expect(summary.changes).toMatchObject({ baseline: 2, added: 1, changed: 1, gone: 1, unfetched: 0 });
});

it.each([
  ['its page', { '/p/3': status(503) }],
  ['its listing', { '/a2': status(500) }],
  ['the listing before its own', { '/a': status(403) }],
  ['a login', { '/a2': redirect('/login'), '/login': 'Who are you?' }],
])('keeps an item as last seen for days behind %s, with every earlier run pruned', async (_, outage) => {
  const shop = await monitor({}, { keepRuns: 1 });
  await shop.next();
  const outlast = async () => expect([await shop.nextDay(outage), await shop.nextDay(outage)]).toEqual([[], []]);
  await outlast();
  expect(await shop.nextDay()).toEqual([]);
  await outlast();
  shop.listings['/a2'][3] = 33;
  expect(await shop.nextDay()).toEqual(['changed 3 30>33']);
  await outlast();
  delete shop.listings['/a2'][3];
  expect((await shop.next()).changes).toEqual([{ change: 'gone', item: { sku: '3', price: 33, at: 7 } }]);
  expect(await shop.runIds()).toEqual([10]);
});

it.each([
  ['a link', () => ({})],
  ['an item', (skus) => ({ '/a': page(...skus[0]) + links('/a2'), '/a2': page(...skus[1]) })],
])('keeps %s that moves to a list which fails, and calls only the lost ones gone', async (_, inline) => {
  const shop = await monitor({}, { keepRuns: 1 });
  const items = (listing) => Object.entries(listing).map(([sku, price]) => ({ sku, price }));
  const day = (routes, options) =>
    shop.nextDay({ ...inline(Object.values(shop.listings).map(items)), ...routes }, options);
  const outage = { '/a2': status(503) };
  await day();
  Object.assign(shop.listings, { '/a': { 9: 90 }, '/a2': { 2: 20, 3: 30, 4: 40 } });
  expect(await day({ ...outage, '/p/8': status(404) })).toEqual(['added 9 90', 'gone 8 80']);
  delete shop.listings['/b2'][8];
  await day(outage, { changes: undefined });
  delete shop.listings['/b2'][7];
  expect(await day(outage)).toEqual(['gone 7 70']);
  expect(await day()).toEqual(['gone 1 10']);
});

it('keeps what may be on a new page that fails for one run, whatever fails in the next', async () => {
  const shop = await monitor();
  await shop.next();
  Object.assign(shop.listings, { '/a2': { 3: 30 }, '/a22': { 4: 40 } });
  expect(await shop.nextDay({ '/a22': status(503) })).toEqual([]);
  expect(await shop.nextDay({ '/a22': status(503), '/b2': status(503) })).toEqual(['gone 4 40']);
});

it('keeps what a sitemap that is cut short has lost, and still sees what leaves the rest of it', async () => {
  const shop = await monitor({ startUrls: [] }, {}, SitemapSpider);
  shop.spider.sitemapUrls = [`${shop.server.origin}/map.xml`];
  const cut = (...skus) =>
    `<urlset>${skus.map((sku) => `<url><loc>${shop.server.origin}/p/${sku}</loc></url>`).join('')}`;
  const day = (text) => shop.nextDay({ '/map.xml': text });
  await day(`${cut(1, 2, 3, 4)}</urlset>`);
  expect([await day(''), await day(cut(1, 2)), await day(cut(1))]).toEqual([[], [], ['gone 2 20']]);
  expect(await day(`${cut(1, 3)}</urlset>`)).toEqual(['gone 4 40']);
});

it('carries an item through runs that ask for no changes', async () => {
  const shop = await monitor({}, { keepRuns: 1 });
  await shop.next({}, { changes: undefined });
  await shop.next({ '/a': status(503) }, { changes: undefined });
  expect(await shop.nextDay()).toEqual([]);
});

it('keeps an item that the schema refuses as last seen', async () => {
  const validate = (value) => (value.price === null ? { issues: [{ message: 'no price' }] } : { value });
  const shop = await monitor({ schema: { '~standard': { validate } } });
  await shop.next();
  Object.assign(shop.listings['/a'], { 1: null, 2: null });
  await shop.next({}, { changes: undefined });
  expect(await shop.nextDay()).toEqual([]);
  shop.listings['/a'] = { 1: 10 };
  expect(await shop.nextDay()).toEqual(['gone 2 20']);
});

it('agrees with a model of the shop over twenty days of outages, edits and failed runs', async () => {
  let seed = 7;
  const random = (below) => (seed = (seed * 48_271) % 0x7fffffff) % below;
  const shop = await monitor({}, { keepRuns: 2 });
  const known = new Map();
  for (let day = 0; day < 20; day++) {
    for (const [at, listing] of Object.values(shop.listings).entries()) {
      const sku = random(3) === 0 ? `${at * 2 + 1 + random(2)}` : `x${at}${random(2)}`;
      if (random(3) === 0) delete listing[sku];
      else listing[sku] = random(3);
    }
    const paths = [...Object.keys(shop.listings), ...range(8, (n) => `/p/${n + 1}`), '/'];
    const down = paths.filter(() => random(5) === 0 && day % 5 < 4);
    const changes = await shop.nextDay(Object.fromEntries(down.map((path) => [path, status(503)])));
    const expected = [];
    // While a page is down, a lost item may be on it.
    const isTold = (sku) => down.length === 0 || changes.some((line) => line.startsWith(`gone ${sku} `));
    for (const [path, listing] of down.includes('/') ? [] : Object.entries(shop.listings)) {
      if (down.includes(path) || down.includes(path.slice(0, 2))) continue;
      for (const [sku, price] of Object.entries(listing).filter(([each]) => !down.includes(`/p/${each}`))) {
        const old = known.get(sku)?.price;
        if (old !== price)
          expected.push(old === undefined ? `added ${sku} ${price}` : `changed ${sku} ${old}>${price}`);
        known.set(sku, { path, price });
      }
      for (const [sku, last] of known)
        if (last.path === path && !(sku in listing) && isTold(sku) && known.delete(sku))
          expected.push(`gone ${sku} ${last.price}`);
    }
    expect(changes, `day ${day}, with ${down.join()} down`).toEqual(
      down.includes('/') ? undefined : expected.toSorted(),
    );
  }
});

it('takes a 404 for gone, and follows an item that moves away from a page that is down', async () => {
  const shop = await monitor();
  await shop.next();
  const moved = { '/p/1': status(503), '/p/2': page({ sku: '2', price: 20 }, { sku: '1', price: 11 }) };
  expect(await shop.nextDay({ ...moved, '/p/8': status(404) })).toEqual(['changed 1 10>11', 'gone 8 80']);
  expect(await shop.nextDay({ '/p/1': status(503) })).toEqual(['added 8 80', 'gone 1 11']);
});

it('delivers nothing from a failed run until it is accepted, and then nothing twice', async () => {
  const got = [];
  const sinks = [{ name: 'alerts', changes: true, write: (batch) => got.push(...batch.map(brief)) }];
  const shop = await monitor({ checks: {}, sinks });
  await shop.next();
  got.length = 0;
  shop.listings['/b'][5] = 55;
  const failed = await shop.next({ '/a': status(503), '/p/6': '<p>not JSON</p>' });
  expect([failed.summary.status, failed.changes, got]).toEqual(['failed', undefined, []]);
  const summary = await accept(shop.spider, failed.summary.run, { settings: shop.settings });
  expect([shop.read().map(brief), got]).toEqual([['changed 5 50>55'], ['changed 5 50>55']]);
  expect(summary.changes).toMatchObject({ changed: 1, unfetched: 5 });
  expect(await shop.nextDay()).toEqual([]);
});

it('holds the changes of a crawl that is paused at a limit until it ends', async () => {
  const sink = { name: 'alerts', changes: true, got: [], write: (batch) => sink.got.push(...batch) };
  const shop = await monitor({ sinks: [sink], checks: false });
  expect([await shop.nextDay({}, { settings: { maxItems: 2 } }), sink.got]).toEqual([undefined, []]);
  expect(await shop.nextDay()).toHaveLength(8);
  expect(sink.got).toEqual(shop.read().map((change) => ({ ...change, id: expect.stringMatching(/^.{22}$/) })));
  expect(new Set(sink.got.map(({ id }) => id)).size).toBe(8);
});

it('tells a sink of the run, and goes on from the batch at which it failed', async () => {
  const [calls, ids] = [[], []];
  let writes = 0;
  const sink = {
    name: 'alerts',
    changes: true,
    open: (run) => calls.push(run),
    close: (outcome) => calls.push(outcome),
    write(batch) {
      if (++writes === 2) throw new Error('down');
      ids.push(...batch.map(({ id }) => id));
    },
  };
  const shop = await monitor({ sinks: [sink] });
  const routes = { '/': page(...range(1200, (sku) => ({ sku, price: 1 }))) };
  await expect(shop.next(routes)).rejects.toThrow('The sink "alerts" failed to write: down');
  expect(shop.read()).toBeUndefined();
  expect(await shop.nextDay(routes)).toHaveLength(1200);
  expect([ids.length, new Set(ids).size]).toEqual([1200, 1200]);
  const run = { spider: 'shop', run: 1, kind: 'crawl' };
  expect(calls).toMatchObject([
    { ...run, isResumed: false },
    { ...run, error: expect.any(Error) },
    { ...run, isResumed: true },
    { ...run, summary: { status: 'finished', items: 1200, changes: { added: 1200 } } },
  ]);
});

it('starts afresh after a sink that took no change, and not after one that took some', async () => {
  let room = 0;
  const got = [];
  const write = (batch) => (room-- > 0 ? got.push(...batch) : Promise.reject(new Error('down')));
  const shop = await monitor({ sinks: [{ name: 'alerts', changes: true, write }] });
  const routes = { '/': page(...range(600, (sku) => ({ sku, price: 1 }))) };
  const fresh = () => shop.next(routes, { fresh: true });
  await expect(fresh()).rejects.toThrow('down');
  room = 1;
  await expect(fresh()).rejects.toThrow('down');
  await expect(shop.next(routes)).rejects.toThrow('down');
  await expect(fresh()).rejects.toThrow('A sink has taken changes from crawl 2');
  room = 1;
  await shop.next(routes);
  expect([got.length, (await fresh()).changes]).toEqual([600, []]);
});

it('keeps a baseline for each set of arguments, and prunes each apart', async () => {
  const shop = await monitor({}, { keepRuns: 1 });
  const [de, fr] = ['de', 'fr'].map((country) => ({ args: { country } }));
  await shop.next({}, de);
  shop.listings['/a'][1] = 11;
  expect(await shop.nextDay({}, fr)).toHaveLength(8);
  expect([await shop.nextDay({}, fr), await shop.nextDay({}, de)]).toEqual([[], ['changed 1 10>11']]);
  expect(await shop.nextDay({ '/': status(503) }, de)).toBeUndefined();
  expect(await shop.runIds()).toEqual([5, 4, 3]);
});

it('never takes a key that an item still has for gone, whatever the order of items and fields', async () => {
  const shop = await monitor({ diffIgnore: ['at', 'offers.seen'] });
  const [red, blue] = [1, 2].map((price) => ({ sku: 7, price, offers: [{ seen: 1, by: 'x' }] }));
  const onPage = (...items) => shop.nextDay({ '/': page(...items) });
  expect(await onPage(red, blue, red)).toEqual(['added 7 1', 'added 7 2']);
  expect(await onPage(blue, { offers: [{ by: 'x', seen: 2 }], price: 1, sku: 7 })).toEqual([]);
  expect(await onPage(blue, { ...red, price: 3 })).toEqual(['changed 7 1>3']);
  expect(await onPage(blue)).toEqual(['changed 7 3>2']);
  expect(await onPage({ ...blue, sku: '7' })).toEqual(['changed 7 2>2']);
});

it('knows an item that lacks its key by all its fields', async () => {
  const shop = await monitor();
  await shop.next({ '/': page({ price: 1 }, { sku: '', price: 2 }, { sku: 'a\tb\n', price: 3 }) });
  const { changes, summary } = await shop.next({ '/': page({ sku: 'a\tb\n', price: 3 }, { price: 1 }, { price: 4 }) });
  expect(changes.map(brief)).toEqual(['added undefined 4', 'gone  2']);
  expect(summary.changes.keyless).toBe(2);
});

it('finds the same changes among items that are too many for memory', async () => {
  const shop = await monitor();
  const items = range(3000, (sku) => ({ sku, price: 1, text: 'é\t'.repeat(500) }));
  await shop.next({ '/': page(...items) });
  const today = [...items.slice(1, -1).toReversed(), { ...items[0], price: 2 }, { sku: 'new', price: 1 }];
  expect(await shop.nextDay({ '/': page(...today) })).toEqual(['added new 1', 'changed 0 1>2', 'gone 2999 1']);
});

it('refuses, before any request, changes that it could not find or write', async () => {
  const keyless = await monitor({ key: undefined });
  await expect(keyless.next()).rejects.toThrow(`"shop" has none. Name the field that identifies an item`);
  await expect((await monitor({ diffIgnore: ['sku'] })).next()).rejects.toThrow("can't leave out the key");
  const shop = await monitor();
  writeFileSync(join(shop.folder, 'file'), '');
  const refusal = (name, more) => shop.next({}, { changes: join(shop.folder, name), ...more });
  await expect(refusal('file/changes.jsonl')).rejects.toThrow(/Can't write to .*changes.jsonl/);
  await expect(refusal('changes.csv')).rejects.toThrow('--changes writes JSON Lines');
  await expect(refusal('a.jsonl', { output: join(shop.folder, 'a.jsonl') })).rejects.toThrow('would both go to');
  expect([keyless.server.log, shop.server.log, await keyless.runIds()]).toEqual([[], [], []]);
});

it('loses no change if the file can no longer be written at the end', async () => {
  const shop = await monitor();
  const changes = join(shop.folder, 'out', 'changes.jsonl');
  const spoil = () => (mkdirSync(changes), chmodSync(changes, 0o700), page({ sku: '1', price: 10 }));
  await expect(shop.next({ '/p/1': spoil }, { changes })).rejects.toThrow("Can't write to");
  expect(readdirSync(join(shop.folder, 'out'))).toEqual(['changes.jsonl']);
  expect(await shop.nextDay()).toHaveLength(8);
});
