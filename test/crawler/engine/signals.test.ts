import { expect, it } from 'vitest';
import { Signals } from '../../../src/crawler/model/signals.js';
import { links, project, range, redirect, site, sleep, status } from '../../support/crawling.js';

/** Logs each of some signals by its name, with what `describe` makes of its arguments. */
function listen(describers) {
  const [signals, log] = [new Signals(), []];
  for (const [name, describe] of Object.entries(describers))
    signals.on(name, (...facts) => log.push(`${name} ${describe(...facts)}`.trim()));
  return { signals, log };
}

const pathOf = (url) => new URL(url).pathname;
const bare = () => '';

it("tells of a request's life in order, in a crawl and in its reparse", async () => {
  const { origin } = await site({
    '/': links('/flaky'),
    '/flaky': (response, nth) => status(nth === 1 ? 500 : 404)(response),
  });
  const shop = project({ startUrls: [`${origin}/`], checks: false });
  const describers = {
    runStarted: ({ kind }, isResumed) => `${kind} ${isResumed}`,
    startRequestRead: ({ url }) => pathOf(url),
    requestSent: bare,
    requestRetried: bare,
    committing: ({ request }, { items, requests }) => `${pathOf(request.url)} ${items.length} ${requests.length}`,
    failure: ({ reason }, count) => `${reason} ${count}`,
    engineStopped: bare,
  };
  const [crawled, reparsed] = [listen(describers), listen(describers)];
  await shop.crawl({ concurrency: 1 }, { signals: crawled.signals });
  await shop.reparse({}, { signals: reparsed.signals });
  const [first, last] = ['committing / 1 1', ['committing /flaky 0 0', 'failure HTTP 404 1', 'engineStopped']];
  const tries = ['requestSent', 'requestRetried', 'requestSent'];
  expect(crawled.log).toEqual([
    'runStarted crawl false',
    'startRequestRead /',
    'requestSent',
    first,
    ...tries,
    ...last,
  ]);
  expect(reparsed.log).toEqual(['runStarted reparse false', 'startRequestRead /', first, ...last]);
});

it('tells of what is dropped, which is what the stats count', async () => {
  const { origin } = await site({
    '/': links('/a', '/a', '/old', 'http://elsewhere.invalid/'),
    '/a': links('/deep'),
    '/old': redirect('/a', 301),
  });
  const { signals, log } = listen({
    requestsDropped: (reason, count) => `${reason} ${count}`,
    redirectMerged: (from, to) => `${pathOf(from)} ${pathOf(to)}`,
  });
  const shop = project({ startUrls: [`${origin}/`], allowedDomains: ['127.0.0.1'] });
  const { summary } = await shop.crawl({ concurrency: 1, maxDepth: 1 }, { signals });
  expect(log).toEqual([
    'requestsDropped offsite 1',
    'requestsDropped duplicateRequests 1',
    'requestsDropped tooDeep 1',
    'redirectMerged /old /a',
  ]);
  expect(summary).toMatchObject({ offsite: 1, duplicateRequests: 1, tooDeep: 1, merged: { count: 1 }, requests: 3 });
});

it('stops at a fault that any part emits, and resumes with each item once', async () => {
  const paths = range(5, (n) => `/${n}`);
  const { origin, urls } = await site({ '/': links(...paths), '*': '' });
  const shop = project({ startUrls: [`${origin}/`] });
  const signals = new Signals();
  signals.once('itemsWritten', () => signals.emit('fault', new Error('out of luck')));
  await expect(shop.crawl({ concurrency: 1 }, { signals })).rejects.toThrow('out of luck');
  expect(urls()).toEqual(['/']);
  expect((await shop.crawl({ concurrency: 1 })).paths).toEqual(['/', ...paths]);
});

it('has no more requests under way than the concurrency and its backlog, however slow the callbacks are', async () => {
  const { origin } = await site({ '*': '' });
  const signals = new Signals();
  let [underWay, most] = [0, 0];
  signals.on('requestSent', () => (most = Math.max(most, ++underWay))).on('committing', () => underWay--);
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const shop = project({
    startUrls: range(30, (n) => `${origin}/${n}`),
    async *parse({ url }) {
      // Long enough for an eleventh request to leave, if one could.
      if (most >= 10) void sleep(50).then(release);
      await released;
      yield { url };
    },
  });
  expect((await shop.crawl({ concurrency: 2 }, { signals })).items).toHaveLength(30);
  expect(most).toBe(10);
});

it('stops for a fault that comes while the spider opens', async () => {
  const { origin, log } = await site({ '/': '' });
  const signals = new Signals();
  const open = () => void signals.emit('fault', new Error('too early'));
  await expect(project({ startUrls: [`${origin}/`], open }).crawl({}, { signals })).rejects.toThrow('too early');
  expect(log).toEqual([]);
});
