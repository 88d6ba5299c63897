import type { Argv, CommandModule } from 'yargs';
import { runArguments, storeArguments, JSON_OPTION, MATCH_OPTION, ONE_VALUE } from './options.js';

function subcommands(cache: Argv): Argv {
  return cache
    .command(
      'stats',
      'Count the pages of each run, and the disk that they take',
      (yargs) => runArguments(yargs).option('json', JSON_OPTION).example('$0 cache stats', ''),
      async (argv) => (await import('./cache/list.js')).stats(argv),
    )
    .command(
      'ls',
      "List the pages of each spider's latest crawl",
      (yargs) =>
        runArguments(yargs)
          .option('match', MATCH_OPTION)
          .option('json', { ...JSON_OPTION, describe: 'Print JSON Lines' })
          .example('$0 cache ls --match /product/', ''),
      async (argv) => (await import('./cache/list.js')).ls(argv),
    )
    .command(
      'show <url>',
      "Show a stored page's headers and charset, or its body",
      (yargs) =>
        runArguments(yargs)
          .positional('url', { type: 'string', demandOption: true })
          .option('raw', { type: 'boolean', describe: 'Print only the bytes of the body' })
          .option('decoded', { type: 'boolean', describe: 'Print only the text of the body, in UTF-8' })
          .option('json', JSON_OPTION)
          .conflicts({ raw: ['decoded', 'json'], decoded: 'json' })
          .example('$0 cache show http://127.0.0.1:8123/product/1 --decoded', ''),
      async (argv) => (await import('./cache/show.js')).show(argv),
    )
    .command(
      'verify',
      'Check every page against its checksums',
      (yargs) => runArguments(yargs).option('json', JSON_OPTION).example('$0 cache verify --spider shop', ''),
      async (argv) => (await import('./cache/list.js')).verify(argv),
    )
    .command(
      'prune',
      'Remove runs with their pages and items, and give the space back',
      (yargs) =>
        runArguments(yargs)
          .describe('run', 'Remove this run. A crawl takes its reparses with it')
          .option('older-than', {
            ...ONE_VALUE,
            describe: 'Remove crawls last used before this age or date',
          })
          .option('keep', { type: 'number', nargs: 1, describe: "Spare this many of each spider's newest crawls" })
          .option('dry-run', { type: 'boolean', describe: 'List what would go, and remove nothing' })
          .example('$0 cache prune --older-than 30d --keep 1', ''),
      async (argv) => (await import('./cache/prune.js')).prune(argv),
    )
    .command(
      'export <file>',
      "Write the pages of each spider's latest crawl as WARC 1.1",
      (yargs) =>
        runArguments(yargs)
          .positional('file', { type: 'string', demandOption: true, describe: 'A .warc.gz or .warc file, or -' })
          .nargs('file', 1)
          .option('keep-cookies', { type: 'boolean', describe: 'Keep Set-Cookie headers, which may hold a session' })
          .example('$0 cache export shop.warc.gz --spider shop', ''),
      async (argv) => (await import('./cache/export.js')).exportPages(argv),
    )
    .command(
      'import [files..]',
      "Make the pages of WARC files a spider's latest crawl",
      (yargs) =>
        storeArguments(yargs, 'Whose pages they are. A project with one spider needs none')
          .positional('files', { type: 'string', array: true, default: [], defaultDescription: 'standard input' })
          .example('$0 cache import site.warc.gz --spider shop', ''),
      async (argv) => (await import('./cache/import.js')).importPages(argv),
    )
    .example('$0 cache stats', '')
    .demandCommand(1, 'Name a cache command: stats, ls, show, verify, prune, export or import.');
}

export const cacheCommand: CommandModule = {
  command: 'cache',
  describe: 'List, check, prune, export and import stored pages',
  builder: subcommands,
  handler() {},
};
