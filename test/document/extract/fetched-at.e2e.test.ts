import { expect, it } from 'vitest';
import { parse } from '../../../src/index.js';
import { coordinator, launch } from '../../crawler/cluster/support.js';
import { links, range, site } from '../../support/crawling.js';
import { readItems, scratchFolder, spiderSource } from '../../support/harness.js';
import { describeWithRedis, startRedis } from '../../support/redis.js';
import { editableSpider } from '../../support/reparsing.js';

const PAGE = `<time>2 hours ago</time>${links(...range(5, (index) => `/p${index}`))}`;
const CALLBACK = `*parse(page) {
  yield { url: page.url, fetchedAt: page.fetchedAt, posted: page.css('time').date() };
  yield* page.followAll(page.css('a'));
}`;
const byUrl = (items) => items.toSorted((a, b) => a.url.localeCompare(b.url));

function expectFetchedSince(start: number, items) {
  expect(items).toHaveLength(6);
  for (const { fetchedAt, posted } of items) {
    expect(Date.parse(fetchedAt)).toBeGreaterThanOrEqual(start);
    expect(Date.parse(fetchedAt)).toBeLessThan(Date.now() + 60_000);
    expect(Date.parse(fetchedAt) - Date.parse(posted)).toBe(7_200_000);
  }
}

it('is the present for a parsed page, or the option', () => {
  const start = Date.now();
  expect(parse('').fetchedAt.getTime()).toBeGreaterThanOrEqual(start);
  expect(parse('', { fetchedAt: '2025-03-04' }).fetchedAt).toEqual(new Date('2025-03-04'));
  expect(() => parse('', { fetchedAt: 'yesterday' })).toThrow('must be a Date');
});

it.each(['', 'middleware = [(request, next) => next(request)];'])(
  'is the same in a reparse, inline and on threads %s',
  async (members) => {
    const { origin } = await site({ '*': PAGE });
    const spider = editableSpider(origin, `parallel = true; ${members} ${CALLBACK}`);
    const start = Date.now();
    await spider.crawl('-O', 'crawled.jsonl');
    const crawled = readItems(spider.folder, 'crawled.jsonl');
    expectFetchedSince(start, crawled);
    for (const workers of ['0', '2']) {
      expect(await spider.reparse('--workers', workers, '-O', 'reparsed.jsonl')).toMatchObject({ status: 0 });
      expect(readItems(spider.folder, 'reparsed.jsonl')).toEqual(crawled);
    }
  },
);

describeWithRedis('on a worker whose clock is wrong', () => {
  it("is the coordinator's time, and the same in a reparse", async () => {
    const [{ origin }, redis] = await Promise.all([site({ '*': PAGE }), startRedis()]);
    const members = `parallel = true; startUrls = ['${origin}/']; settings = { delayMs: 0, robots: false };`;
    const files = { 'spiders/test.ts': spiderSource(members + CALLBACK) };
    const skew = 'data:text/javascript,const { now } = Date; Date.now = () => now() - 86_400_000;';
    launch(scratchFolder(files), ['worker', 'test', '--cluster', redis.url], { nodeFlags: ['--import', skew] });
    const project = coordinator(redis.url, origin, files);
    const start = Date.now();
    expect(await project.crawl().ended).toMatchObject({ status: 0 });
    const crawled = byUrl(project.items());
    expectFetchedSince(start, crawled);
    expect(await project.reparse().ended).toMatchObject({ status: 0 });
    expect(byUrl(project.items())).toEqual(crawled);
  });
});
