import { expect, it, onTestFinished, vi } from 'vitest';
import { ReadAhead } from '../../../src/crawler/replay/read-ahead.js';
import { WorkSharing } from '../../../src/crawler/replay/work-sharing.js';
import { Store } from '../../../src/crawler/storage/store.js';
import { links, project, range, redirect, site, sleep, status } from '../../support/crawling.js';

const PAGES = 260;
/** With these, the crawl is larger than what the thread may hold. */
const FILLER = `<p>${'word '.repeat(16_000)}`;

/** Two callbacks share some pages, and each changes the bytes that it gets. */
const SPIDER = {
  *parse(page) {
    yield { url: page.url, by: 'parse', heading: page.get('h1::text'), type: page.headers['content-type'] };
    yield* page.followAll(page.links());
    yield* page.followAll(page.links({ allow: /0$/ }), this.other);
    page.body.fill(0);
  },
  *other(page) {
    yield { url: page.url, by: 'other', heading: page.get('h1::text') };
    page.body.fill(0);
  },
  *onError({ url, reason }) {
    yield { url, reason };
  },
};

async function crawlSite(members = {}) {
  const host = await site({
    '/': links('/moved', '/gone', '/broken', ...range(PAGES, (n) => `/p${n}`)),
    '/moved': redirect('/target'),
    '/gone': status(404),
    '/broken': (response) => void response.destroy(),
    '*': (_response, _nth, { url }) => `<h1>${url}</h1>${FILLER}`,
  });
  const own = project({ startUrls: [`${host.origin}/`], ...SPIDER, ...members }, { retries: 0 });
  return { ...own, crawled: await own.crawl() };
}

it("gives each of the crawl's pages once, and none where a request had no response", async () => {
  const { dataDir, crawled } = await crawlSite();
  const store = new Store(dataDir);
  const ahead = new ReadAhead();
  ahead.start(dataDir, crawled.run.id);
  onTestFinished(() => ahead.close().then(() => store.close()));
  const requests = [...store.historyOf(crawled.run).requests()];
  expect(requests.slice(0, -1).filter(({ hadNoResponse }) => hadNoResponse)).toHaveLength(1);
  // With the last 32 still wanted, a miss doesn't send the thread ahead.
  const waitFor = (position) =>
    vi.waitUntil(() => ahead.take(position, position - 32), { timeout: 20_000, interval: 1 });
  for (const { position, fingerprint, hadNoResponse } of requests) {
    if (hadNoResponse === true) continue;
    const { body, ...head } = await waitFor(position);
    const { body: stored, request: _, ...storedHead } = await store.cache.get(crawled.run.id, fingerprint);
    expect([head, body.equals(stored)]).toEqual([storedHead, true]);
    // The one before it has been given, or had no response.
    expect(ahead.take(position - 1, position - 32)).toBeUndefined();
  }
});

it.each([false, true])('leaves the items of a reparse as they were (parallel: %s)', async (parallel) => {
  const take = vi.spyOn(ReadAhead.prototype, 'take');
  // Threads could not load this spider, and would end the reading ahead.
  vi.spyOn(WorkSharing.prototype, 'needsThreads').mockReturnValue(false);
  onTestFinished(() => void vi.restoreAllMocks());
  const hasTaken = () => take.mock.results.some(({ value }) => value !== undefined);
  const { crawled, reparse } = await crawlSite({
    parallel,
    async *parse(page) {
      // The thread gets time to start.
      if (take.mock.calls.length > 0 && !hasTaken()) await sleep(25);
      yield* SPIDER.parse.call(this, page);
    },
  });
  expect(crawled.items).toHaveLength(PAGES * 1.1 + 4);
  expect((await reparse()).items).toEqual(crawled.items);
  expect(hasTaken()).toBe(true);
  const { items } = await reparse({}, { everyPage: 'other' });
  expect(items.slice(1).map(({ url, heading }) => url.endsWith(heading))).toEqual(range(PAGES + 1, () => true));
});
