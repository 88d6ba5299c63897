import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { links, range, redirect, site } from '../../support/crawling.js';
import { parseLines, scratchFolder, spiderSource, weir, writeFiles } from '../../support/harness.js';
import { editableSpider } from '../../support/reparsing.js';
import { crawledSite, following } from './workers.fixtures.js';

it('runs a parallel spider on threads, and any other in order on the main one, with a hint', async () => {
  const members = (parallel) => `parallel = ${parallel}; seen = 0;
    async *parse(page) {
      yield { nth: ++this.seen, isMain: (await import('node:worker_threads')).isMainThread };
      yield* page.followAll(page.css('a'));
    }`;
  const { reparse, edit } = await crawledSite(members(false));
  const inline = await reparse('--workers', '2', '-O', '-');
  expect(parseLines(inline.stdout)).toEqual(range(4, (n) => ({ nth: n + 1, isMain: true })));
  expect(inline.stderr).toContain('set parallel = true');

  edit(members(true));
  const threaded = await reparse('--workers', '2', '-O', '-');
  expect(parseLines(threaded.stdout).map(({ isMain }) => isMain)).toEqual([false, false, false, false]);
  expect(threaded.stderr).toContain('is marked parallel, but it changed its own fields: this.seen.');
  expect(threaded.status).toBe(1);
});

it.each([
  ['a #private field', '', '#seen = new Set();', 'this.#seen'],
  ["a module's variable", 'const seen = new Set();', '', 'seen'],
])('reparses a parallel spider on one thread if its crawl kept state in %s', async (_, outside, field, name) => {
  const { origin } = await site({ '/': links(...range(40, (n) => `/${n}`)), '*': '' });
  const members = `startUrls = ['${origin}/']; settings = { delayMs: 0, perHost: 8, robots: false }; parallel = true; ${field}
    *parse(page) {
      if (!${name}.has('brand')) yield { brand: ${name}.add('brand').size };
      yield* page.followAll(page.css('a'));
    }`;
  const folder = scratchFolder({ 'a.ts': outside + spiderSource(members) });
  await weir(folder, ['crawl', 'a.ts']);
  const { status, stdout, stderr } = await weir(folder, ['reparse', 'a.ts', '--workers', '2', '-O', '-']);
  expect([status, parseLines(stdout)]).toEqual([0, [{ brand: 1 }]]);
  expect(stderr).toContain(`: ${name}. So the reparse runs on one thread.`);
});

it('shows every thread the variables as the settings file left them', async () => {
  const members = 'parallel = true; *parse() { yield { set: process.env.CURRENCY, hasPath: "PATH" in process.env }; }';
  const { reparse, folder } = await crawledSite(members);
  writeFiles(folder, { 'weir.config.ts': 'process.env.CURRENCY = "EUR"; delete process.env.PATH; export default {};' });
  for (const workers of ['0', '1', '2'])
    expect(parseLines((await reparse('--workers', workers, '-O', '-')).stdout)).toEqual([
      { set: 'EUR', hasPath: false },
    ]);
});

it('tells a parallel spider that start() set a field which its threads never see', async () => {
  const start = '*start() { this.token = 1; yield new Request(this.startUrls[0]); }';
  const { reparse } = await crawledSite(start + following());
  expect((await reparse()).stderr).toContain('changed its own fields: this.token.');
});

it('names the callback that ended its thread, and leaves the outputs as they were', async () => {
  const { reparse, edit, read, origin } = await crawledSite();
  const before = read('items.jsonl');
  edit(following("if (path === '/2') process.exit(3);"));
  const { status, stderr } = await reparse('--workers', '1', '-o', 'items.jsonl');
  expect(stderr).toContain(`A worker thread died in Test.parse on ${origin}/2: process.exit(3) was called`);
  expect({ status, items: read('items.jsonl') }).toEqual({ status: 1, items: before });
});

it('shares slow work between the main thread and others, with the same items in the same order', async () => {
  const host = await site({ '/': links(...range(60, (n) => `/${n}`), '/moved'), '/moved': redirect('/7'), '*': '' });
  const { crawl, reparse, edit, read, folder } = editableSpider(host.origin, following());
  await crawl('-O', 'items.jsonl');
  // The main thread is slow until another has had a page, so that it can't finish alone.
  edit(
    following(`const { existsSync, writeFileSync } = await import('node:fs');
      const { isMainThread } = await import('node:worker_threads');
      writeFileSync(isMainThread ? 'main' : 'thread', '');
      if (!existsSync('thread')) await new Promise((done) => setTimeout(done, 500));`),
  );
  expect((await reparse('-O', '-')).stdout).toBe(read('items.jsonl'));
  expect(readdirSync(folder)).toEqual(expect.arrayContaining(['main', 'thread']));
});

it('says so when open() waits for what can never happen', async () => {
  const { reparse, edit } = await crawledSite();
  edit(`${following()} open() { return new Promise(() => {}); }`);
  expect(await reparse()).toMatchObject({ status: 1, stderr: expect.stringContaining('can never settle') });
});
