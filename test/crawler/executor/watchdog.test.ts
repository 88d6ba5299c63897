import { describe, expect, it } from 'vitest';
import { links, project, site, sleep } from '../../support/crawling.js';
import { weir } from '../../support/harness.js';
import { CRAWL, limit, pathsIn, shop } from './watchdog.fixtures.js';

describe('a callback that spins in a crawl', () => {
  it('has its line named, and its page tried again once the spider is mended', async () => {
    const { folder, mend } = await shop('for (;;);');
    expect((await weir(folder, [...CRAWL, ...limit(1000)])).stderr).toMatch(/at Test\.parse \(a\.ts:\d+/);
    mend();
    expect(await weir(folder, [...CRAWL, ...limit(1000)])).toMatchObject({ status: 0 });
    expect(pathsIn(folder)).toEqual(['/', '/a', '/b', '/bad']);
  });
});

describe('a callback that never settles', () => {
  const paths = ['/', '/a', '/b'];

  it('fails its page, and is run no further, while the crawl goes on', async () => {
    const { origin } = await site({ '/': links('/a', '/bad', '/b'), '*': '' });
    let hasEnded = false;
    async function* parse(page) {
      try {
        while (page.url.endsWith('bad')) yield await sleep(20).then(() => ({ path: 'more' }));
      } finally {
        hasEnded ||= page.url.endsWith('bad');
      }
      yield { path: new URL(page.url).pathname };
      yield* page.followAll(page.css('a'));
    }
    const result = await project({ startUrls: [`${origin}/`], parse }).crawl({ callbackTimeoutMs: 500 });
    expect([result.paths.toSorted(), result.hasFailed]).toEqual([paths, true]);
    expect(result.failures).toMatchObject([
      { kind: 'callback', message: expect.stringContaining(`${origin}/bad seems stuck`) },
    ]);
    await expect.poll(() => hasEnded).toBe(true);
  });
});

it("fails a request whose middleware never answers, but doesn't count the wait for next()", async () => {
  const { origin } = await site({ '/slow': () => sleep(1200).then(() => ''), '*': '' });
  const { paths, failures } = await project({
    startUrls: [`${origin}/slow`, `${origin}/bad`],
    middleware: [(request, next) => (request.url.endsWith('bad') ? new Promise(() => {}) : next(request))],
  }).crawl({ callbackTimeoutMs: 600 });
  expect(paths).toEqual(['/slow']);
  expect(failures).toMatchObject([{ message: expect.stringContaining(`middleware on ${origin}/bad seems stuck`) }]);
});
