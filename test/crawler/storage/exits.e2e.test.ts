/** lmdb's thread must never wait for the main one, because a process can't exit before that thread has ended. */
import { spawnSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { links, range, site } from '../../support/crawling.js';
import { readItems, scratchFolder, spawnWeir, spiderSource, weir } from '../../support/harness.js';

const PATHS = range(6, (n) => `/${n}`);

/** Ends the process some turns of the event loop after a callback, having given lmdb's thread time to begin. */
const endingSpider = (origin, ending) =>
  spiderSource(`startUrls = ['${origin}/']; settings = { delayMs: 0, robots: false, concurrency: 1 };
    *parse(page: Page) {
      const end = (turns) => {
        if (turns > 0) return setImmediate(end, turns - 1);
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
        ${ending};
      };
      if (process.env.TURNS) setImmediate(end, Number(process.env.TURNS));
      yield { path: new URL(page.url).pathname };
      yield* page.followAll(page.css('a'));
    }`);

describe.each([
  ['process.exit()', 'process.exit(3)', 3],
  ['an uncaught error', 'throw new Error("stray")', 1],
])('%s in the middle of a commit', (_, ending, status) => {
  it.each([0, 1, 2, 3])('ends a crawl, which resumes whole, and a reparse (%i turns on)', async (turns) => {
    const { origin } = await site({ '/': links(...PATHS), '*': '' });
    const folder = scratchFolder({ 'a.ts': endingSpider(origin, ending) });
    const args = ['a.ts', '-O', 'out.jsonl'];
    const endEarly = (command) => spawnWeir(folder, [command, ...args], { TURNS: `${turns}` });
    expect((await endEarly('crawl')).status).toBe(status);
    expect((await weir(folder, ['crawl', ...args])).status).toBe(0);
    expect((await endEarly('reparse')).status).toBe(status);
    expect(readItems(folder, 'out.jsonl').map(({ path }) => path)).toEqual(['/', ...PATHS]);
  });
});

const LARGE_PATHS = range(700, (n) => `/${n}`);

describe.each([
  ['process.exit()', 'process.exit(3)', { status: 3 }],
  ['a kill', "process.kill(process.pid, 'SIGKILL')", { status: null }],
  [
    'a stranded callback',
    'await new Promise(() => {})',
    { status: 1, stderr: expect.stringContaining('never settle') },
  ],
])('%s while other threads pack and read pages', (_, ending, ended) => {
  it('ends a reparse, and a crawl that then resumes whole', async () => {
    const filler = `<p>${'word '.repeat(8000)}`;
    const { origin } = await site({ '/': links(...LARGE_PATHS), '*': (_, __, { url }) => `<h1>${url}</h1>${filler}` });
    const spider = spiderSource(`startUrls = ['${origin}/']; settings = { delayMs: 0, robots: false, perHost: 8 };
      async *parse(page: Page) {
        if (process.env.ENDS && page.url.endsWith('/600')) ${ending};
        if (page.depth > 0) yield { path: page.get('h1::text') };
        yield* page.followAll(page.links());
      }`);
    const folder = scratchFolder({ 'a.ts': spider });
    const run = (command, env) => spawnWeir(folder, [command, 'a.ts', '-O', 'out.jsonl'], env);
    const readNumbers = () =>
      readItems(folder, 'out.jsonl')
        .map(({ path }) => Number(path.slice(1)))
        .toSorted((a, b) => a - b);
    expect(await run('crawl', { ENDS: '1' })).toMatchObject(ended);
    await run('crawl');
    expect(readNumbers()).toEqual(range(LARGE_PATHS.length));
    expect(await run('reparse', { ENDS: '1' })).toMatchObject(ended);
    expect((await run('reparse')).status).toBe(0);
    expect(readNumbers()).toEqual(range(LARGE_PATHS.length));
    expect((await weir(folder, ['cache', 'verify'])).status).toBe(0);
  });
});

const ROWS = 5000;
const EXIT_AS_WRITING_BEGINS = `
  import { Environment } from '${new URL('../../../build/crawler/storage/environment.js', import.meta.url)}';
  const environment = new Environment('a.mdb');
  const table = environment.table('rows', 'binary');
  const before = table.getCount();
  console.log(before);
  void environment.write(() => {
    for (let n = 0; n < ${ROWS}; n++) environment.batch.putBytes(table, before + n, Buffer.alloc(500));
    setImmediate(() => setImmediate(() => process.exit(3)));
  });`;

it("lets lmdb's thread finish the transaction that it is writing at an exit", () => {
  const cwd = scratchFolder();
  const args = ['--input-type=module', '-e', EXIT_AS_WRITING_BEGINS];
  for (let round = 0; round < 12; round++) {
    const { status, signal, stdout } = spawnSync(process.execPath, args, { cwd, timeout: 60_000 });
    expect({ status, signal, rows: Number(stdout) }).toEqual({ status: 3, signal: null, rows: round * ROWS });
  }
});
