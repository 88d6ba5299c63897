import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { links, redirect, site, sleep } from '../../support/crawling.js';
import { parseLines, readItems, weir } from '../../support/harness.js';
import { CRAWL, folderFor, FOLLOW_ALL, launch, pathsIn } from './resume.fixtures.js';

async function until(condition) {
  while (!condition()) await sleep(2);
}
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));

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

it('says so when a callback waits for what can never happen', async () => {
  const host = await site({ '/': (response) => void response.writeHead(200, { connection: 'close' }).end() });
  const result = await weir(folderFor(host.origin, 'async *parse() { await new Promise(() => {}); }'), CRAWL);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('a promise that can never settle') });
});
