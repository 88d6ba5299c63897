import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parse } from 'csv-parse/sync';
import { expect, it, onTestFinished, vi } from 'vitest';
import { CHECKOUT, parseLines, scratchFolder, serve, spiderSource, WEIR, weir } from '../../support/harness.js';
import { ALL_FILES, appended, readOutput } from '../../support/outputs.js';

const PAGES = 30;
const EXPECTED = Array.from({ length: PAGES * 3 }, (_, n) => `/${Math.floor(n / 3)} ${n % 3}`).sort();

/** A chain of pages, each of which gives three items. `onPage` runs before each answer. */
async function project(files = {}) {
  const site = { asked: 0, onPage: async () => {} };
  const { origin, stop } = await serve(async (request, response) => {
    const page = Number(request.url.slice(1));
    await site.onPage(++site.asked);
    response.setHeader('content-type', 'text/html');
    response.end(page + 1 < PAGES ? `<a href="/${page + 1}">next</a>` : 'end');
  });
  const spider = spiderSource(`
  startUrls = ['${origin}/0'];
  settings = { delayMs: 0, robots: false, retries: 0 };
  *parse(page: Page) {
    for (const n of [0, 1, 2]) yield { id: new URL(page.url).pathname + ' ' + n, text: 'é, "\\x1b[2J\\x9b"' };
    yield* page.followAll(page.css('a'));
  }`);
  return { folder: scratchFolder({ 'spider.ts': spider, ...files }), site, stop };
}

function start(folder, command, args) {
  const child = spawn(command, args, { cwd: folder, stdio: ['ignore', 'pipe', 'pipe'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const result = Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { child, ended: result.then(([stdout, stderr, [status]]) => ({ stdout, stderr, status })) };
}

const crawl = (folder, ...args) => weir(folder, ['crawl', 'spider.ts', ...args]);
const startCrawl = (folder, args) => start(folder, process.execPath, [WEIR, 'crawl', 'spider.ts', ...args]);
const CRAWL = `"${process.execPath}" "${WEIR}" crawl spider.ts`;
const shell = (folder, line) => start(folder, 'bash', ['-c', line]).ended;

const idsOf = (items) => items.map(({ id }) => id).sort();
const idsIn = async (folder, name) => idsOf(await readOutput(join(folder, name)));

const EVERY_OUTPUT = ALL_FILES.flatMap((name) => ['-o', `added/${name}`, '-O', `replaced/${name}`]);
const EVERY_FILE = EVERY_OUTPUT.filter((arg) => !arg.startsWith('-'));

async function expectComplete(folder) {
  for (const name of EVERY_FILE) expect(await idsIn(folder, name), name).toEqual(EXPECTED);
  for (const place of ['added', 'replaced'])
    expect(readdirSync(join(folder, place)).sort()).toEqual(ALL_FILES.toSorted());
}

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

it('writes items while the crawl goes on', async () => {
  const { folder, site } = await project();
  const seen = [];
  site.onPage = async (asked) => {
    if (asked !== 3) return;
    for (const name of ['a.jsonl', 'a.json', 'a.xml']) {
      await vi.waitFor(async () => expect(await idsIn(folder, name)).toHaveLength(6), 5000);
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

it('writes a chosen format to standard output, with its settings', async () => {
  const { folder } = await project();
  await shell(folder, `${CRAWL} -O -:csv -s csvBom=true -s csvDelimiter=tab | cat > out`);
  const stdout = readFileSync(join(folder, 'out'), 'utf8');
  expect(stdout).toMatch(/^\ufeffid\ttext\n/);
  expect(idsOf(parse(stdout, { bom: true, delimiter: '\t', columns: true }))).toEqual(EXPECTED);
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

it.runIf(process.platform === 'linux' && existsSync('/usr/bin/script'))(
  'sends a terminal no control character from a page, and no binary format',
  async () => {
    const { folder } = await project();
    const onTerminal = (args) => shell(folder, `script -qec '${CRAWL} ${args} 2>errors' /dev/null`);
    const { stdout } = await onTerminal('-O -:csv');
    expect(stdout).toContain('\\x1b[2J\\x9b');
    expect(stdout).not.toMatch(/[\x1b\x9b]/);
    expect((await onTerminal('-O -:parquet')).status).toBe(2);
  },
);
