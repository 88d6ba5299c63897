import { randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { Store } from '../../../src/crawler/storage/store.js';
import { Request } from '../../../src/document/request/request.js';
import { links, project, range, redirect, site } from '../../support/crawling.js';

async function reading(dataDir, read) {
  const store = new Store(dataDir);
  try {
    return await read(store);
  } finally {
    await store.close();
  }
}

it('resumes only the same arguments, and --fresh leaves the old run its pages and items', async () => {
  const host = await site({ '/': (_, nth) => `${nth}${links('/a')}`, '/a': '' });
  const { crawl, dataDir } = project({ startUrls: [host.origin] });
  const runOf = async (options) => (await crawl({ maxPages: 1 }, options)).run.id;
  expect([
    await runOf({}),
    await runOf({ args: { x: '1' } }),
    await runOf({ fresh: true }),
    await runOf({}),
    await runOf({}),
  ]).toEqual([1, 2, 3, 3, 4]);
  await reading(dataDir, async (store) => {
    const first = store.crawlsOf('test').at(-1);
    expect([...store.historyOf(first).itemsAfter(-1)]).toEqual([{ position: 0, items: ['{"path":"/"}'] }]);
    for await (const { body } of store.responsesOf(first)) expect(String(body)).toBe(`1${links('/a')}`);
  });
  expect.assertions(3);
});

it("gives each of a crawl's responses once, and each visit's parent", async () => {
  const host = await site({ '/': links('/old'), '/old': redirect('/new') });
  const { crawl, dataDir } = project({
    start() {
      return [new Request(host.origin), new Request(host.origin, { callback: this.other })];
    },
    other: () => [],
  });
  const { run } = await crawl({ concurrency: 1 });
  await reading(dataDir, async (store) => {
    const statuses = [];
    for await (const { status } of store.responsesOf(run)) statuses.push(status);
    expect(statuses).toEqual([200, 302, 404]);
    expect(Array.from(store.historyOf(run).requests(), ({ parent }) => parent)).toEqual([undefined, undefined, 0, 2]);
  });
});

it('forgets a run whose start() threw at once', async () => {
  const { crawl, dataDir } = project({ startUrls: ['example'] });
  await expect(crawl()).rejects.toThrow('needs an absolute http or https URL');
  expect(await reading(dataDir, (store) => store.crawlsOf('test'))).toEqual([]);
});

it('gives back every body of a crawl of large pages, and of pages that do not compress', async () => {
  const bodies = range(12, (n) => (n % 3 === 0 ? randomBytes(700_000) : Buffer.from(`<p>${n % 5}`.repeat(n * 30_000))));
  const host = await site({ '*': (response, _, { url }) => void response.end(bodies[url.slice(1)]) });
  const { crawl, dataDir } = project({ startUrls: range(12, (n) => `${host.origin}/${n}`), parse: () => [] });
  const { run } = await crawl({ perHost: 8 });
  await reading(dataDir, async (store) => {
    const intact = [];
    for await (const { url, body } of store.responsesOf(run)) intact.push(bodies[url.split('/').at(-1)].equals(body));
    expect(intact).toEqual(range(12, () => true));
  });
});
