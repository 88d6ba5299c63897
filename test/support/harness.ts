import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { runInPool } from './command-pool.js';

export const CHECKOUT = fileURLToPath(new URL('../../', import.meta.url));
export const WEIR = join(CHECKOUT, 'dist/cli/main.js');

/** A folder outside the checkout that lasts for one test. */
export function scratchFolder(files: Record<string, string | Uint8Array> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'weir-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

function hasJavaScript(folder: string) {
  return readdirSync(folder, { withFileTypes: true }).some((entry) =>
    entry.isDirectory() ? hasJavaScript(join(folder, entry.name)) : /\.[cm]?js$/.test(entry.name),
  );
}

/** Runs a command, in a process that is already loaded if one will do. */
export function weir(cwd: string, args: string[], env: Record<string, string> = {}) {
  // Node reads its own variables only as it starts, and never runs a JavaScript file twice.
  const needsNewProcess = Object.keys(env).some((name) => name.startsWith('NODE_')) || hasJavaScript(cwd);
  return needsNewProcess ? spawnWeir(cwd, args, env) : runInPool(cwd, args, { ...process.env, ...env });
}

/** Runs the bundled command in a new process, for a test of how it starts or ends, or a spider that changes globals. */
export async function spawnWeir(cwd: string, args: string[], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [WEIR, ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { stdout, stderr, status };
}

/** A loopback server that lasts for one test at most. */
export async function serve(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return { origin: `http://127.0.0.1:${server.address().port}`, stop };
}

export function parseLines(jsonLines: string) {
  return jsonLines
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

export function readItems(folder: string, file: string) {
  return parseLines(readFileSync(join(folder, file), 'utf8'));
}

/** The source of a spider file, given the members of its class. */
export function spiderSource(members: string, name = 'test') {
  return `import { Request, Spider, type Page } from 'weir-crawler';
export default class Test extends Spider {
  name = ${JSON.stringify(name)};
${members}
}
`;
}
