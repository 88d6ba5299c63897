/**
 * Processes that run one weir command after another. Most of a short command's time goes on loading weir, its packages
 * and the TypeScript compiler, which these do once. Output, exit status and files are as real as a new process's.
 */
import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

const SCRIPT = fileURLToPath(new URL('command-process.mjs', import.meta.url));
const MOST_IDLE = 4;

const idle = [];

function start() {
  const child = fork(SCRIPT, { execArgv: [], stdio: ['ignore', 'pipe', 'pipe', 'ipc'] });
  child.on('exit', () => idle.includes(child) && idle.splice(idle.indexOf(child), 1));
  return child;
}

/** Reads up to the mark and the status after it, or to the end if the command ends the process. */
function readOutput(stream, endMark) {
  return new Promise((resolve) => {
    const ending = new RegExp(`${endMark}(\\d+)\n$`);
    let output = '';
    const onEnd = (match) => {
      stream.off('data', onData).off('end', onEnd);
      resolve({ text: output.slice(0, match?.index), status: match && Number(match[1]) });
    };
    const onData = (chunk) => {
      output += chunk;
      const match = chunk.endsWith('\n') && ending.exec(output);
      if (match) onEnd(match);
    };
    stream.setEncoding('utf8').on('data', onData).on('end', onEnd);
  });
}

export async function runInPool(cwd: string, args: string[], env: NodeJS.ProcessEnv) {
  const child = idle.pop() ?? start();
  let isRunning = true;
  onTestFinished(() => {
    if (isRunning) child.kill('SIGKILL');
  });
  const endMark = randomUUID();
  child.send({ cwd, args, env, endMark });
  const [stdout, stderr] = await Promise.all([readOutput(child.stdout, endMark), readOutput(child.stderr, endMark)]);
  const hasEnded = stdout.status === undefined;
  if (hasEnded && child.exitCode === null && child.signalCode === null) await once(child, 'exit');
  isRunning = false;
  if (!hasEnded && idle.length < MOST_IDLE) idle.push(child);
  else child.kill('SIGKILL');
  return { stdout: stdout.text, stderr: stderr.text, status: stdout.status ?? child.exitCode };
}
