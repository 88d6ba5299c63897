import type { CommandModule } from 'yargs';
import type { CompareArguments } from './compare-run.js';
import { storeArguments, CALLBACK_OPTION, MATCH_OPTION, ONE_VALUE } from './options.js';

export const compareCommand: CommandModule<object, CompareArguments> = {
  command: 'compare [files..]',
  describe: 'Time a selector in weir and in other engines, and list the pages where they differ',
  builder: (yargs) =>
    storeArguments(yargs, "Use the pages of this spider's latest crawl")
      .positional('files', {
        type: 'string',
        array: true,
        default: [],
        defaultDescription: 'none',
        describe: 'Pages, or folders of them',
      })
      .option('css', { ...ONE_VALUE, demandOption: true, describe: 'The selector' })
      .option('engines', {
        ...ONE_VALUE,
        describe: 'Only these, with commas: cheerio, htmlparser2, node-html-parser, chromium',
      })
      .option('callback', CALLBACK_OPTION)
      .option('match', MATCH_OPTION)
      .option('limit', { type: 'number', nargs: 1, describe: 'Stop after this many pages' })
      .option('all', { type: 'boolean', describe: 'List every page that differs' })
      .option('json', { type: 'boolean', describe: 'Print the report as JSON' })
      .example('$0 compare --spider shop --css "a.product::attr(href)"', ''),
  handler: async (argv) => (await import('./compare-run.js')).compare(argv),
};
