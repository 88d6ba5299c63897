import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { links, range, redirect, site } from '../../support/crawling.js';
import { parseLines, weir } from '../../support/harness.js';
import { CRAWL, folderFor, FOLLOW_ALL, launch, pathsIn } from './resume.fixtures.js';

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
