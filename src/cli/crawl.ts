/** `weir crawl`, for one spider or for several at once. */
import { crawl } from '../crawler/engine/crawl.js';
import { pruneOldRuns } from '../crawler/engine/keep-runs.js';
import type { OutputPlan } from '../crawler/feeds/plan.js';
import { SharedHosts } from '../crawler/scheduler/shared-hosts.js';
import { SYSTEM_CLOCK } from '../util/clock.js';
import { messageOf, UsageError } from '../util/errors.js';
import { maskStrings } from '../util/masking.js';
import type { Arguments } from './arguments.js';
import { performJob, type PreparedJob, prepareJob, stopOnSignals, withMetrics } from './job.js';
import { visibleJson } from './terminal.js';

/** A table has its spider's name, and lines on standard output don't get in each other's way. */
function canBeShared({ kind, formatName }: OutputPlan[number]): boolean {
  if (kind === 'destination') return formatName === '' || formatName === 'sqlite';
  return kind === 'stdout' && ['', 'jsonl', 'ndjson', 'jl', 'jsonlines'].includes(formatName);
}

function checkTogether(prepared: readonly PreparedJob[], json: boolean): void {
  const names = prepared.map(({ job }) => job.loaded.spider.name);
  const repeated = names.find((name, at) => names.indexOf(name) < at);
  if (repeated !== undefined) throw new UsageError(`The spider "${repeated}" is named twice.`);
  const targets = prepared.flatMap(({ job }) => [...job.outputs, ...(job.changes ?? [])]);
  if (json && targets.some(({ kind }) => kind === 'stdout'))
    throw new UsageError('--json needs standard output for itself. Write the items and the changes to files.');
  const clash = targets.find(
    (target, at) =>
      !canBeShared(target) &&
      !target.path.includes('{run}') &&
      targets.findIndex(({ path }) => path === target.path) < at,
  );
  if (clash !== undefined)
    throw new UsageError(`Several spiders would write to ${clash.label}. Put {spider} in its name.`);
}

/** Sends what the spider prints to standard error, until the function that this gives prints the JSON. */
function reserveStandardOutput(): (value: unknown) => void {
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  stdout.write = stderr.write.bind(stderr);
  let isPrinted = false;
  return (value) => {
    if (!isPrinted) write(`${visibleJson(maskStrings(value))}\n`);
    isPrinted = true;
    stdout.write = write;
  };
}

async function crawlAll(argv: Arguments<'crawl'>, prepared: readonly PreparedJob[], onExit: () => void): Promise<void> {
  const signal = stopOnSignals(prepared[0].reporter, 'crawl', onExit);
  const hosts = prepared.length > 1 ? new SharedHosts(SYSTEM_CLOCK) : undefined;
  const onFinished = (forget: () => void): unknown => process.once('exit', forget);
  const ends = await Promise.allSettled(
    prepared.map((each) =>
      performJob(each, signal, (job) => {
        const onFatal = (error: Error): void => (job.onFatal?.(error), onExit());
        return crawl({ ...job, fresh: argv.fresh, onFinished, hosts, onFatal });
      }),
    ),
  );
  for (const [at, end] of ends.entries()) {
    if (end.status === 'rejected') throw end.reason;
    const { job, reporter } = prepared[at];
    if (end.value !== undefined && !signal.aborted)
      await pruneOldRuns(end.value.run, job.settings, (line) => reporter.note(line));
  }
}

export async function runCrawl(argv: Arguments<'crawl'>): Promise<void> {
  const names = argv.spiders;
  const print = argv.json ? reserveStandardOutput() : undefined;
  const prepared: PreparedJob[] = [];
  const printSummaries = (error: string = 'The command stopped at once.'): void => {
    const summaries = names.map(
      (spider, at) =>
        prepared.at(at)?.reporter.summary ?? { spider, status: 'failed', failed: true, good: false, error },
    );
    print?.(names.length > 1 ? summaries : summaries[0]);
  };
  try {
    for (const name of names) prepared.push(await prepareJob(name, argv, names.length > 1));
    checkTogether(prepared, argv.json);
    await withMetrics(argv.metrics, prepared, () => crawlAll(argv, prepared, printSummaries));
    printSummaries();
  } catch (error) {
    printSummaries(messageOf(error));
    throw error;
  }
}
