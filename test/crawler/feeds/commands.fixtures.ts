import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { scratchFolder, serve, spiderSource, WEIR, weir } from '../../support/harness.js';
import { ALL_FILES, readOutput } from '../../support/outputs.js';

const PAGES = 30;
export const EXPECTED = Array.from({ length: PAGES * 3 }, (_, n) => `/${Math.floor(n / 3)} ${n % 3}`).sort();

/** A chain of pages, each of which gives three items. `onPage` runs before each answer. */
export async function project(files = {}) {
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

export function start(folder, command, args) {
  const child = spawn(command, args, { cwd: folder, stdio: ['ignore', 'pipe', 'pipe'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const result = Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { child, ended: result.then(([stdout, stderr, [status]]) => ({ stdout, stderr, status })) };
}

export const crawl = (folder, ...args) => weir(folder, ['crawl', 'spider.ts', ...args]);
export const startCrawl = (folder, args) => start(folder, process.execPath, [WEIR, 'crawl', 'spider.ts', ...args]);
export const CRAWL = `"${process.execPath}" "${WEIR}" crawl spider.ts`;
export const shell = (folder, line) => start(folder, 'bash', ['-c', line]).ended;

export const idsOf = (items) => items.map(({ id }) => id).sort();
export const idsIn = async (folder, name) => idsOf(await readOutput(join(folder, name)));

export const EVERY_OUTPUT = ALL_FILES.flatMap((name) => ['-o', `added/${name}`, '-O', `replaced/${name}`]);
export const EVERY_FILE = EVERY_OUTPUT.filter((arg) => !arg.startsWith('-'));

export async function expectComplete(folder) {
  for (const name of EVERY_FILE) expect(await idsIn(folder, name), name).toEqual(EXPECTED);
  for (const place of ['added', 'replaced'])
    expect(readdirSync(join(folder, place)).sort()).toEqual(ALL_FILES.toSorted());
}
