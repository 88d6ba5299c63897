import { describe, expect, it } from 'vitest';
import { links, range, redirect, site, sleep } from '../../support/crawling.js';
import { parseLines } from '../../support/harness.js';
import { editableSpider } from '../../support/reparsing.js';
import { crawledSite, following } from './workers.fixtures.js';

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
    const { status, stderr } = await reparse('--workers', '1', '-s', 'callbackTimeoutMs=1000', '-o', 'items.jsonl');
    expect(stderr).toContain(`Test.parse on ${origin}/2 seems stuck`);
    expect(stderr).toMatch(/raise callbackTimeoutMs\.\n$/);
    expect({ status, items: read('items.jsonl') }).toEqual({ status: 1, items: before });
  });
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
    const { child, says, ended } = start('--workers', '1', '-o', 'items.jsonl', '-s', 'logEveryMs=500');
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
