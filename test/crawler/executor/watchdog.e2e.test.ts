import { describe, expect, it } from 'vitest';
import { links, range, site } from '../../support/crawling.js';
import { scratchFolder, spiderSource, weir } from '../../support/harness.js';
import { launch } from '../cluster/support.js';
import { CRAWL, limit, pathsIn, shop } from './watchdog.fixtures.js';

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
