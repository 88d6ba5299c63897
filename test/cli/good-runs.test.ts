import { chmodSync, cpSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { SPIDER } from '../crawler/storage/release-0452c00/shop.mjs';
import { links } from '../support/crawling.js';
import { BAD_DAYS } from '../support/daily-shop.js';
import { parseLines, scratchFolder, serve, weir, writeFiles } from '../support/harness.js';
import { project } from './good-runs.fixtures.js';

it('prints the command that publishes a failed run, which works from a project that has moved', async () => {
  const store = ['-s', 'dataDir=my store'];
  const { shop, folder, read, crawl, good } = await project('-O', 'o.csv', ...store);
  chmodSync(join(folder, 'o.jsonl'), 0o640);
  shop.day = { answer: (path) => (path === '/' ? links('/p/10') : undefined) };
  const { status, stderr } = await crawl('-O', 'o.csv', '-s', 'csvDelimiter=;', ...store);
  expect([status, read(), read('sink')]).toEqual([1, good, '$4 '.repeat(6)]);
  expect(stderr).toContain("o.jsonl is left as it was. This run's items are in o.run-2.jsonl\n");
  expect(stderr).toContain("weir accept shop 2 -s 'dataDir=my store'\n");
  expect(statSync(join(folder, 'o.run-2.jsonl')).mode & 0o777).toBe(0o640);
  shop.stop();
  const moved = join(scratchFolder(), 'moved');
  renameSync(folder, moved);
  expect(await weir(moved, ['accept', 'shop', '2', ...store])).toMatchObject({ status: 0 });
  const published = ['o.jsonl', 'o.csv', 'sink'].map((name) => readFileSync(join(moved, name), 'utf8'));
  expect(published).toEqual(['{"sku":"/p/10","price":"$5"}\n', 'sku;price\n/p/10;$5\n', `${'$4 '.repeat(6)}$5 `]);
  expect(JSON.parse((await weir(moved, ['runs', '--json', ...store])).stdout)).toMatchObject([
    { good: true, baseline: false },
    { good: true, accepted: true, baseline: true },
  ]);
});

it('mends a redesign by a reparse, which must itself be right, and sees the helper file as code', async () => {
  const { shop, folder, run, read, crawl, reparse, notes, good } = await project();
  shop.day = BAD_DAYS['a redesign'];
  const [summary] = parseLines((await crawl('-s', 'logFormat=json')).stderr).slice(-1);
  expect(summary).toMatchObject({ good: false, heldSinks: ['db'], accept: 'weir accept shop 2' });
  expect([(await reparse('--sinks')).status, read(), read('sink')]).toEqual([1, good, '$4 '.repeat(6)]);
  writeFiles(folder, { 'lib/price.ts': "export const PRICE = 'b::text';" });
  expect([(await reparse()).status, read()]).toEqual([0, good.replaceAll('$4', '$$1')]);
  expect(await notes()).toEqual(['good', 'failed', 'failed', 'good, baseline']);
  const hasCodeChanged = async (...ids) => JSON.parse((await run('diff', ...ids, '--json')).stdout).codeChanged;
  expect([await hasCodeChanged('1', '2'), await hasCodeChanged('2', '4')]).toEqual([false, true]);
});

it('fails a reparse that needs a page which is not stored, until it may fetch it', async () => {
  const { read, reparse, good } = await project();
  const { status, stderr } = await reparse('-a', 'more=1');
  expect([status, read()]).toEqual([1, good]);
  expect(stderr).toMatch(/needs 1 page that crawl 1 has not stored.*--fetch-missing/);
  expect([(await reparse('-a', 'more=1', '--fetch-missing')).status, parseLines(read()).length]).toEqual([0, 7]);
});

it('lets a reparse of a crawl that is paused at a limit replace the file, and not the baseline', async () => {
  const { folder, read, crawl, reparse, notes } = await project();
  expect([(await crawl('-s', 'maxItems=1')).status, parseLines(read()).length]).toEqual([0, 1]);
  writeFiles(folder, { 'lib/price.ts': "export const PRICE = 'h1::text';" });
  expect([(await reparse()).status, read()]).toEqual([0, '{"sku":"/p/0","price":"/p/0"}\n']);
  expect((await notes()).slice(0, 2)).toEqual(['good, baseline', 'unfinished']);
});

it('spares the baseline in a prune by rule, and says when a prune takes it', async () => {
  const { shop, run, crawl, notes } = await project();
  shop.day = BAD_DAYS['403'];
  await crawl();
  const prune = async (...flags) => (await run('cache', 'prune', ...flags)).stdout;
  expect(await prune('--keep', '1', '--older-than', '0s')).toMatch(
    /Run 1 stays, since it is the baseline.*\nRemoved 0/,
  );
  expect(await notes()).toEqual(['good, baseline', 'failed']);
  expect(await prune('--run', '1')).toMatch(/Removed run 1.*\nRun 1 is the baseline of shop/);
});

it('holds the first crawl after an upgrade to the runs of format 1', async () => {
  const folder = scratchFolder({ 'spiders/shop.ts': SPIDER.replace(/yield page.form.*|yield new Request.*/g, '') });
  cpSync(join(import.meta.dirname, '../crawler/storage/release-0452c00/store'), join(folder, '.weir'), {
    recursive: true,
  });
  const { origin } = await serve((_, response) => response.end('Just a moment'));
  const { status, stderr } = await weir(folder, ['crawl', 'shop', '--fresh'], { http_proxy: origin, no_proxy: '' });
  expect([status, stderr]).toEqual([1, expect.stringContaining('got 0 items, and the baseline, run 2, got 7')]);
});
