import type { CommandModule } from 'yargs';
import { FORMATS } from '../encoding/repair/lines.js';
import type { FixTextArguments } from './fix-text-run.js';

/** A flag given twice counts once, as the last. */
function last<Value>(given: Value | Value[]): Value {
  return Array.isArray(given) ? given[given.length - 1] : given;
}

export const fixTextCommand: CommandModule<object, FixTextArguments> = {
  command: 'fix-text [file]',
  describe: 'Repair mojibake in a JSON Lines, JSON, CSV or text file',
  builder: (yargs) => {
    const single = { type: 'string', nargs: 1, coerce: last<string> } as const;
    return yargs
      .positional('file', { type: 'string', describe: 'The file to read; standard input if left out' })
      .option('output', { ...single, alias: 'o', describe: 'Write a new file, in place of standard output' })
      .option('overwrite', {
        ...single,
        alias: 'O',
        describe: 'Replace a file, which may be the input, once all is done',
      })
      .conflicts('output', 'overwrite')
      .option('format', {
        choices: FORMATS,
        coerce: last<(typeof FORMATS)[number]>,
        describe: "By default, from the file's name or text",
      })
      .option('encoding', { ...single, describe: 'Convert the file to UTF-8 from this encoding' })
      .option('verbose', { type: 'boolean', alias: 'v', default: false, describe: 'Show every repair' })
      .example('$0 fix-text items.jsonl -o repaired.jsonl', '');
  },
  handler: async (argv) => (await import('./fix-text-run.js')).runFixText(argv),
};
