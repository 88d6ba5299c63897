import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { links, range, site, sleep } from '../../support/crawling.js';
import { readItems, WEIR, weir } from '../../support/harness.js';
import { sorted, spiderFolder } from '../../support/spiders.js';

it('loses and doubles nothing across kills, and re-parses to the same items on any number of threads', async () => {
  const PAGES = 150;
  let child;
  const killAt = new Set([20, 55, 90, 140]);
  const { origin } = await site({
    '/': links(...range(PAGES, (n) => `/${n}`)),
    '*': async (_, nth, { url }) => {
      if (killAt.delete(Number(url.slice(1)))) child.kill('SIGKILL');
      await sleep(10 + ((Number(url.slice(1)) * 7) % 13));
      return '';
    },
  });
  const folder = spiderFolder(
    `startUrls = ['${origin}'];
    parallel = true;
    unique = 'sku';
    schema = v.looseObject({ sku: v.number() });
    sinks = [{ name: 'file', write(batch) { appendFileSync(process.env.SINK, batch.map((each) => JSON.stringify(each) + '\\n').join('')); } }];
    open() { this.step = 3; }
    *parse(page) { yield* page.followAll(page.css('a'), this.product); }
    *product(page) {
      const n = Number(page.url.split('/').pop());
      for (const sku of [n, (n * this.step) % ${PAGES}, (n + 1) % ${PAGES}]) yield { sku, from: n };
      yield { sku: 'bad ' + n };
    }`,
    "import { appendFileSync } from 'node:fs'; import * as v from 'valibot';",
  );
  let runs = 0;
  for (let status = null; status === null; runs++) {
    const command = [WEIR, 'crawl', 'spider.ts', '-o', 'crawl.jsonl', '-s', 'perHost=4'];
    child = spawn(process.execPath, command, {
      cwd: folder,
      env: { ...process.env, SINK: 'sink.jsonl' },
      stdio: 'ignore',
    });
    [status] = await once(child, 'exit');
    expect([null, 0]).toContain(status);
  }
  expect(runs).toBe(5);
  const items = readItems(folder, 'crawl.jsonl');
  expect(items.map(({ sku }) => sku).toSorted((a, b) => a - b)).toEqual(range(PAGES));
  const delivered = new Map(readItems(folder, 'sink.jsonl').map(({ id, item }) => [id, item]));
  expect([...delivered.values()]).toEqual(items);
  const invalid = readItems(folder, '.weir/invalid/test.jsonl');
  expect(sorted(invalid.map(({ item }) => item.sku))).toEqual(sorted(range(PAGES, (n) => `bad ${n}`)));

  for (const more of [
    ['--workers', '1'],
    ['--workers', '3', '--sinks'],
  ]) {
    expect(existsSync(join(folder, 'again.jsonl'))).toBe(false);
    const { status, stderr } = await weir(folder, ['reparse', 'spider.ts', '-O', 'reparse.jsonl', ...more], {
      SINK: 'again.jsonl',
    });
    expect(status, stderr).toBe(0);
    expect(stderr).toContain(`${PAGES * 2} duplicate items left out`);
    expect(stderr).not.toContain('step');
    expect(readItems(folder, 'reparse.jsonl')).toEqual(items);
    expect(readItems(folder, '.weir/invalid/test.jsonl')).toEqual(invalid);
  }
  expect(readItems(folder, 'again.jsonl')).toEqual(Array.from(delivered, ([id, item]) => ({ id, item })));
});
