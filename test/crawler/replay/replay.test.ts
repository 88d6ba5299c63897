import { expect, it } from 'vitest';
import { Request } from '../../../src/document/request/request.js';
import { links, project, range, site, sleep } from '../../support/crawling.js';

const noting = {
  *parse(page, from) {
    const path = new URL(page.url).pathname;
    yield { path, from };
    yield* page.followAll(page.css('a'), this.parse, path);
  },
};

it('gives each page the data of the parent that won in the crawl', async () => {
  const host = await site({
    '/': links(...range(8, (n) => `/list${n}`)),
    '*': async (_response, _nth, { url }) => {
      if (!url.startsWith('/list')) return '';
      const n = Number(url.at(-1));
      await sleep((8 - n) * 15);
      return links(`/p${n}`, `/p${n + 1}`, '/shared');
    },
  });
  const { crawl, reparse } = project({ ...noting, startUrls: [host.origin] }, { perHost: 8 });
  const { items } = await crawl();
  expect(items).toHaveLength(19);
  expect((await reparse()).items).toEqual(items);
});

it('lets a link beat a late start request, as it did in the crawl', async () => {
  const host = await site({ '/': links('/late'), '/late': '' });
  async function* start() {
    yield new Request(host.origin, { data: 'start' });
    while (host.log.length < 2) await sleep(5);
    yield new Request(`${host.origin}/late`, { data: 'start' });
  }
  const { crawl, reparse } = project({ ...noting, start });
  for (const run of [crawl, reparse])
    expect((await run()).items).toEqual([
      { path: '/', from: 'start' },
      { path: '/late', from: '/' },
    ]);
});

it('gives the items of an unfinished crawl, and names the rest as missing', async () => {
  const host = await site({ '/': links(...range(9, (n) => `/${n}`)), '*': '' });
  const { crawl, reparse } = project({ startUrls: [host.origin] }, { perHost: 8 });
  const { items } = await crawl({ maxItems: 3 });
  expect(await reparse()).toMatchObject({ items, summary: { failures: [{ kind: 'missing', count: 7 }] } });
});

it('runs a mended callback on the page that it threw on', async () => {
  const host = await site({ '/': '<p>text' });
  const members = { startUrls: [host.origin], parse: (page) => [{ text: page.get('h1::text').trim() }] };
  const { crawl, reparse } = project(members);
  expect(await crawl()).toMatchObject({ items: [], hasFailed: true });
  members.parse = (page) => [{ text: page.get('p::text') }];
  expect(await reparse()).toMatchObject({ items: [{ text: 'text' }], hasFailed: false });
});

it('keeps its order when the waiting visits outgrow memory, and links beat start requests there', async () => {
  const pages = 150;
  const padding = 'x'.repeat(100_000);
  let onLink;
  const linkIsMade = new Promise((resolve) => (onLink = resolve));
  const { origin } = await site({ '*': '' });
  const { crawl, reparse } = project({
    async *start() {
      yield new Request(`${origin}/0`, { data: { from: 'start' } });
      // In the crawl, the first page's links get in first.
      if (this.args.waits === 'yes') await linkIsMade;
      for (const n of range(pages))
        yield new Request(`${origin}/${(n * 37) % pages}`, { data: { from: 'start', padding }, priority: n % 7 });
    },
    *parse(page, { from }) {
      yield { path: new URL(page.url).pathname, from };
      if (from === 'link') onLink();
      if (page.url !== `${origin}/0`) return;
      for (const n of range(pages))
        yield new Request(`${origin}/${n * 2}`, { data: { from: 'link', padding }, priority: n % 5 });
    },
  });
  const { items } = await crawl({}, { args: { waits: 'yes' } });
  expect(items.filter(({ from }) => from === 'link')).toHaveLength(pages - 1);
  expect((await reparse({}, { args: { waits: 'no' } })).items).toEqual(items);
});
