import type { CommandModule } from 'yargs';
import { type JobArguments, jobArguments, runJob } from './job.js';

export const crawlCommand: CommandModule<object, JobArguments & { fresh: boolean }> = {
  command: 'crawl <spider>',
  describe: 'Crawl a site and keep its pages, or resume an unfinished crawl',
  builder: (yargs) =>
    jobArguments(yargs)
      .option('fresh', {
        type: 'boolean',
        default: false,
        describe: 'Start a new crawl, and leave an unfinished one as it is',
      })
      .example('$0 crawl shop -O items.jsonl', ''),
  async handler(argv) {
    const { crawl } = await import('../crawler/engine/crawl.js');
    await runJob('crawl', argv, (job) =>
      crawl({ ...job, fresh: argv.fresh, onFinished: (forget) => process.once('exit', forget) }),
    );
  },
};
