import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { STOP_SIGNALS } from '../util/stop-signals.js';

/** Runs the same command in a child, which has another process id, and gives its exit status. */
export async function respawn(): Promise<number> {
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], { stdio: 'inherit' });
  for (const signal of STOP_SIGNALS) process.removeAllListeners(signal).on(signal, () => child.kill(signal));
  const [status, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  return status ?? 128 + constants.signals[signal];
}
