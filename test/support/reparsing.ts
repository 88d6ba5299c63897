/** A spider file that is crawled, edited and re-parsed through the built command. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { scratchFolder, spiderSource, WEIR, weir, writeFiles } from './harness.js';

export function editableSpider(origin: string, members: string) {
  const folder = scratchFolder();
  const edit = (source: string) => {
    const common = `startUrls = ['${origin}/']; settings = { delayMs: 0, perHost: 8, robots: false };`;
    writeFiles(folder, { 'spiders/test.ts': spiderSource(common + source) });
  };
  edit(members);
  const run = (...args: string[]) => weir(folder, args);

  /** Starts a reparse. `says` waits for a pattern on standard error. */
  function start(...flags: string[]) {
    const child = spawn(process.execPath, [WEIR, 'reparse', 'test', ...flags], { cwd: folder });
    onTestFinished(() => void child.kill('SIGKILL'));
    let stderr = '';
    child.stderr.on('data', (chunk) => (stderr += chunk));
    const ended = once(child, 'close').then(([status, signal]) => ({ status, signal, stderr }));
    const says = (pattern) => expect.poll(() => stderr, { timeout: 60_000 }).toMatch(pattern);
    return { child, ended, says };
  }

  return {
    folder,
    edit,
    run,
    start,
    read: (file: string) => readFileSync(join(folder, file), 'utf8'),
    crawl: async (...flags: string[]) => expect(await run('crawl', 'test', ...flags)).toMatchObject({ status: 0 }),
    reparse: (...flags: string[]) => run('reparse', 'test', ...flags),
  };
}
