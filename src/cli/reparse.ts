import { resolve } from 'node:path';
import type { Job, Result } from '../crawler/engine/job.js';
import { diffRuns, type RunDiff } from '../crawler/replay/diff/diff.js';
import { reparse, type ReparseJob } from '../crawler/replay/reparse.js';
import { listMissing } from '../crawler/replay/runs.js';
import { isOverSamePages } from '../tools/report/wording.js';
import { UsageError } from '../util/errors.js';
import { count } from '../util/printable.js';
import { INTERRUPTED_STATUS } from '../util/stop-signals.js';
import type { Arguments } from './arguments.js';
import { diffLines } from './diff/lines.js';
import { checkReportFile, printDiffJson, writeReport } from './diff/output.js';
import { performJob, prepareJob, stopOnSignals, withMetrics } from './job.js';
import { wholeNumberIn } from './options.js';
import type { Reporter } from './reporter.js';

/** Each thread holds a copy of weir and of the spider. */
const MAX_WORKERS = 256;

function numbersIn(argv: Arguments<'reparse'>): Pick<ReparseJob, 'workers' | 'run' | 'against'> {
  const workers = wholeNumberIn('--workers', argv.workers);
  if ((workers ?? 0) > MAX_WORKERS) throw new UsageError(`--workers can be ${MAX_WORKERS} at most.`);
  if (workers !== undefined && argv.cluster !== undefined)
    throw new UsageError('--workers counts threads on this machine, and with --cluster no callback runs here.');
  return { workers, run: wholeNumberIn('--run', argv.run), against: wholeNumberIn('--against', argv.against) };
}

function checkDestinations({ json, report }: Arguments<'reparse'>, job: Job): void {
  const outputs = [...job.outputs, ...(job.changes ?? [])];
  if (json && outputs.some(({ kind }) => kind === 'stdout'))
    throw new UsageError('--json needs standard output for itself. Write the items to a file.');
  if (report === undefined) return;
  if (outputs.some(({ path }) => path === resolve(report)))
    throw new UsageError(`The report and the items would both go to ${report}.`);
  checkReportFile(report);
}

function missingLines({ after: { id, missing } }: RunDiff): string[] {
  const advice = `weir runs --missing ${id} lists them, and --fetch-missing downloads them.`;
  return missing === 0 ? [] : [`${count(missing, 'request')} not in the cache: ${advice}`];
}

export async function runReparse(argv: Arguments<'reparse'>): Promise<void> {
  const numbers = numbersIn(argv);
  let diff: RunDiff | 'interrupted' | undefined;

  function perform(job: Job): Promise<Result> {
    const { signal } = job;
    checkDestinations(argv, job);
    const compare: ReparseJob['compare'] = async (store, before, after) => {
      diff = await diffRuns(store, before, after, { signal }).catch((error: unknown) => {
        if (error === signal.reason) return 'interrupted' as const;
        throw error;
      });
      if (diff === 'interrupted') return;
      if (argv.report !== undefined) await writeReport(argv.report, diff, listMissing(store, after));
      if (argv.json) printDiffJson(diff, listMissing(store, after));
    };
    const everyPage = argv['every-page'] === '' ? 'parse' : argv['every-page'];
    return reparse({
      ...job,
      ...numbers,
      everyPage,
      fetchMissing: argv['fetch-missing'],
      usesSinks: argv.sinks,
      compare,
    });
  }

  function conclude(reporter: Reporter): void {
    if (diff === undefined) return;
    if (diff === 'interrupted') {
      process.exitCode = INTERRUPTED_STATUS;
      return reporter.note('The outputs are complete, and only the comparison was interrupted. weir diff makes it.');
    }
    reporter.note([...missingLines(diff), ...diffLines(diff, !isOverSamePages(diff))].join('\n'));
    if (argv['fail-on-change'] && diff.hasChanges) process.exitCode = 1;
  }

  const prepared = await prepareJob(argv.spider, argv);
  const { reporter } = prepared;
  const run = (): Promise<Result | undefined> => performJob(prepared, stopOnSignals(reporter, 'reparse'), perform);
  if ((await withMetrics(argv.metrics, [prepared], run)) !== undefined) conclude(reporter);
}
