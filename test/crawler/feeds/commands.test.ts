import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, it } from 'vitest';
import { describeWithTerminal } from '../../support/terminal.js';
import {
  crawl,
  CRAWL,
  EVERY_FILE,
  EVERY_OUTPUT,
  expectComplete,
  EXPECTED,
  idsIn,
  idsOf,
  project,
  shell,
  startCrawl,
} from './commands.fixtures.js';

it('leaves every format valid after Ctrl-C, and complete after a resume', async () => {
  const { folder, site } = await project();
  const { child, ended } = startCrawl(folder, EVERY_OUTPUT);
  site.onPage = (asked) => asked === 10 && child.kill('SIGINT');
  expect((await ended).status).toBe(130);
  const early = await idsIn(folder, EVERY_FILE[0]);
  expect(early.length).toBeGreaterThanOrEqual(27);
  expect(early.length).toBeLessThan(EXPECTED.length);
  for (const name of EVERY_FILE) expect(await idsIn(folder, name), name).toEqual(early);
  expect((await crawl(folder, ...EVERY_OUTPUT)).status).toBe(0);
  await expectComplete(folder);
});

it('writes items while the crawl goes on', async () => {
  const { folder, site } = await project();
  const seen = [];
  site.onPage = async (asked) => {
    if (asked !== 3) return;
    for (const name of ['a.jsonl', 'a.json', 'a.xml']) {
      await expect.poll(() => idsIn(folder, name)).toHaveLength(6);
      seen.push(name);
    }
  };
  await crawl(folder, '-o', 'a.jsonl', '-O', 'a.json', '-O', 'a.xml');
  expect(seen).toHaveLength(3);
});

it('keeps the old file when the site is down', async () => {
  const { folder, stop } = await project({ 'a.json': '["old"]' });
  stop();
  expect((await crawl(folder, '-O', 'a.json')).status).toBe(1);
  expect(readFileSync(join(folder, 'a.json'), 'utf8')).toBe('["old"]');
});

it('refuses a file that it cannot append to before any request', async () => {
  const { folder, site } = await project({ 'a.json': '{"not":"an array"}' });
  const { status, stderr } = await crawl(folder, '-o', 'a.json');
  expect(stderr).toMatch(/^Can't append to a.json: it isn't a JSON array/m);
  expect([status, site.asked]).toEqual([1, 0]);
});

it('writes a chosen format to standard output, with its settings', async () => {
  const { folder } = await project();
  await shell(folder, `${CRAWL} -O -:csv -s csvBom=true -s csvDelimiter=tab | cat > out`);
  const stdout = readFileSync(join(folder, 'out'), 'utf8');
  expect(stdout).toMatch(/^\ufeffid\ttext\n/);
  expect(idsOf(parse(stdout, { bom: true, delimiter: '\t', columns: true }))).toEqual(EXPECTED);
});

describeWithTerminal('a feed on a terminal', () => {
  it('sends a terminal no control character from a page, and no binary format', async () => {
    const { folder } = await project();
    const onTerminal = (args) => shell(folder, `script -qec '${CRAWL} ${args} 2>errors' /dev/null`);
    const { stdout } = await onTerminal('-O -:csv');
    expect(stdout).toContain('\\x1b[2J\\x9b');
    expect(stdout).not.toMatch(/[\x1b\x9b]/);
    expect((await onTerminal('-O -:parquet')).status).toBe(2);
  });
});
