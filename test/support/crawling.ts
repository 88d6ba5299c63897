/** Crawls in this process, against loopback servers that keep a log. */
import { existsSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { crawl } from '../../src/crawler/engine/crawl.js';
import { planOutputs } from '../../src/crawler/feeds/outputs.js';
import { Signals } from '../../src/crawler/model/signals.js';
import { reparse } from '../../src/crawler/replay/reparse.js';
import { resolveSettings } from '../../src/crawler/spider/settings.js';
import { Spider } from '../../src/crawler/spider/spider.js';
import { readItems, scratchFolder, serve } from './harness.js';

type Route = string | ((response: ServerResponse, nth: number, request: IncomingMessage) => unknown);

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const links = (...hrefs) => hrefs.map((href) => `<a href="${href}">link</a>`).join('');
export const range = (length, make = (index) => index) => Array.from({ length }, (_, index) => make(index));
export const status =
  (code, headers = {}) =>
  (response) =>
    response.writeHead(code, headers).end(`status ${code}`);
export const redirect = (location, code = 302, headers = {}) => status(code, { location, ...headers });

/** Routes go by path, and `*` takes the rest but for robots.txt. `nth` counts the requests for one URL from 1. */
export async function site(routes: Record<string, Route>) {
  const log = [];
  const load = { now: 0, most: 0 };
  const hits = (url) => log.filter((entry) => entry.url === url);
  const server = await serve(async (request, response) => {
    const { url, method, headers } = request;
    const entry = { url, method, headers, at: performance.now(), inFlight: ++load.now, body: '' };
    log.push(entry);
    load.most = Math.max(load.most, load.now);
    response.on('close', () => load.now--);
    const nth = hits(url).length;
    entry.body = await text(request).catch(() => '');
    const route = routes[url.split('?')[0]] ?? (url === '/robots.txt' ? undefined : routes['*']) ?? status(404);
    response.setHeader('content-type', 'text/html');
    const body = typeof route === 'string' ? route : await route(response, nth, request);
    if (typeof body === 'string') response.end(body);
  });
  return { ...server, log, load, hits, urls: () => log.map(({ url }) => String(url)) };
}

/** By default it yields each page's path, and follows each link. */
class TestSpider extends Spider {
  name = 'test';

  *parse(page) {
    yield { path: new URL(page.url).pathname };
    yield* page.followAll(page.css('a'));
  }
}

/** A store of its own, and a spider with the given members. */
export function project(members, baseSettings = {}) {
  const folder = scratchFolder();
  let outputs = 0;

  async function run(perform, overrides, { signal = new AbortController().signal, args = {}, ...rest }) {
    const base = { delayMs: 0, retryDelayMs: 1, robots: false, dataDir: join(folder, '.weir'), ...baseSettings };
    const settings = resolveSettings([{ origin: 'test', values: { ...base, ...overrides } }]);
    const output = `${outputs++}.jsonl`;
    const [failures, notes] = [[], []];
    const result = await perform({
      loaded: { spider: Object.assign(new TestSpider(), members), file: fileURLToPath(import.meta.url) },
      args,
      settings,
      overridden: Object.keys(overrides),
      outputs: await planOutputs({ append: [], replace: [join(folder, output)] }, settings),
      signal,
      signals: new Signals().on('failure', (each) => failures.push(each)).on('note', (line) => notes.push(line)),
      fresh: false,
      ...rest,
    });
    const items = existsSync(join(folder, output)) ? readItems(folder, output) : [];
    return { ...result, items, paths: items.map(({ path }) => path), failures, notes };
  }

  return {
    dataDir: join(folder, '.weir'),
    crawl: (settings = {}, options = {}) => run(crawl, settings, options),
    reparse: (settings = {}, options = {}) => run(reparse, settings, options),
  };
}

export const crawlFrom = (urls, settings = {}) => project({ startUrls: [urls].flat() }).crawl(settings);
