#!/usr/bin/env node
/** Commands import what they need inside their handlers, so that `weir --help` starts quickly. */
import { inspect } from 'node:util';
import yargs from 'yargs';
import { UsageError, WeirError } from '../model/errors.js';
import { VERSION } from '../model/version.js';
import { crawlCommand } from './crawl.js';
import { encodingsCommand } from './encodings.js';
import { fixTextCommand } from './fix-text.js';
import { fetchCommand } from './fetch.js';
import { generateCommand } from './generate.js';
import { listCommand } from './list.js';
import { newCommand } from './new.js';
import { practiceCommand } from './practice.js';
import { reparseCommand } from './reparse.js';
import { shellCommand } from './shell.js';
import { say } from './terminal.js';
import { versionCommand } from './version.js';

/** yargs takes the `-:csv` of `-o -:csv` for a flag, unless it is joined to its option. */
function joinStdoutFormats(args: readonly string[]): string[] {
  const isJoined = (at: number): boolean =>
    /^(?:-[oO]|--output|--overwrite)$/.test(args[at - 1] ?? '') && args[at]?.startsWith('-:');
  return args.flatMap((arg, at) => (isJoined(at) ? [] : isJoined(at + 1) ? `${arg}=${args[at + 1]}` : arg));
}

// A reader that has had enough, such as `head`, is no fault, and a crawl must still finish its files.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await yargs(joinStdoutFormats(process.argv.slice(2)))
    .scriptName('weir')
    .locale('en')
    .command(newCommand)
    .command(generateCommand)
    .command(crawlCommand)
    .command(reparseCommand)
    .command(encodingsCommand)
    .command(fixTextCommand)
    .command(listCommand)
    .command(shellCommand)
    .command(fetchCommand)
    .command(practiceCommand)
    .command(versionCommand)
    .demandCommand(1, 'Name a command.')
    .recommendCommands()
    .strict()
    .version(VERSION)
    .alias('help', 'h')
    .fail((message: string | null, error: Error | undefined) => {
      throw message === null && error !== undefined ? error : new UsageError(`${message}\nSee weir --help.`);
    })
    .parseAsync();
} catch (error) {
  say(error instanceof WeirError ? error.message : inspect(error));
  process.exitCode = error instanceof UsageError ? 2 : 1;
}
