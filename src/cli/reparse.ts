import type { CommandModule } from 'yargs';
import { type JobArguments, jobArguments, runJob } from './job.js';

export const reparseCommand: CommandModule<object, JobArguments> = {
  command: 'reparse <spider>',
  describe: "Run today's spider over the pages of its last crawl",
  builder: (yargs) => jobArguments(yargs).example('$0 reparse shop -O items.jsonl', ''),
  handler: async (argv) => runJob(argv, (await import('../reparse/reparse.js')).reparse),
};
