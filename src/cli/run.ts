import { inspect } from 'node:util';
import { ProcessIdClash } from '../crawler/storage/errors.js';
import { QueryError, UsageError, WeirError } from '../util/errors.js';
import { overview } from './commands.js';
import { respawn } from './process.js';
import { print, say } from './terminal.js';

/** Runs one command line, prints its error if it fails, and leaves its status in `process.exitCode`. */
export async function main(args: readonly string[]): Promise<void> {
  const isHelp = ['--help', '-h', 'help'].includes(args[0]);
  try {
    if (args.length === 0) throw new UsageError(overview());
    if (isHelp && args.length === 1) print(overview());
    else await (await import('./dispatch.js')).dispatch(isHelp ? [...args.slice(1), '--help'] : args);
  } catch (error) {
    // A child could not have the input that a spider has begun to read.
    if (error instanceof ProcessIdClash && process.stdin.readableFlowing === null) process.exitCode = await respawn();
    else {
      say(error instanceof WeirError ? error.message : inspect(error));
      process.exitCode = error instanceof UsageError || error instanceof QueryError ? 2 : 1;
    }
  }
}
