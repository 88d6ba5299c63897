/** `weir crawl`, for one spider or for several at once. */
import { setMaxListeners } from 'node:events';
import { crawl } from '../crawler/engine/crawl.js';
import { pruneOldRuns } from '../crawler/engine/keep-runs.js';
import type { OutputPlan } from '../crawler/feeds/plan.js';
import { SharedHosts } from '../crawler/scheduler/shared-hosts.js';
import { ProcessIdClash } from '../crawler/storage/errors.js';
import { SYSTEM_CLOCK } from '../util/clock.js';
import { messageOf, UsageError } from '../util/errors.js';
import { maskStrings } from '../util/masking.js';
import { hostOf } from '../util/urls.js';
import type { Arguments } from './arguments.js';
import { performJob, type PreparedJob, prepareJob, stopOnSignals, withMetrics } from './job.js';
import { visibleJson } from './terminal.js';

/** Each spider has a table of its own in a database. */
function canBeShared({ kind, path }: OutputPlan[number]): boolean {
  return path.includes('{run}') || (kind === 'destination' && !/^s3:/i.test(path));
}

function checkTogether(prepared: readonly PreparedJob[], json: boolean): void {
  const names = prepared.map(({ job }) => job.loaded.spider.name);
  const repeated = names.find((name, at) => names.indexOf(name) < at);
  if (repeated !== undefined) throw new UsageError(`The spider "${repeated}" is named twice.`);
  const targets = prepared.flatMap(({ job }) => [...job.outputs, ...(job.changes ?? [])]);
  if (json && targets.some(({ kind }) => kind === 'stdout'))
    throw new UsageError('--json needs standard output for itself. Write the items and the changes to files.');
  const clash = targets.find(
    (target, at) => !canBeShared(target) && targets.findIndex(({ path }) => path === target.path) < at,
  );
  if (clash === undefined) return;
  throw new UsageError(`Several spiders would write to ${clash.label}. Name a file with {spider} in its name.`);
}

/** A spider that is slow to open, or that resumes, sets the pace of its start hosts from the first request too. */
function shareHosts(prepared: readonly PreparedJob[]): SharedHosts {
  const hosts = new SharedHosts(SYSTEM_CLOCK);
  for (const { loaded, settings } of prepared.map(({ job }) => job)) {
    const { startUrls } = loaded.spider;
    for (const url of Array.isArray(startUrls) ? (startUrls as readonly string[]) : [])
      if (URL.canParse(url)) hosts.open(hostOf(new URL(url).href)).tighten(settings);
  }
  return hosts;
}

/** Sends all else that is printed to standard error. The JSON is printed once, at the latest as the process exits. */
function reserveStandardOutput(describe: (error: string) => unknown): (error?: string | null) => void {
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  stdout.write = stderr.write.bind(stderr);
  let isPrinted = false;
  const print = (error: string | null = 'The process ended before the run did.'): void => {
    if (isPrinted) return;
    isPrinted = true;
    if (error !== null) write(`${visibleJson(maskStrings(describe(error)))}\n`);
    process.once('exit', () => (stdout.write = write));
  };
  process.once('exit', () => print());
  return print;
}

async function crawlAll(argv: Arguments<'crawl'>, prepared: readonly PreparedJob[], onExit: () => void): Promise<void> {
  const signal = stopOnSignals(prepared[0].reporter, 'crawl');
  setMaxListeners(0, signal);
  const hosts = prepared.length > 1 ? shareHosts(prepared) : undefined;
  const finished: (() => void)[] = [];
  const onFinished = (forget: () => void): unknown => finished.push(forget);
  process.once('exit', () => {
    // The command that resumes the interrupted spiders must not crawl the finished ones again.
    if (hosts === undefined || !signal.aborted) for (const forget of finished) forget();
  });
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
  const prepared: PreparedJob[] = [];
  const describe = (error: string): unknown => {
    const summaries = names.map(
      (spider, at) =>
        prepared.at(at)?.reporter.summary ?? { spider, status: 'failed', failed: true, good: false, error },
    );
    return names.length > 1 ? summaries : summaries[0];
  };
  const print = argv.json ? reserveStandardOutput(describe) : (): void => {};
  try {
    for (const name of names) prepared.push(await prepareJob(name, argv, names.length > 1));
    checkTogether(prepared, argv.json);
    await withMetrics(argv.metrics, prepared, () => crawlAll(argv, prepared, print));
    print();
  } catch (error) {
    // After a clash, a child process runs the command again and prints its own.
    print(error instanceof ProcessIdClash && process.stdin.readableFlowing === null ? null : messageOf(error));
    throw error;
  }
}
