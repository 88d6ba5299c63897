import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { site } from '../support/crawling.js';
import { readItems, scratchFolder, spawnWeir, spiderSource } from '../support/harness.js';

it('reuses its compiled code, and compiles anew where that is damaged', async () => {
  const host = await site({ '/': '<h1>Shop</h1>' });
  const members = `startUrls = ['${host.origin}/']; settings = { robots: false };
    *parse(page) { yield { heading: page.get('h1::text') }; }`;
  const folder = scratchFolder({ 'spiders/test.ts': spiderSource(members), 'tmp/.keep': '' });
  const env = { XDG_CACHE_HOME: join(folder, 'cache'), TMPDIR: join(folder, 'tmp') };
  const file = join(folder, `cache/weir/code-${process.version}-${process.arch}/storage`);
  async function run(verb) {
    const { status } = await spawnWeir(folder, [verb, 'test', '-O', 'items.jsonl'], env);
    expect([status, readItems(folder, 'items.jsonl')]).toEqual([0, [{ heading: 'Shop' }]]);
    return statSync(file).ino;
  }

  const first = await run('crawl');
  expect(await run('reparse')).toBe(first);
  // V8 itself checks only the start.
  writeFileSync(file, readFileSync(file).fill(0xff, 1000));
  expect(await run('reparse')).not.toBe(first);
});
