import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { shellWord } from '../../src/cli/terminal.js';
import { WEIR } from './harness.js';
import { describeNeeding } from './needs.js';

const HAS_SCRIPT = spawnSync('script', ['--version'], { encoding: 'utf8' }).stdout?.includes('util-linux') === true;

export function describeWithTerminal(title: string, suite: () => void) {
  describeNeeding("util-linux's script, for a terminal", HAS_SCRIPT, title, suite);
}

/** Runs the built command on a pseudo-terminal. `before` is shell text to put ahead of it, such as a pipe. */
export function weirOnTerminal(cwd: string, args: string[], env: Record<string, string> = {}, before = '') {
  const command = before + [process.execPath, WEIR, ...args].map(shellWord).join(' ');
  const { NO_COLOR: _, FORCE_COLOR: __, CI: ___, ...inherited } = process.env;
  const child = spawn('script', ['--quiet', '--return', '--command', command, '/dev/null'], {
    cwd,
    env: { ...inherited, SHELL: '/bin/sh', TERM: 'xterm-256color', ...env },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  let screen = '';
  child.stdout.setEncoding('utf8').on('data', (chunk) => (screen += chunk));
  const ended = once(child, 'close').then(([status]) => ({ screen, status }));
  return {
    ended,
    /** Types once the screen shows `cue`. */
    async type(cue: string, keys: string) {
      await expect.poll(() => screen, { timeout: 20_000 }).toContain(cue);
      child.stdin.write(keys);
    },
  };
}

/** Runs the built command with bytes on standard input, and keeps its output as bytes. */
export async function weirInPipe(cwd: string, args: string[], input: string | Uint8Array = '') {
  const child = spawn(process.execPath, [WEIR, ...args], { cwd });
  onTestFinished(() => void child.kill('SIGKILL'));
  child.stdin.on('error', () => {}).end(input);
  const [chunks, stderr, [status]] = await Promise.all([
    child.stdout.toArray(),
    text(child.stderr),
    once(child, 'exit'),
  ]);
  const bytes = Buffer.concat(chunks);
  return { bytes, stdout: bytes.toString(), stderr, status };
}
