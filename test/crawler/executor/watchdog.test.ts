import { describe, expect, it } from 'vitest';
import { links, project, range, site, sleep } from '../../support/crawling.js';
import { readItems, scratchFolder, spiderSource, weir, writeFiles } from '../../support/harness.js';
import { launch } from '../cluster/support.js';

const CRAWL = ['crawl', 'a.ts', '-o', 'out.jsonl'];
const limit = (ms) => ['-s', `callbackTimeoutMs=${ms}`];
const pathsIn = (folder) =>
  readItems(folder, 'out.jsonl')
    .map(({ path }) => String(path))
    .toSorted();

/** The neighbours of `/bad` are waiting in their callbacks when it misbehaves. */
async function shop(misdeed, members = '') {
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

describe('a callback that spins in a crawl', () => {
  it.each([
    ['at once', 'for (;;);'],
    [
      'in a pattern after an await',
      "await new Promise((done) => setTimeout(done, 50)); /(a+)+$/.test('a'.repeat(60) + '!');",
    ],
    ['through promises', 'for (;;) await null;'],
  ])('%s is named, and the resume goes on without its page', async (_, code) => {
    const { origin, folder } = await shop(code);
    const first = await weir(folder, [...CRAWL, ...limit(1000)]);
    expect(first).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`Test.parse on ${origin}/bad seems stuck`),
    });
    expect(first.stderr).not.toContain('debugger');
    const second = await weir(folder, [...CRAWL, ...limit(1000)]);
    expect(second).toMatchObject({ status: 1, stderr: expect.stringContaining(`Gave up on ${origin}/bad`) });
    expect(pathsIn(folder)).toEqual(['/', '/a', '/b']);
  });

  it('has its line named, and its page tried again once the spider is mended', async () => {
    const { folder, mend } = await shop('for (;;);');
    expect((await weir(folder, [...CRAWL, ...limit(1000)])).stderr).toMatch(/at Test\.parse \(a\.ts:\d+/);
    mend();
    expect(await weir(folder, [...CRAWL, ...limit(1000)])).toMatchObject({ status: 0 });
    expect(pathsIn(folder)).toEqual(['/', '/a', '/b', '/bad']);
  });

  it.each(['SIGINT', 'SIGTERM'])('obeys one %s that comes as the spin begins', async (signal) => {
    const { origin, folder, mend } = await shop("console.error('spinning'); for (;;);");
    const run = launch(folder, [...CRAWL, ...limit('none')]);
    await run.says('spinning');
    run.kill(signal);
    expect(await run.ended).toMatchObject({
      status: 130,
      output: expect.stringContaining(`${origin}/bad seems stuck`),
    });
    mend();
    expect(await weir(folder, CRAWL)).toMatchObject({ status: 0 });
    expect(pathsIn(folder)).toEqual(['/', '/a', '/b', '/bad']);
  });
});

it.each([
  ['start()', '*start() { for (;;); }', /Test\.start \(a\.ts/],
  ['open()', 'open() { for (;;); }', /Test\.open \(a\.ts/],
  [
    'a transform',
    "transforms = [(item) => { while (item.path === '/a'); return item; }];",
    /Test\.parse on \S+\/a seems/,
  ],
  ['an error callback', 'onError() { for (;;); }', /Test\.onError on \S+\/gone seems/],
  ['middleware', 'middleware = [() => { for (;;); }];', /Test\.middleware on \S+\/ seems/],
  ['a sink', "sinks = [{ name: 'sink', write() { for (;;); } }];", /write \(a\.ts/],
])('ends a crawl that spins in %s', async (_, members, named) => {
  const { folder } = await shop('', members);
  expect(await weir(folder, [...CRAWL, ...limit(1000)])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(named),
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

  it('is left for the resume at one SIGTERM', async () => {
    const { folder, mend } = await shop(
      "console.error('waiting'); await new Promise((done) => setTimeout(done, 1e6));",
    );
    const run = launch(folder, [...CRAWL, ...limit('none')]);
    await run.says('waiting');
    run.kill('SIGTERM');
    expect(await run.ended).toMatchObject({ status: 130, output: expect.stringContaining('/bad seems stuck') });
    mend();
    expect(await weir(folder, CRAWL)).toMatchObject({ status: 0 });
    expect(pathsIn(folder)).toEqual([...paths, '/bad']);
  });
});

it("doesn't charge a waiting callback for the time in which others block", async () => {
  const { origin } = await site({ '/': links(...range(3, (n) => `/${n}`)), '*': '' });
  const folder = scratchFolder({
    'a.ts': spiderSource(`startUrls = ['${origin}/']; settings = { delayMs: 0, perHost: 8, robots: false };
    blocked = 0;
    async *parse(page) {
      if (page.url.endsWith('/0')) while (this.blocked < 2) await new Promise((done) => setTimeout(done, 10));
      else if (!page.url.endsWith('/')) {
        await new Promise((done) => setTimeout(done, 50));
        for (const end = Date.now() + 2000; Date.now() < end; );
        this.blocked++;
      }
      yield { path: page.url };
      yield* page.followAll(page.css('a'));
    }`),
  });
  expect(await weir(folder, [...CRAWL, ...limit(3500)])).toMatchObject({ status: 0 });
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
