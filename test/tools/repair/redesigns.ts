/** A site that is crawled before and after a redesign, and the spider that is repaired from the two crawls. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parseLines, scratchFolder, serve, spiderSource, weir } from '../../support/harness.js';

const THINGS = 'kettle ladle basket lantern trowel mallet flask bench sieve planter clamp hamper stool'.split(' ');

/** On day 1, every fifth product has another price. */
export function product(id, day = 0) {
  const price = (10 + ((id * 37) % 83) + (day === 1 && id % 5 === 0 ? (id % 2 === 0 ? -3 : 2) : 0)).toFixed(2);
  const listPrice = id % 3 === 0 ? (Number(price) + 20).toFixed(2) : price;
  return { id, name: `Oak ${THINGS[id % THINGS.length]} ${id}`, sku: `AB-${1000 + id * 7}`, price, listPrice };
}

export const each = (list, write) => list.map(write).join('');

/**
 * `pages` has the product page's markup on each day, and `listings` the first page's. The spider is given as the
 * `item` of its product pages, as its `members`, or by a function `files` that gets the members which start it.
 */
export async function redesign({ size = 15, pages, listings, members, item, files = {}, args = [], path }) {
  let day = 0;
  const ids = Array.from({ length: size }, (_, at) => at + 1);
  const days = [0, 1].map((on) => ids.map((id) => ({ ...product(id, on), href: path?.(id, on) ?? `/p/${id}` })));
  const site = await serve((request, response) => {
    const all = days[day];
    const shown = all.find(({ href }) => href === request.url);
    const listing = listings?.[day] ?? (() => each(all, ({ href, name }) => `<a class="p" href="${href}">${name}</a>`));
    const html = shown ? (pages?.[day](shown) ?? '') : request.url === '/robots.txt' ? '' : listing(all, request.url);
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(`<!doctype html>${html}`);
  });
  const start = `  settings = { delayMs: 0, proxy: 'off' };\n  startUrls = ['${site.origin}/'];`;
  const usual = `  *parse(page: Page) { yield* page.followAll(page.css('a.p'), this.product); }
  *product(page: Page) { yield ${item}; }`;
  const given = typeof files === 'function' ? files(start) : files;
  const folder = scratchFolder({
    ...(typeof files === 'function' ? {} : { 'spiders/test.ts': spiderSource(`${start}\n${members ?? usual}`) }),
    ...given,
  });
  const run = (command, ...rest) => weir(folder, [command, 'test', ...rest]);
  expect(await run('crawl', ...args)).toMatchObject({ status: 0 });
  day = 1;
  return {
    folder,
    run,
    crawled: await run('crawl', ...args),
    read: (file = 'spiders/test.ts') => readFileSync(join(folder, file), 'utf8'),
    async repair(...flags) {
      const { stdout, stderr, status } = await run('repair', '--json', ...flags);
      expect(stderr).toBe('');
      const report = JSON.parse(stdout);
      const outcomes = Object.fromEntries(report.queries.map((one) => [one.query, one.replacement ?? one.status]));
      return { ...report, status, outcomes };
    },
    items: async () => parseLines((await run('reparse', '-O', '-')).stdout),
  };
}
