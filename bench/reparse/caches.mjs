// Fills caches, and times replays of them.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { timeCommand } from '../crawl/processes.mjs';

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export function weir(command, spider, flags = [], nodeFlags = []) {
  const main = here('../../dist/cli/main.js');
  return [process.execPath, ...nodeFlags, main, command, here(`spiders/${spider}`), '-O', 'items.jsonl', ...flags];
}

/** Gives a folder that `fill` has filled, now or in an earlier run, with the facts that it gave. */
export async function filled(root, name, fill) {
  const folder = join(root, name);
  const factsFile = join(folder, 'facts.json');
  if (!existsSync(factsFile)) {
    rmSync(folder, { recursive: true, force: true });
    // This makes it a project of its own, wherever it is.
    mkdirSync(join(folder, 'spiders'), { recursive: true });
    writeFileSync(factsFile, JSON.stringify((await fill(folder)) ?? {}));
  }
  return { folder, ...JSON.parse(readFileSync(factsFile, 'utf8')) };
}

/** The whole command: start-up, replay, the output file and the diff. */
export async function timeReparse(folder, spider, flags, nodeFlags) {
  const result = await timeCommand(weir('reparse', spider, flags, nodeFlags), folder);
  assert.match(result.stderr, /No changes from/);
  return result;
}

/** The blocks that a folder takes, as `du` counts them, and its files. */
export function diskUseOf(folder) {
  const entries = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, name)));
  const bytes = entries.reduce((sum, { blocks }) => sum + blocks * 512, 0);
  return { bytes, files: entries.filter((entry) => entry.isFile()).length };
}
