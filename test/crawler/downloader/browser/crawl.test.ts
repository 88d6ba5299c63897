import { expect, it } from 'vitest';
import { CrawlSpider, parse, Request, SitemapSpider } from '../../../../src/index.js';
import { project, site } from '../../../support/crawling.js';
import { NO_BROWSER } from './support.js';

it('refuses a render option that it does not understand', async () => {
  expect(() => new Request('http://a.test/', { render: { waitfor: 'p' } })).toThrow("{ waitFor: 'a CSS selector' }");
  await expect(project({ render: 'yes' }).crawl()).rejects.toThrow('render must be true, false');
  await expect(project({ render: { waitFor: 'p[' } }).crawl()).rejects.toThrow('Invalid CSS selector');
});

it('stops the run, with nothing sent, if Chromium is missing or does not start', async () => {
  const server = await site({ '*': 'page' });
  const start = () => [new Request(server.origin, { form: { a: 1 }, render: true })];
  const spider = project({ start, middleware: [(request, next) => next(request)] });
  await expect(spider.crawl(NO_BROWSER)).rejects.toThrow(
    'the chromium setting names /no/such/chromium, which is not there',
  );
  // The POST was not sent, so it is tried again.
  await expect(spider.crawl({ chromium: process.execPath })).rejects.toThrow('could not be started');
  expect(server.urls()).toEqual([]);
});

it('renders the pages that rules and sitemaps lead to, and not the sitemaps', () => {
  const page = parse('<a href=/p></a>', { url: 'http://a.test/', contentType: 'text/html' });
  const rules = [{ render: { waitFor: 'h1' } }];
  expect(Object.assign(new CrawlSpider(), { rules }).followRules(page)).toMatchObject(rules);
  const sitemaps = Object.assign(new SitemapSpider(), { render: true });
  expect(['/', '/map.xml'].map((path) => sitemaps.sitemapRequest(`http://a.test${path}`).render)).toEqual([
    false,
    false,
  ]);
});

it.each([
  [{ action: [] }, 'It has no option "action". Did you mean "actions"?'],
  [{ actions: { click: 'a' } }, 'render.actions must be a list'],
  [{ actions: [async () => {}] }, 'render.actions[0] must be plain data'],
  [
    { actions: [{ click: 'a' }, { clik: 'a' }] },
    'render.actions[1] has the unknown action "clik". Did you mean "click"?',
  ],
  [{ actions: [{ click: 'a', waitFor: 'p' }] }, 'has both click and waitFor'],
  [{ actions: [{ click: 'a', time: 2 }] }, 'has no option "time". Did you mean "times"?'],
  [{ actions: [{ click: 'a', times: Infinity }] }, 'times must be a whole number from 1 to 10000, not Infinity'],
  [{ actions: [{ click: 'a[' }] }, 'Invalid CSS selector'],
  [{ actions: [{ scroll: 'down' }] }, "scroll must be 'end', not 'down'"],
  [{ actions: [{ fill: '#q' }] }, 'value must be a string, not undefined'],
  [{ actions: [{ press: 'Return' }] }, 'press must be a character or one of Enter,'],
  [{ capture: /api/ }, 'render.capture must be a part of a URL'],
  [{ screenshot: 'a.png' }, 'render.screenshot must be true or false'],
])('refuses %j before the first request', async (render, words) => {
  const { origin, log } = await site({});
  const error = await project({ startUrls: [origin], render })
    .crawl()
    .catch((thrown) => thrown);
  expect([error.message, log]).toEqual([expect.stringContaining(words), []]);
});
