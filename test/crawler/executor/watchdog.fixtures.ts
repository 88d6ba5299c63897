import { links, site } from '../../support/crawling.js';
import { readItems, scratchFolder, spiderSource, writeFiles } from '../../support/harness.js';

export const CRAWL = ['crawl', 'a.ts', '-o', 'out.jsonl'];
export const limit = (ms) => ['-s', `callbackTimeoutMs=${ms}`];
export const pathsIn = (folder) =>
  readItems(folder, 'out.jsonl')
    .map(({ path }) => String(path))
    .toSorted();

/** The neighbours of `/bad` are waiting in their callbacks when it misbehaves. */
export async function shop(misdeed, members = '') {
  const { origin } = await site({
    '/': links('/a', '/bad', '/b', '/gone'),
    '/gone': undefined,
    '/a': '',
    '/b': '',
    '/bad': '',
  });
  const source = (code) =>
    spiderSource(`startUrls = ['${origin}/']; settings = { delayMs: 0, perHost: 8, robots: false }; checks = false;
    async *parse(page) {
      const path = new URL(page.url).pathname;
      if (path === '/bad') { ${code} }
      else if (path !== '/') await new Promise((done) => setTimeout(done, 150));
      yield { path };
      yield* page.followAll(page.css('a'));
    }
    ${members}`);
  const folder = scratchFolder({ 'a.ts': source(misdeed) });
  return { origin, folder, mend: () => writeFiles(folder, { 'a.ts': source('') }) };
}
