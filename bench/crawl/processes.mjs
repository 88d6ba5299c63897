// Runs servers and crawlers in processes of their own.
import { fork, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const ITEMS = 'items.jsonl';
const LONGEST_RUN_MS = 600_000;

/** Nothing may leave this machine, and no setting may slip in. */
export const CLEAN_ENVIRONMENT = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/_proxy$|^WEIR_/i.test(name))),
  PYTHONDONTWRITEBYTECODE: '1',
};

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** `use` gets the origins, and a function that gives the server's count of pages since its last call. */
export async function withServer(options, use) {
  const server = fork(here('server.mjs'), [JSON.stringify(options)], { execArgv: [] });
  const reply = async () => (await once(server, 'message'))[0];
  try {
    return await use(await reply(), () => (server.send('tally'), reply()));
  } finally {
    server.kill();
  }
}

/** Gives the items that a command wrote in `cwd`, and the seconds that it took. */
export async function timeCommand([command, ...args], cwd, variables = {}) {
  const start = performance.now();
  const child = spawn(command, args, {
    cwd,
    env: { ...CLEAN_ENVIRONMENT, ...variables },
    stdio: ['ignore', 'ignore', 'pipe'],
    timeout: LONGEST_RUN_MS,
  });
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0) throw new Error(`${command} ${args.join(' ')} ended with ${status}:\n${stderr}`);
  const lines = readFileSync(join(cwd, ITEMS), 'utf8').split('\n').filter(Boolean);
  return { seconds, stderr, items: lines.map((line) => JSON.parse(line)) };
}

export async function inScratchFolder(use) {
  const folder = mkdtempSync(join(tmpdir(), 'weir-bench-'));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Times a command in an empty folder. */
export const runCrawler = (command) => inScratchFolder((cwd) => timeCommand(command, cwd));

export const SCRAPY = process.env.SCRAPY ?? 'scrapy';

export function hasScrapy() {
  if (spawnSync(SCRAPY, ['version']).status === 0) return true;
  console.log('Scrapy is skipped: install it from conda-forge, and put it on the PATH or in $SCRAPY.');
  return false;
}

export function weirCommand(spider, args, settings, nodeFlags = []) {
  const pairs = (flag, values) => Object.entries(values).flatMap(([name, value]) => [flag, `${name}=${value}`]);
  return [
    process.execPath,
    ...nodeFlags,
    here('../../dist/cli/main.js'),
    'crawl',
    here(`spiders/${spider}`),
    '-O',
    ITEMS,
    ...pairs('-a', args),
    ...pairs('-s', settings),
  ];
}
