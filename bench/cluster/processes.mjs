// Starts Redis and workers on loopback, and ends them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { fileURLToPath } from 'node:url';
import { CLEAN_ENVIRONMENT, inScratchFolder } from '../crawl/processes.mjs';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Calls `use` once each command has printed `cue`. */
function withProcesses(commands, cue, use) {
  return inScratchFolder(async (cwd) => {
    const children = commands.map(([command, ...args]) => spawn(command, args, { cwd, env: CLEAN_ENVIRONMENT }));
    const ready = (child) =>
      new Promise((resolve, reject) => {
        let output = '';
        for (const stream of [child.stdout, child.stderr])
          stream.on('data', (chunk) => cue.test((output += chunk)) && resolve());
        child.on('error', reject).on('exit', () => reject(new Error(`${child.spawnargs.join(' ')} ended:\n${output}`)));
      });
    try {
      await Promise.all(children.map(ready));
      return await use();
    } finally {
      for (const child of children) child.kill('SIGKILL');
    }
  });
}

export async function withRedis(use) {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const command = ['redis-server', '--bind', '127.0.0.1', '--port', port, '--save', ''];
  return withProcesses([command], /ready to accept/i, () => use(`redis://127.0.0.1:${port}`));
}

export function withWorkers(url, count, slots, use) {
  const command = [process.execPath, here('../../dist/cli/main.js'), 'worker', here('spiders/shop.ts')];
  const commands = Array.from({ length: count }, () => [...command, '--cluster', url, '-s', `concurrency=${slots}`]);
  return withProcesses(commands, /Waiting for a coordinator/, use);
}

/** One process plays all of them. */
export function withStandIns(options, use) {
  return withProcesses([[process.execPath, here('stand-in.mjs'), JSON.stringify(options)]], /Waiting for a/, use);
}
