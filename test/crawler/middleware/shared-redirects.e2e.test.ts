import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import { links, project, site, sleep, status } from '../../support/crawling.js';
import { parseLines, WEIR } from '../../support/harness.js';
import { editableSpider } from '../../support/reparsing.js';
import { GATES, itemsFor, PAGES, SHOP, sorted } from './shared-redirects.fixtures.js';

describe.each(Object.entries(GATES))('a gate that %s', (_, routes) => {
  it.each([{ concurrency: 1 }, { perHost: 12 }, { perHost: 2 }, { perHost: 4, cache: 'off' }])(
    'loses no page with %j',
    async (settings) => {
      const { origin } = await site({ ...routes(), '/': links(...PAGES) });
      const spider = project({ ...SHOP, startUrls: [origin] }, settings);
      const { items, failures } = await spider.crawl();
      expect([sorted(items), failures]).toEqual([itemsFor(PAGES), []]);
      if (settings.cache === 'off') return;
      expect(await spider.reparse()).toMatchObject({ items, failures: [] });
      const again = await spider.crawl({ cache: 'prefer' });
      expect([sorted(again.items), again.summary.requests]).toEqual([itemsFor(PAGES), 0]);
    },
  );

  it('loses no page that a reparse fetches', async () => {
    const { origin } = await site({ ...routes(), '/': links(...PAGES) });
    let wanted = [];
    const parse = function* (page) {
      for (const path of wanted) yield page.follow(path, this.product, path);
    };
    const { crawl, reparse } = project({ ...SHOP, parse, startUrls: [origin] }, { perHost: 12 });
    await crawl();
    wanted = PAGES;
    const { items, failures } = await reparse({}, { fetchMissing: true });
    expect([sorted(items), failures]).toEqual([itemsFor(PAGES), []]);
    expect(await reparse()).toMatchObject({ items, failures: [] });
  });

  it.each([{ concurrency: 1 }, { perHost: 4 }])('loses no page when the session ends, with %j', async (settings) => {
    const session = { id: '1' };
    const { origin } = await site({ ...routes(session), '/': links(...PAGES) });
    const product = function* (page, asked) {
      if (asked === '/p4') session.id = '2';
      yield* SHOP.product(page, asked);
    };
    const spider = project({ ...SHOP, product, startUrls: [origin] }, settings);
    const { items, failures } = await spider.crawl();
    expect([sorted(items), failures]).toEqual([itemsFor(PAGES), []]);
    expect(await spider.reparse()).toMatchObject({ items, failures: [] });
  });

  it.each(['reparse', 'crawl'])('loses no page if the session of a paused crawl ends before a %s', async (verb) => {
    const session = { id: '1' };
    const { origin } = await site({ ...routes(session), '/': links(...PAGES) });
    const spider = project({ ...SHOP, startUrls: [origin] }, { perHost: 4 });
    await spider.crawl({ maxPages: 4 });
    session.id = '2';
    await spider[verb]({ maxPages: null }, { fetchMissing: true });
    const { items, failures } = await spider.reparse();
    expect([sorted(items), failures]).toEqual([itemsFor(PAGES), []]);
  });

  it('loses no page that a reparse fetches, if it failed in the crawl', async () => {
    const working = { ...routes(), '/': links(...PAGES) };
    const served = { ...working, '/gate': status(503) };
    const { origin } = await site(served);
    const { crawl, reparse } = project({ ...SHOP, startUrls: [origin] }, { perHost: 12, retries: 0 });
    await crawl();
    Object.assign(served, working);
    const { items, failures } = await reparse({}, { fetchMissing: true });
    expect([sorted(items), failures]).toEqual([itemsFor(PAGES), []]);
    expect(await reparse()).toMatchObject({ items, failures: [] });
  });

  it('loses no page if a restart comes before the first request for it', async () => {
    const { '*': page, ...others } = routes();
    const pages = PAGES.slice(0, 3);
    // The first two pages are turned away within one delay.
    const late = (response, nth, request) => sleep(nth === 1 ? 150 : 0).then(() => page(response, nth, request));
    const { origin } = await site({ ...others, '*': page, '/p0': late, '/': links(...pages) });
    const spider = project({ ...SHOP, startUrls: [origin] }, { perHost: 2, delayMs: 100 });
    const { items, failures } = await spider.crawl();
    expect([sorted(items), failures]).toEqual([itemsFor(pages), []]);
    expect(await spider.reparse()).toMatchObject({ items, failures: [] });
  });
});

describe('pages behind one gate', () => {
  it(
    'outlast kills, re-parse alike on threads, and are no change from one crawl to the next',
    { timeout: 300_000 },
    async () => {
      const routes = GATES['admits to one page at a time, with no cookie']();
      let onGate = () => {};
      const { origin } = await site({
        '/': links(...PAGES),
        '*': routes['*'],
        '/gate': (response) => (onGate(), routes['/gate'](response)),
      });
      const spider = editableSpider(
        origin,
        `parallel = true;
      *parse(page: Page) { for (const link of page.css('a')) yield page.follow(link, this.product, link.attrs.href); }
      *product(page: Page, asked: string) { yield { asked, got: page.get('h1::text') }; }`,
      );
      for (let left of [0, 3, 2]) {
        const child = spawn(process.execPath, [WEIR, 'crawl', 'test', '-o', 'out.jsonl'], { cwd: spider.folder });
        onGate = () => left-- === 0 && child.kill('SIGKILL');
        expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);
      }
      await spider.crawl('-o', 'out.jsonl');
      expect(sorted(parseLines(spider.read('out.jsonl')))).toEqual(itemsFor(PAGES));
      expect((await spider.reparse('--workers', '2', '-o', '-')).stdout).toBe(spider.read('out.jsonl'));
      await spider.crawl('-s', 'concurrency=1');
      expect((await spider.run('diff', '1', '3')).stdout).toContain('No changes');
    },
  );
});
