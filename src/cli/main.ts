#!/usr/bin/env node
/** Commands import what they need inside their handlers, so that `weir --help` starts quickly. */
import { inspect } from 'node:util';
import yargs from 'yargs';
import { UsageError, WeirError } from '../model/errors.js';
import { VERSION } from '../model/version.js';
import { crawlCommand } from './crawl.js';
import { listCommand } from './list.js';
import { practiceCommand } from './practice.js';
import { reparseCommand } from './reparse.js';
import { say } from './terminal.js';
import { versionCommand } from './version.js';

try {
  await yargs(process.argv.slice(2))
    .scriptName('weir')
    .locale('en')
    .command(crawlCommand)
    .command(reparseCommand)
    .command(listCommand)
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
