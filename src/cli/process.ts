/** Changes to the whole process. Only a command makes them, since a program that calls `crawl()` owns its process. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { STOP_SIGNALS } from '../util/stop-signals.js';

/** lmdb prints a failed commit with its stack, besides rejecting it, and has no option to stop that. */
export function hideLmdbErrorsFromConsole(): void {
  const print = console.error.bind(console);
  console.error = (...values: unknown[]) => {
    const [first] = values;
    const thrower =
      first instanceof Error && values.length === 1 ? /^ +at .*/m.exec(first.stack ?? '')?.[0] : undefined;
    if (thrower === undefined || !/[/\\]lmdb[/\\]/.test(thrower)) print(...values);
  };
}

/** Runs the same command in a child, which has another process id, and gives its exit status. */
export async function respawn(): Promise<number> {
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], { stdio: 'inherit' });
  for (const signal of STOP_SIGNALS) process.removeAllListeners(signal).on(signal, () => child.kill(signal));
  const [status, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  return status ?? 128 + constants.signals[signal];
}
