import { describe, expect, it } from 'vitest';
import { links, range, redirect, site, sleep } from '../../support/crawling.js';
import { parseLines, scratchFolder, spiderSource, weir, writeFiles } from '../../support/harness.js';
import { editableSpider } from '../../support/reparsing.js';

const following = (before = '', parallel = true, selector = 'a') => `parallel = ${parallel};
  async *parse(page, from) {
    const path = new URL(page.url).pathname;
    ${before}
    yield { path, from };
    yield* page.followAll(page.css('${selector}'), this.parse, path);
  }`;

async function crawledSite(members = following()) {
  const host = await site({ '/': links('/1', '/2', '/3'), '*': '' });
  const spider = editableSpider(host.origin, members);
  await spider.crawl('-O', 'items.jsonl');
  return { ...spider, origin: host.origin };
}

it('gives the same items in the same order for any number of workers, with the same spider and a changed one', async () => {
  const pages = 700;
  const host = await site({
    '/moved': redirect('/5'),
    '*': async (_response, _nth, { url }) => {
      const n = Number(url.slice(1));
      if (n % 50 === 0) await sleep(30);
      return links(...range(4, (k) => `/${(n * 7 + k * 101 + 1) % pages}`), '/moved');
    },
  });
  const uneven = 'if (Math.random() < 0.02) await new Promise((done) => setTimeout(done, 10));';
  const { crawl, reparse, edit, read } = editableSpider(host.origin, following(uneven));
  await crawl('-O', 'items.jsonl');
  host.stop();
  expect((await reparse('--workers', '3', '-O', '-')).stdout).toBe(read('items.jsonl'));

  edit(following(uneven, true, 'a:not(:first-child)'));
  const outputs = [];
  for (const workers of ['0', '1', '3']) outputs.push((await reparse('--workers', workers, '-O', '-')).stdout);
  expect(parseLines(outputs[0]).length).toBeGreaterThan(300);
  expect(outputs[0]).not.toBe(read('items.jsonl'));
  expect(new Set(outputs).size).toBe(1);
});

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
  const { status, stderr } = await reparse('-o', 'items.jsonl');
  expect(stderr).toContain(`A worker thread died in Test.parse on ${origin}/2: process.exit(3) was called`);
  expect({ status, items: read('items.jsonl') }).toEqual({ status: 1, items: before });
});

describe.each([
  ['an endless loop on a thread', 'for (;;);', true],
  ['an endless loop inline', 'for (;;);', false],
  ['a runaway pattern inline', "/(a+)+$/.test('a'.repeat(60) + '!');", false],
  ['an endless wait inline', 'await new Promise((done) => setTimeout(done, 1e6));', false],
  ['an endless wait on a thread', 'await new Promise(() => {});', true],
])('%s', (_, code, parallel) => {
  it('is named with its URL, and ends the reparse at callbackTimeoutMs', async () => {
    const { reparse, edit, read, origin } = await crawledSite();
    const before = read('items.jsonl');
    edit(following(`if (path === '/2') ${code}`, parallel));
    const { status, stderr } = await reparse('-s', 'callbackTimeoutMs=1000', '-o', 'items.jsonl');
    expect(stderr).toContain(`Test.parse on ${origin}/2 seems stuck`);
    expect(stderr).toMatch(/raise callbackTimeoutMs\.\n$/);
    expect({ status, items: read('items.jsonl') }).toEqual({ status: 1, items: before });
  });
});

it('says so when open() waits for what can never happen', async () => {
  const { reparse, edit } = await crawledSite();
  edit(`${following()} open() { return new Promise(() => {}); }`);
  expect(await reparse()).toMatchObject({ status: 1, stderr: expect.stringContaining('can never settle') });
});

it('offers no resume at a second Ctrl-C', async () => {
  const { start, edit } = await crawledSite();
  edit(`${following()} close() { console.error('closing'); return new Promise((end) => setTimeout(end, 100_000)); }`);
  const { child, says, ended } = start('--workers', '0');
  await says('closing');
  child.kill('SIGINT');
  await says('Press Ctrl-C again');
  await sleep(200);
  child.kill('SIGINT');
  const { status, stderr } = await ended;
  expect([status, stderr.split('\n').at(-2)]).toEqual([130, 'Stopped. The crawl and its pages are as they were.']);
});

it('obeys Ctrl-C in an endless loop, on a thread or inline, and harms nothing', async () => {
  const stuck = async (parallel) => {
    const { start, reparse, edit, read, origin } = await crawledSite();
    const before = read('items.jsonl');
    edit(following("if (path === '/2') for (;;);", parallel));
    const { child, says, ended } = start('-o', 'items.jsonl', '-s', 'logEveryMs=500');
    await says(`${origin}/2 seems stuck`);
    child.kill('SIGINT');
    const end = await ended;
    expect(read('items.jsonl')).toBe(before);
    edit(following());
    expect((await reparse()).stderr).toContain('No changes from crawl 1 to reparse 3');
    return end;
  };
  const [threaded, inline] = await Promise.all([stuck(true), stuck(false)]);
  expect(threaded).toMatchObject({ status: 130, stderr: expect.stringMatching(/\[#+-+\] \d+%, \d+ s left/) });
  expect(inline).toMatchObject({ status: 130, stderr: expect.stringContaining('so the reparse stops at once') });
});
