import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CHECKOUT, parseLines, scratchFolder, WEIR } from '../../support/harness.js';
import { appended } from '../../support/outputs.js';
import {
  crawl,
  CRAWL,
  EVERY_OUTPUT,
  expectComplete,
  EXPECTED,
  idsIn,
  project,
  shell,
  start,
  startCrawl,
} from './commands.fixtures.js';

it('holds each item once in every format, after kills while crawling and while closing', async () => {
  const { folder, site } = await project();
  for (const killedAt of [5, 14, 27]) {
    const { child, ended } = startCrawl(folder, EVERY_OUTPUT);
    site.onPage = (asked) => asked === killedAt && child.kill('SIGKILL');
    expect((await ended).status).toBe(null);
  }
  // Dies just before, and then just after, the second rename of a finished draft.
  for (const steps of ['die(); rename(from, to);', 'rename(from, to); die();']) {
    const hook = `const fs = require('node:fs'), rename = fs.renameSync;
      let renames = 0;
      const die = () => from.endsWith('.partial') && ++renames === 2 && process.kill(process.pid, 'SIGKILL');
      let from, to;
      fs.renameSync = (...paths) => { [from, to] = paths.map(String); ${steps} };
      require('node:module').syncBuiltinESMExports();`;
    writeFileSync(join(folder, 'kill.cjs'), hook);
    const args = ['--require', './kill.cjs', WEIR, 'crawl', 'spider.ts', ...EVERY_OUTPUT];
    expect((await start(folder, process.execPath, args).ended).status).toBe(null);
  }
  expect((await crawl(folder, ...EVERY_OUTPUT)).status).toBe(0);
  await expectComplete(folder);
});

it.each(['a.json', 'a.csv'])('stops when %s has no room, leaves it valid, and resumes', async (name) => {
  const limitKb = 2048;
  const filler = { id: '~', text: 'x'.repeat(limitKb * 1024 - 1000) };
  const { folder } = await project({ [name]: (await appended(name, undefined, [filler])).text(name) });
  const full = await shell(folder, `ulimit -f ${limitKb}; ${CRAWL} -o ${name}`);
  expect(full.stderr).toContain(`Can't write to ${name}: file too large (EFBIG).`);
  expect(full.status).toBe(1);
  expect(await idsIn(folder, name)).toContain('~');
  expect((await crawl(folder, '-o', name)).status).toBe(0);
  expect(await idsIn(folder, name)).toEqual([...EXPECTED, '~']);
});

it('gives the install command before any request when the Parquet package is missing', async () => {
  const { folder, site } = await project();
  const copy = scratchFolder();
  for (const name of ['dist', 'package.json']) cpSync(join(CHECKOUT, name), join(copy, name), { recursive: true });
  const link = (name, root) => symlinkSync(join(CHECKOUT, 'node_modules', name), join(root, 'node_modules', name));
  mkdirSync(join(copy, 'node_modules'));
  for (const name of readdirSync(join(CHECKOUT, 'node_modules'))) if (name !== 'hyparquet-writer') link(name, copy);
  const args = [join(copy, 'dist/cli/main.js'), 'crawl', 'spider.ts', '-O', 'a.parquet'];
  const { status, stderr } = await start(folder, process.execPath, args).ended;
  expect(stderr).toContain('Run: npm install hyparquet-writer@0.17');
  expect([status, site.asked, existsSync(join(folder, 'a.parquet'))]).toEqual([2, 0, false]);

  mkdirSync(join(folder, 'node_modules'));
  link('hyparquet-writer', folder);
  await start(folder, process.execPath, args).ended;
  expect(await idsIn(folder, 'a.parquet')).toEqual(EXPECTED);
});

it('writes through /dev/stdout to a file that the shell opened', async () => {
  const { folder } = await project({ 'a.jsonl': '{"id":"~"}\n' });
  await shell(folder, `${CRAWL} -O /dev/stdout >> a.jsonl`);
  expect(await idsIn(folder, 'a.jsonl')).toEqual([...EXPECTED, '~']);
});

it('takes a closed pipe for no error, and still completes a file', async () => {
  const { folder, site } = await project();
  site.onPage = (asked) => asked % 10 === 0 && new Promise((resolve) => setTimeout(resolve, 100));
  for (const more of ['-O a.csv', '']) {
    const { stdout, stderr, status } = await shell(folder, `set -o pipefail; ${CRAWL} -O - ${more} | head -1`);
    expect([status, parseLines(stdout).length]).toEqual([0, 1]);
    expect(stderr).not.toMatch(/EPIPE|Can't/);
  }
  expect(await idsIn(folder, 'a.csv')).toEqual(EXPECTED);
});
