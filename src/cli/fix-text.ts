import type { CommandModule } from 'yargs';
import { FORMATS } from '../tools/fix-text/lines.js';
import type { FixTextArguments } from './fix-text-run.js';
import { ONE_VALUE } from './options.js';

export const fixTextCommand: CommandModule<object, FixTextArguments> = {
  command: 'fix-text [file]',
  describe: 'Repair mojibake in a JSON Lines, JSON, CSV or text file',
  builder: (yargs) =>
    yargs
      .positional('file', { type: 'string', describe: 'The file to read; standard input if left out' })
      .option('output', { ...ONE_VALUE, alias: 'o', describe: 'Write a new file, in place of standard output' })
      .option('overwrite', {
        ...ONE_VALUE,
        alias: 'O',
        describe: 'Replace a file, which may be the input, once all is done',
      })
      .conflicts('output', 'overwrite')
      .option('format', { ...ONE_VALUE, choices: FORMATS, describe: "By default, from the file's name or text" })
      .option('encoding', { ...ONE_VALUE, describe: 'Convert the file to UTF-8 from this encoding' })
      .option('verbose', { type: 'boolean', alias: 'v', default: false, describe: 'Show every repair' })
      .example('$0 fix-text items.jsonl -o repaired.jsonl', ''),
  handler: async (argv) => (await import('./fix-text-run.js')).runFixText(argv),
};
