import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { Store } from '../../../src/crawler/storage/store.js';
import { parse } from '../../../src/index.js';
import { maskText, shorten } from '../../../src/tools/inspect/cells.js';
import { buildFrame } from '../../../src/tools/inspect/frame.js';
import { listItems } from '../../../src/tools/inspect/items.js';
import { listRows, ROWS_SHOWN } from '../../../src/tools/inspect/listing.js';
import { addSecretValue, forgetSecrets } from '../../../src/util/masking.js';
import { project, site } from '../../support/crawling.js';
import { describeWithShared } from '../../support/needs.js';
import { realPages } from '../../support/real-pages.js';

const WATCH = { signal: new AbortController().signal, report() {} };

it('pages through every row once, forwards and backwards, and numbers the rows', async () => {
  const sizes = fc.array(fc.oneof(fc.nat(3), fc.nat(250)), { maxLength: 12 });
  const property = fc.asyncProperty(sizes, fc.boolean(), async (counts, knowsTotal) => {
    const find = (position) => Array.from({ length: counts[position] ?? 0 }, (_, index) => index * 2);
    const all = counts.flatMap((_, position) => find(position).map((index) => [position, index]));
    const source = { length: counts.length, total: knowsTotal ? all.length : undefined, find, build: () => ({}) };
    async function expectRows(range, from, end) {
      const { rows, offset, total } = await listRows(source, range, WATCH);
      expect([rows.map(({ place }) => place), offset, total]).toEqual([all.slice(from, end), from, all.length]);
    }
    for (let at = 0; at <= all.length; at += ROWS_SHOWN) await expectRows({ after: all[at - 1] }, at, at + ROWS_SHOWN);
    for (let at = all.length; at >= 0; at -= ROWS_SHOWN)
      await expectRows({ before: all[at] ?? 'end' }, Math.max(at - ROWS_SHOWN, 0), at);
  });
  await fc.assert(property, { seed: 21, numRuns: 60 });
});

it('searches the values of items and not their JSON, and finds empty fields as the checks do', async () => {
  const items = [
    { name: 'Crème "brûlée"', offer: { price: 0 } },
    { name: 'a\\b\nc', offer: { price: null }, id: 12345678901234567890n },
    { name: ' ', tags: ['1+1 (new)'] },
  ];
  const { crawl, dataDir } = project({
    startUrls: [(await site({ '/': '' })).origin],
    *parse() {
      yield* items;
    },
  });
  const { run } = await crawl();
  const store = new Store(dataDir);
  onTestFinished(() => store.close());
  const find = async (filter) => (await listItems(store, run, filter, WATCH)).rows.map(({ place }) => place[1]);
  const searches = {
    'CRÈME "B': [0],
    'a\\b\n': [1],
    '1+1 (': [2],
    '4567890': [1],
    name: [],
    null: [],
    '":': [],
    '.': [],
  };
  for (const [search, found] of Object.entries(searches)) expect(await find({ search }), search).toEqual(found);
  expect(await find({ empty: 'name' })).toEqual([2]);
  expect(await find({ empty: 'offer.price' })).toEqual([1, 2]);
  expect(await find({ empty: 'offer.price', search: 'new' })).toEqual([2]);
  const { rows, columns } = await listItems(store, run, {}, WATCH);
  expect(rows[1].cells[columns.indexOf('id')]).toEqual({ kind: 'text', text: '12345678901234567890' });
});

it('masks the URLs in a text, and leaves JSON-LD and scripts as they are', () => {
  const harmless = '{"@context":"https://schema.org","@type":"Offer"} if(a&&key==1)b;token=c';
  expect(maskText(harmless)).toBe(harmless);
  expect(maskText('<a href="https://me:pw@a.test/?page=2&amp;api_key=abc">')).toBe(
    '<a href="https://a.test/?page=2&amp;api_key=***">',
  );
  expect(shorten('https://me:a-long-password@a.test/and/more', 20)).toBe('https://a.test/and/m…');
});

it('masks a secret that has an apostrophe, or that stands among the escapes of JSON', () => {
  addSecretValue('hunter2hunter2');
  onTestFinished(forgetSecrets);
  const harmless = String.raw`{'@context':'https://schema.org','@type':'Offer'} "https:\/\/a.test\/?a=1\u0026b=2\n"`;
  const texts = [
    [harmless, harmless],
    ["https://me:it's-mine@a.test/", 'https://a.test/'],
    ["<a href='/in?password=it's-mine'>", "<a href='/in?password=***'>"],
    [String.raw`"/p?page=2\u0026api_key=abc"`, '"/p?page=2&api_key=***"'],
    [String.raw`"https:\/\/me:pw@a.test\/hunter2hunter2\/p"`, '"https://a.test/***/p"'],
    [String.raw`["Key:\nhunter2hunter2\n\"hunter2hunter2\""]`, String.raw`["Key:\n***\n\"***\""]`],
  ];
  expect(texts.map(([text]) => [text, maskText(text)])).toEqual(texts);
});

it('shows only the start of a huge page, and says so', () => {
  const many = buildFrame(parse('<p>x'.repeat(40_000)));
  expect([many.nodes.length, many.isCut]).toEqual([60_000, true]);
  const long = buildFrame(parse(`<p>${'word '.repeat(1_000_000)}`));
  expect([long.nodes.at(-1).text.length, long.isCut]).toEqual([4_000_001, true]);
  const nested = buildFrame(parse('['.repeat(200_000) + ']'.repeat(200_000), { contentType: 'application/json' }));
  expect(nested.format).toBe('text');
});

describeWithShared('real pages', () => {
  it("keep weir's ids and their paragraphs, and lose every address and handler", () => {
    const { names, read } = realPages();
    for (const name of names.slice(0, 12)) {
      const page = parse(read(name));
      const elements = buildFrame(page).nodes.filter((node) => 'tag' in node);
      const paragraphs = elements.filter(({ tag }) => tag === 'p').map(({ id }) => id);
      expect(paragraphs, name).toEqual(page.css('p:not(video p, audio p, svg p)').nodes);
      expect(elements.filter(({ tag }) => /^(?:script|link|meta|base|iframe|form|object)$/.test(tag))).toEqual([]);
      const isActive = ([key, value]) =>
        /^(?:on|src|action|name$)/.test(key) || (key === 'href' && !value.startsWith('#'));
      expect(elements.flatMap(({ attributes }) => attributes).filter(isActive)).toEqual([]);
    }
  });
});
