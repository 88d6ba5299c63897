import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { links, range, redirect, site, sleep } from '../../support/crawling.js';
import { parseLines, readItems, scratchFolder, spiderSource, WEIR, weir } from '../../support/harness.js';

const CRAWL = ['crawl', 'a.ts', '-o', 'out.jsonl'];
const FOLLOW_ALL = `*parse(page: Page) {
  yield { path: new URL(page.url).pathname };
  yield* page.followAll(page.css('a'));
}`;

function folderFor(origin, members = FOLLOW_ALL, settings = {}) {
  const all = JSON.stringify({ delayMs: 0, robots: false, perHost: 8, ...settings });
  return scratchFolder({ 'a.ts': spiderSource(`startUrls = ['${origin}/']; settings = ${all};\n${members}`) });
}

function launch(cwd, args = CRAWL, wrapper = []) {
  const [command, ...rest] = [...wrapper, process.execPath, WEIR, ...args];
  const child = spawn(command, rest, { cwd, stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const ended = Promise.all([text(child.stderr), once(child, 'exit')]);
  return { child, ended: ended.then(([stderr, [status, signal]]) => ({ stderr, status, signal })) };
}

async function until(condition) {
  while (!condition()) await sleep(2);
}

const pathsIn = (folder) =>
  readItems(folder, 'out.jsonl')
    .map(({ path }) => String(path))
    .toSorted();
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));

it('loses and doubles nothing when it is killed at 50 random moments', { timeout: 600_000 }, async () => {
  // The site grows for as long as the kills go on, so that each of them hits a crawl at work.
  let size = Infinity;
  let highest = 0;
  let onRequest = () => {};
  const asked = new Map();
  const host = await site({
    '*': (response, _nth, { url }) => {
      onRequest();
      asked.set(url, (asked.get(url) ?? 0) + 1);
      if (url.startsWith('/to/')) return redirect(url.slice(3), 302, { 'set-cookie': `last=${url}` })(response);
      const n = Number(url.slice(1));
      const children = [2 * n + 1, 2 * n + 2].filter((child) => child <= size);
      highest = Math.max(highest, ...children);
      return links(...children.map((child) => (child % 5 === 0 ? `/to/${child}` : `/${child}`)), '/');
    },
  });
  const folder = folderFor(
    host.origin,
    `*parse(page: Page) {
    for (const copy of [1, 2]) yield { path: new URL(page.url).pathname + '#' + copy };
    yield* page.followAll(page.css('a'));
  }`,
  );
  const moments = fc.sample(fc.record({ requests: fc.nat(60), ms: fc.nat(15) }), {
    seed: 6,
    numRuns: 50,
    unbiased: true,
  });
  let lifetime = 0;
  for (const { requests, ms } of moments) {
    const { child, ended } = launch(folder);
    const [startedAt, kill] = [performance.now(), () => child.kill('SIGKILL')];
    let left = requests;
    onRequest = () => left-- === 0 && setTimeout(kill, ms);
    // Some kills come late in start-up, while the store and the output are being recovered.
    const early = requests % 4 === 0 && lifetime > 0 ? setTimeout(kill, lifetime * (0.5 + ms / 30)) : undefined;
    expect((await ended).signal).toBe('SIGKILL');
    clearTimeout(early);
    if (early === undefined) lifetime = performance.now() - startedAt;
  }
  onRequest = () => {};
  size = highest;
  expect(await weir(folder, CRAWL)).toMatchObject({ status: 0 });
  const pages = [...asked.keys()].filter((url) => !url.startsWith('/to/'));
  expect(pages.length).toBeGreaterThan(500);
  const expected = range(size + 1, (n) => (n === 0 ? '/' : `/${n}`)).flatMap((path) => [`${path}#1`, `${path}#2`]);
  expect(pathsIn(folder)).toEqual(expected.toSorted());
  expect(host.log.length - asked.size).toBeLessThan(50 * 50);
  expect((await weir(folder, ['reparse', 'a.ts', '-o', '-'])).stdout).toBe(
    readFileSync(join(folder, 'out.jsonl'), 'utf8'),
  );
});

it('on Ctrl-C finishes what is in flight and says how to resume; a second crawl is refused, and a reader is not', async () => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const host = await site({ '/': links('/a', '/b', '/c'), '*': () => released.then(() => '') });
  const folder = folderFor(host.origin, FOLLOW_ALL, { perHost: 2, timeoutMs: 100_000 });
  const { child, ended } = launch(folder);
  await until(() => host.log.length === 3);

  const [second, reader] = await Promise.all([
    weir(folder, [...CRAWL, '--fresh']),
    weir(folder, ['reparse', 'a.ts', '-o', '-']),
  ]);
  expect(second).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`already running in this store, as process ${child.pid}`),
  });
  expect(parseLines(reader.stdout)).toEqual([{ path: '/' }]);

  child.kill('SIGINT');
  await once(child.stderr, 'readable');
  release();
  expect(await ended).toMatchObject({ status: 130, stderr: expect.stringContaining('Run the same command to resume') });
  expect(pathsIn(folder)).toEqual(['/', '/a', '/b']);
  expect(await weir(folder, CRAWL)).toMatchObject({ status: 0, stderr: expect.stringContaining('Resuming crawl 1') });
  expect([pathsIn(folder), host.log.length]).toEqual([['/', '/a', '/b', '/c'], 4]);
});

it('keeps a session across a kill, does not send a POST again, and keeps no password', async () => {
  const host = await site({
    '/': '',
    '/login': redirect('/home', 303, { 'set-cookie': 's=1' }),
    '/home': '',
    '/order': () => {},
    '/account': (_response, nth, { headers }) => (nth === 1 ? undefined : `<p>${headers.cookie}`),
  });
  const folder = folderFor(
    host.origin,
    `
    *parse(page: Page) { yield page.follow('/login', this.home).with({ form: { password: this.args.password } }); }
    *home(page: Page) {
      yield page.follow('/order').with({ json: { card: this.args.password } });
      yield page.follow('/account', this.account);
    }
    *account(page: Page) { yield { cookie: page.get('p::text') }; }`,
  );
  const command = [...CRAWL, '-a', 'password=correct-horse'];
  const { child, ended } = launch(folder, command);
  await until(() => host.log.length === 5);
  child.kill('SIGKILL');
  await ended;
  const store = join(folder, '.weir');
  expect([store, ...filesIn(store)].filter((file) => statSync(file).mode & 0o077)).toEqual([]);

  const { stderr } = await weir(folder, command);
  expect(stderr).toContain(`${host.origin}/order: this POST may have reached the server already`);
  expect([host.hits('/login').length, host.hits('/order').length]).toEqual([1, 1]);
  expect(readItems(folder, 'out.jsonl')).toEqual([{ cookie: 's=1' }]);
  expect(
    filesIn(store).filter((file) => statSync(file).isFile() && readFileSync(file).includes('correct-horse')),
  ).toEqual([]);
});

it('gives up on a page that kills the process, and not on its neighbours', async () => {
  const host = await site({ '/': links('/a', '/poison', '/b', '/c'), '*': '' });
  const folder = folderFor(
    host.origin,
    `async *parse(page: Page) {
    await new Promise((resolve) => setTimeout(resolve, page.url.endsWith('poison') ? 100 : 300));
    if (page.url.endsWith('poison')) process.kill(process.pid, 'SIGKILL');
    yield { path: new URL(page.url).pathname };
    yield* page.followAll(page.css('a'));
  }`,
  );
  const results = [];
  while (results.length < 5) results.push(await weir(folder, CRAWL));
  expect(results.map(({ status }) => status)).toEqual([null, null, null, null, 1]);
  expect(results[4].stderr).toContain(`${host.origin}/poison: the process died 4 times`);
  expect(pathsIn(folder)).toEqual(['/', '/a', '/b', '/c']);
  expect(parseLines((await weir(folder, ['reparse', 'a.ts', '-o', '-'])).stdout)).toHaveLength(4);
});

// A limit on the size of files makes writes fail as a full disk does.
it.each([
  ['the page cache', 8000, 0],
  ['the ledger', 0, 8000],
])('stops clearly when %s can grow no more, and resumes later', async (_, pageBytes, itemBytes) => {
  const noise = (bytes) => Buffer.from(crypto.getRandomValues(new Uint8Array(bytes))).toString('hex');
  const paths = range(150, (n) => `/${n}`);
  const host = await site({ '/': links(...paths), '*': () => noise(pageBytes) });
  const folder = folderFor(host.origin, FOLLOW_ALL.replace('.pathname', `.pathname, pad: 'x'.repeat(${itemBytes})`));
  const { status, stderr } = await launch(folder, ['crawl', 'a.ts'], ['sh', '-c', 'ulimit -f 1000; exec "$@"', 'sh'])
    .ended;
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/Can't write to the store .* The disk may be full\.\nNothing is lost/),
  ]);
  expect(stderr).not.toContain('    at ');
  expect(await weir(folder, CRAWL)).toMatchObject({ status: 0, stderr: expect.stringContaining('Resuming') });
  expect(pathsIn(folder)).toEqual(['/', ...paths].map(String).toSorted());
});

it('appends nothing again after a kill between the end of a run and the end of its process', async () => {
  const host = await site({ '/': '' });
  const folder = folderFor(
    host.origin,
    `${FOLLOW_ALL}
    hook = process.env.DIE && process.prependListener('exit', () => process.kill(process.pid, 'SIGKILL'));`,
  );
  expect(await weir(folder, CRAWL, { DIE: '1' })).toMatchObject({
    status: null,
    stderr: expect.stringContaining('Crawled 1 page'),
  });
  expect([(await weir(folder, CRAWL)).status, pathsIn(folder)]).toEqual([0, ['/']]);
  expect([(await weir(folder, CRAWL)).status, pathsIn(folder)]).toEqual([0, ['/', '/']]);
});

it('says so when a callback waits for what can never happen', async () => {
  const host = await site({ '/': (response) => void response.writeHead(200, { connection: 'close' }).end() });
  const result = await weir(folderFor(host.origin, 'async *parse() { await new Promise(() => {}); }'), CRAWL);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('a promise that can never settle') });
});
