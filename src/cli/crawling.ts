import type { CommandModule } from 'yargs';
import { type JobArguments, jobArguments, runJob } from './job.js';
import { diffArguments, ONE_VALUE, SET_OPTION, SPIDER_POSITIONAL } from './options.js';
import type { ReparseArguments } from './reparse-run.js';
import type { WorkerArguments } from './worker-run.js';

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

export const reparseCommand: CommandModule<object, ReparseArguments> = {
  command: 'reparse <spider>',
  describe: "Run today's spider over stored pages, and say what changed",
  builder: (yargs) =>
    diffArguments(jobArguments(yargs))
      .option('workers', {
        ...ONE_VALUE,
        defaultDescription: 'one for each core',
        describe: 'Threads for a parallel spider; with 0 it runs on the main one',
      })
      .option('run', {
        ...ONE_VALUE,
        defaultDescription: 'the latest',
        describe: 'The crawl to replay (see weir runs)',
      })
      .option('against', {
        ...ONE_VALUE,
        defaultDescription: 'the last over the same pages',
        describe: 'The run to compare with',
      })
      .option('fetch-missing', { type: 'boolean', default: false, describe: 'Download what is not in the cache' })
      .option('every-page', {
        type: 'string',
        describe: 'Run a callback (parse, if none is named) on each stored page, in place of the start requests',
      })
      .option('sinks', { type: 'boolean', default: false, describe: "Also give the items to the spider's sinks" })
      .example('$0 reparse shop -O items.jsonl --report changes.html', ''),
  handler: async (argv) => (await import('./reparse-run.js')).runReparse(argv),
};

export const workerCommand: CommandModule<object, WorkerArguments> = {
  command: 'worker <spider>',
  describe: 'Download pages and run callbacks for a crawl or a reparse that has --cluster',
  builder: (yargs) =>
    yargs
      .positional('spider', SPIDER_POSITIONAL)
      .option('cluster', { ...ONE_VALUE, demandOption: true, describe: "The URL of the coordinator's Redis" })
      .option('set', {
        ...SET_OPTION,
        describe: "setting=value, for this machine's own, such as concurrency",
      })
      .example('$0 worker shop --cluster redis://10.0.0.5:6379', ''),
  handler: async (argv) => (await import('./worker-run.js')).runWorker(argv),
};
