import type { CommandModule } from 'yargs';
import { type JobArguments, jobArguments, runJob } from './job.js';

export const crawlCommand: CommandModule<object, JobArguments> = {
  command: 'crawl <spider>',
  describe: 'Crawl a site, and keep its pages',
  builder: (yargs) => jobArguments(yargs).example('$0 crawl shop -O items.jsonl', ''),
  handler: async (argv) => runJob(argv, 'Crawled', (await import('../crawl/crawl.js')).crawl),
};
