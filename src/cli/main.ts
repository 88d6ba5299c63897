import { hideLmdbErrorsFromConsole } from './process.js';
import { main } from './run.js';
import { say } from './terminal.js';

const LINGER_MS = 1000;

/** Node would report success. */
function failStranded(status: number): void {
  if (status !== 0) return;
  say(
    'The command seems stuck: it awaits a promise that can never settle, perhaps at the top of a file that it loads.',
  );
  process.exitCode = 1;
}

/** Only a process with nothing left to wait for gets here, and not one that calls `process.exit()`. */
function watchExit(): void {
  process.once('exit', failStranded);
}

/** A user's file may have left a timer or a connection open, and the command is over. */
async function exitSoon(): Promise<void> {
  process.off('beforeExit', watchExit).off('exit', failStranded);
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
  setTimeout(() => process.exit(), LINGER_MS).unref();
}

// A reader that has had enough, such as `head`, is no fault, and a crawl must still finish its files.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    if (stream === process.stdout) say(`Can't write to standard output: ${error.message}`);
    process.exit(1);
  });
}

hideLmdbErrorsFromConsole();
process.once('beforeExit', watchExit);

void main(process.argv.slice(2)).then(exitSoon);
