import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { expect, it, onTestFinished, vi } from 'vitest';
import { site } from '../../support/crawling.js';
import { parseLines, scratchFolder, spiderSource, WEIR } from '../../support/harness.js';
import { describeNeeding } from '../../support/needs.js';

const UNSHARE = ['--user', '--map-root-user', '--pid', '--fork', '--mount-proc', '--kill-child'];

/** Runs Node as process 1 of a namespace of its own. */
function container(cwd, ...args) {
  const child = spawn('unshare', [...UNSHARE, process.execPath, ...args], { cwd, stdio: ['ignore', 'pipe', 'pipe'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const ended = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]);
  return {
    ended: ended.then(([[status], stdout, stderr]) => ({ status, stdout, stderr })),
    signal: (name) => process.kill(Number(readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8')), name),
  };
}

/** The spiders `a` and `b` each have one page, which is answered when the test says so. */
async function sharedStore() {
  const waiting = { '/a': [], '/b': [] };
  const { origin } = await site({ '*': (response, _, { url }) => void waiting[url].push(response) });
  const spider = (name) =>
    spiderSource(
      `startUrls = ['${origin}/${name}']; settings = { delayMs: 0, robots: false };
      *parse(page: Page) { yield { text: page.source }; }`,
      name,
    );
  const program = `const { crawl } = await import('${pathToFileURL(join(WEIR, '../../index.js')).href}');
    try { for await (const item of crawl('b.ts')); } catch (error) { console.log(error.message); }`;
  const cwd = scratchFolder({ 'a.ts': spider('a'), 'b.ts': spider('b'), 'program.mjs': program });
  return {
    node: (...args) => container(cwd, ...args),
    crawl: (name) => container(cwd, WEIR, 'crawl', `${name}.ts`, '-o', '-'),
    asked: (path, nth = 1) => vi.waitUntil(() => waiting[path][nth - 1], { timeout: 40_000 }),
  };
}

describeNeeding(
  'unshare',
  spawnSync('unshare', [...UNSHARE, 'true']).status === 0,
  'containers that share a store',
  () => {
    it('crawl side by side as process 1, and refuse a second crawl of one spider', async () => {
      const { crawl, node, asked } = await sharedStore();
      const [a, b] = [crawl('a'), crawl('b')];
      const responses = await Promise.all([asked('/a'), asked('/b')]);
      for (const name of ['a', 'b'])
        expect(await crawl(name).ended).toMatchObject({
          status: 1,
          stderr: expect.stringContaining('already running'),
        });
      expect((await node('program.mjs').ended).stdout).toContain('another container that has the same id');
      for (const response of responses) response.end('whole');
      for (const { status, stdout } of await Promise.all([a.ended, b.ended]))
        expect([status, parseLines(stdout)]).toEqual([0, [{ text: 'whole' }]]);
    });

    it("resume a killed crawl at once while another has the dead one's id, and pass a signal on", async () => {
      const { crawl, asked } = await sharedStore();
      const killed = crawl('a');
      await asked('/a');
      killed.signal('SIGKILL');
      await killed.ended;
      crawl('b');
      await asked('/b');
      const resumed = crawl('a');
      await asked('/a', 2);
      const timer = setInterval(() => resumed.signal('SIGTERM'), 1000);
      const { status, stderr } = await resumed.ended.finally(() => clearInterval(timer));
      expect([status, stderr]).toEqual([130, expect.stringContaining('Ctrl-C')]);
    });
  },
);
