/** The arguments, wiring and summary that `crawl` and `reparse` share. */
import type { Argv } from 'yargs';
import type { Job } from '../crawl/crawl.js';
import { Summary } from '../crawl/summary.js';
import { UsageError } from '../model/errors.js';
import type { Sink } from '../model/seams.js';
import type { Failure } from '../model/visit.js';
import { count, say } from './terminal.js';

export interface JobArguments {
  readonly spider: string;
  readonly output: string[];
  readonly overwrite: string[];
  readonly arg: string[];
  readonly set: string[];
}

const FAILURE_LABELS: Readonly<Record<Failure['kind'], string>> = {
  callback: 'whose callback threw',
  download: 'that could not be downloaded',
  status: 'with an error status',
  missing: 'not in the cache',
};

export function jobArguments(yargs: Argv): Argv<JobArguments> {
  // Not yargs' `array`, which takes the "-" of standard output for a flag.
  const coerce = (given: string | string[]): string[] => [given].flat();
  const repeatable = { type: 'string', nargs: 1, default: [], defaultDescription: 'none', coerce } as const;
  return yargs
    .positional('spider', { type: 'string', demandOption: true, describe: "A spider's name, or its file" })
    .option('output', { ...repeatable, alias: 'o', describe: 'Append items to a file; - is standard output' })
    .option('overwrite', { ...repeatable, alias: 'O', describe: 'Replace a file with the items' })
    .option('arg', { ...repeatable, alias: 'a', describe: "key=value, for the spider's this.args" })
    .option('set', { ...repeatable, alias: 's', describe: 'setting=value' });
}

function pairsOf(flag: string, assignments: readonly string[]): Record<string, string> {
  const pairs = assignments.map((assignment) => {
    const equals = assignment.indexOf('=');
    if (equals < 1) throw new UsageError(`${flag} takes name=value, and got "${assignment}".`);
    return [assignment.slice(0, equals), assignment.slice(equals + 1)] as const;
  });
  return Object.fromEntries(pairs);
}

function reportFailure({ kind, url, message }: Failure): void {
  say(kind === 'callback' ? message : `Gave up on ${url}: ${message}`);
}

function reportSummary(verb: string, { pages, items, failures }: Summary, seconds: number): void {
  say(`${verb} ${count(pages, 'page')} and got ${count(items, 'item')} in ${seconds.toFixed(1)} s.`);
  for (const [kind, label] of Object.entries(FAILURE_LABELS)) {
    const amount = failures[kind as Failure['kind']];
    if (amount > 0) say(`  ${count(amount, 'page')} ${label}`);
  }
  if (pages === 0) say('No start page could be had.');
}

export async function runJob(argv: JobArguments, verb: string, perform: (job: Job) => Promise<Summary>): Promise<void> {
  const [{ Project }, { openOutput }] = await Promise.all([
    import('../runner/project.js'),
    import('../output/json-lines.js'),
  ]);
  const project = Project.around(process.cwd());
  const args = pairsOf('-a', argv.arg);
  const loaded = await project.loadSpider(argv.spider);
  const settings = await project.settingsFor(loaded.spider, pairsOf('-s', argv.set));
  const sinks: Sink[] = [];
  const startedAt = performance.now();
  let summary = new Summary();
  try {
    for (const path of argv.output) sinks.push(openOutput({ path, mode: 'append' }));
    for (const path of argv.overwrite) sinks.push(openOutput({ path, mode: 'replace' }));
    summary = await perform({ loaded, args, settings, sinks, onFailure: reportFailure });
  } finally {
    for (const sink of sinks) await sink.close(summary.succeeded);
  }
  reportSummary(verb, summary, (performance.now() - startedAt) / 1000);
  if (sinks.length === 0 && summary.items > 0)
    say(`To write the items to a file: weir reparse ${argv.spider} -O items.jsonl`);
  if (!summary.succeeded) process.exitCode = 1;
}
