/** Coordinators and workers as processes of their own, which share no folder. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, vi } from 'vitest';
import { links, range } from '../../support/crawling.js';
import { readItems, scratchFolder, spiderSource, WEIR, weir, writeFiles } from '../../support/harness.js';
import { startRedis } from '../../support/redis.js';

/** A page's `<b>` tells the callback how to misbehave. */
const MEMBERS = `
  parallel = true;
  settings = { delayMs: 0, retryDelayMs: 1 };

  open({ kind, isWorker }) {
    this.opened = kind + ' ' + this.args.label;
    if (this.args.middleware) this.middleware = [async (request, next) => {
      const response = await next({ ...request, headers: { 'x-signed': String(isWorker) } });
      return { ...response, body: Buffer.from(response.body).toString().replace('<h1>', '<h1>signed ') };
    }];
  }

  close({ isWorker }) {
    if (isWorker) console.error('closed ' + this.opened);
  }

  start() {
    return this.args.url.split(',').map((url) => new Request(url));
  }

  async *parse(page, data) {
    const act = page.get('b::text');
    if (act === 'throw') throw new Error('no good');
    if (act === 'exit') process.exit(3);
    if (act === 'kill') process.kill(process.pid, 'SIGKILL');
    if (act === 'block') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5000);
    if (act === 'count') this.count = 1;
    if (act === 'ask') await fetch(new URL('/asked?' + process.pid, page.url));
    while (act === 'loop');
    const { pathname } = new URL(page.url);
    yield { path: pathname, title: shout(page.get('h1::text')), label: this.opened.split(' ')[1], from: data?.from };
    yield* page.followAll(page.css('a'), this.parse, { from: pathname });
    for (const action of page.getAll('form::attr(action)'))
      yield new Request(new URL(action, page.url), { body: Buffer.from('password=hunter2\\xff', 'latin1') });
    for (const src of page.getAll('embed::attr(src)'))
      yield new Request(new URL(src, page.url), { render: { waitFor: 'h1' } });
  }

  *onError({ url, kind }) {
    yield { path: new URL(url).pathname, failed: kind };
  }`;

export const FILES = {
  'spiders/test.ts': `import { shout } from '../lib/shout.ts';\n${spiderSource(MEMBERS)}`,
  'lib/shout.ts': 'export const shout = (text) => text?.toUpperCase();\n',
};

export const until = (condition) => vi.waitUntil(condition, { timeout: 90_000, interval: 10 });
export const pagePaths = (count) => range(count, (index) => `/p${index}`);
export const listing = (paths) => `<h1>home</h1>${links(...paths)}`;
export const failure = (status, words) => ({ status, output: expect.stringContaining(words) });
export const byPath = (items) => items.toSorted((a, b) => a.path.localeCompare(b.path));
export const gapsIn = (log) => log.slice(1).map(({ at }, index) => at - log[index].at);

export function launch(cwd, args, { env = {}, nodeFlags = [], main = WEIR, onEnd = onTestFinished } = {}) {
  const child = spawn(process.execPath, [...nodeFlags, main, ...args], { cwd, env: { ...process.env, ...env } });
  onEnd(() => void child.kill('SIGKILL'));
  const run = {
    pid: child.pid,
    output: '',
    isOver: false,
    kill: (signal = 'SIGKILL') => child.kill(signal),
    count: (words) => run.output.split(words).length - 1,
    async says(words, times = 1) {
      await until(() => run.count(words) >= times || run.isOver);
      if (run.count(words) < times) throw new Error(`It ended without saying "${words}":\n${run.output}`);
    },
    ended: once(child, 'close').then(([status]) => ((run.isOver = true), { status, output: run.output })),
  };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (run.output += chunk));
  return run;
}

/** As `launch`, in a process that is already loaded, for a command that is only waited for. */
export const launchWarm = (cwd, args) => ({
  ended: weir(cwd, args).then(({ status, stdout, stderr }) => ({ status, output: stdout + stderr })),
});

export const warmCoordinator = (redisUrl, url) => coordinator(redisUrl, url, FILES, launchWarm);

/** A coordinator's folder. With no `redisUrl` its commands run on one machine. */
export function coordinator(redisUrl, url, files = FILES, start = launch) {
  const folder = scratchFolder(files);
  const command = (name, flags) =>
    start(folder, [name, 'test', '-a', `url=${url}`, '-a', 'label=x', '-O', 'items.jsonl', ...flags]);
  const cluster = redisUrl === undefined ? [] : ['--cluster', redisUrl];
  const settingFlags = (settings) => Object.entries(settings).flatMap((pair) => ['-s', pair.join('=')]);
  return {
    folder,
    crawl: (settings = {}, ...flags) => command('crawl', [...cluster, ...settingFlags(settings), ...flags]),
    reparse: (...flags) => command('reparse', flags),
    items: () => readItems(folder, 'items.jsonl'),
  };
}

/** One Redis and some workers for a suite. Each test finds them all waiting, with any that were killed replaced. */
export function sharedCluster(size = 3) {
  // A test here starts up to a dozen processes.
  vi.setConfig({ testTimeout: 300_000 });
  const cleanups = [];
  const onEnd = (cleanup) => void cleanups.push(cleanup);
  const folder = mkdtempSync(join(tmpdir(), 'weir-test-'));
  let hired = 0;
  const shared = {
    redis: undefined,
    workers: [],
    hire() {
      // Each machine's clock is hours from the others'.
      const skew = `const { now } = Date; Date.now = () => now() + ${((hired++ % 3) - 1) * 7_200_000 + 3_600_000};`;
      const args = ['worker', 'test', '--cluster', shared.redis.url, '-s', 'concurrency=2'];
      const worker = launch(folder, args, { nodeFlags: ['--import', `data:text/javascript,${skew}`], onEnd });
      shared.workers.push(worker);
      return worker;
    },
    alive: () => shared.workers.filter(({ isOver }) => !isOver),
    idle: () => until(() => shared.alive().every(({ output }) => /Waiting for a coordinator.*\n$/.test(output))),
  };
  beforeAll(async () => {
    writeFiles(folder, FILES);
    shared.redis = await startRedis([], onEnd);
  });
  beforeEach(async () => {
    shared.workers = shared.alive();
    while (shared.workers.length < size) shared.hire();
    await shared.idle();
  });
  afterAll(() => {
    for (const cleanup of cleanups) cleanup();
    rmSync(folder, { recursive: true, force: true });
  });
  return shared;
}

/** A route that answers once all three workers have joined `run()`, so that they all have a part in what follows. */
export const onceJoined = (run, html) => async () => (await run().says('has joined', 3), html);
