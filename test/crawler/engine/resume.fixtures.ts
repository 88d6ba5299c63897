import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { readItems, scratchFolder, spiderSource, WEIR } from '../../support/harness.js';

export const CRAWL = ['crawl', 'a.ts', '-o', 'out.jsonl'];
export const FOLLOW_ALL = `*parse(page: Page) {
  yield { path: new URL(page.url).pathname };
  yield* page.followAll(page.css('a'));
}`;

export function folderFor(origin, members = FOLLOW_ALL, settings = {}) {
  const all = JSON.stringify({ delayMs: 0, robots: false, perHost: 8, ...settings });
  return scratchFolder({ 'a.ts': spiderSource(`startUrls = ['${origin}/']; settings = ${all};\n${members}`) });
}

export function launch(cwd, args = CRAWL, wrapper = []) {
  const [command, ...rest] = [...wrapper, process.execPath, WEIR, ...args];
  const child = spawn(command, rest, { cwd, stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const ended = Promise.all([text(child.stderr), once(child, 'exit')]);
  return { child, ended: ended.then(([stderr, [status, signal]]) => ({ stderr, status, signal })) };
}

export const pathsIn = (folder) =>
  readItems(folder, 'out.jsonl')
    .map(({ path }) => String(path))
    .toSorted();
