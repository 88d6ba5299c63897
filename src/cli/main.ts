#!/usr/bin/env node
import { inspect } from 'node:util';
import { dismissSpare, REPARSE_THREAD, startSpare } from '../crawler/executor/thread-spare.js';
import { ProcessIdClash } from '../crawler/storage/errors.js';
import { QueryError, UsageError, WeirError } from '../util/errors.js';
import { overview } from './commands.js';
import { hideLmdbErrorsFromConsole, respawn } from './process.js';
import { print, say } from './terminal.js';

const LINGER_MS = 1000;

// A reader that has had enough, such as `head`, is no fault, and a crawl must still finish its files.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    if (stream === process.stdout) say(`Can't write to standard output: ${error.message}`);
    process.exit(1);
  });
}

hideLmdbErrorsFromConsole();

const args = process.argv.slice(2);
const isHelp = ['--help', '-h', 'help'].includes(args[0]);
if (args[0] === 'reparse') startSpare(REPARSE_THREAD);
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
dismissSpare();
// A user's file may have left a timer or a connection open, and the command is over.
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
setTimeout(() => process.exit(), LINGER_MS).unref();
