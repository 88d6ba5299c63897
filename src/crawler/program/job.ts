/** The wiring of a crawl that a program runs, as `cli/job.ts` is that of the command. */
import { describe, listOf } from '../../document/page/arguments.js';
import { UsageError } from '../../util/errors.js';
import { maskSecrets } from '../../util/masking.js';
import { printable } from '../../util/printable.js';
import { accept } from '../engine/accept.js';
import { crawl } from '../engine/crawl.js';
import type { Result } from '../engine/job.js';
import { pruneOldRuns } from '../engine/keep-runs.js';
import { summarizeRun } from '../engine/lifecycle.js';
import { digestImports } from '../executor/manifest.js';
import { type LoadedSpider, Project } from '../executor/project.js';
import { planNamedOutputs } from '../feeds/output-names.js';
import { keptFileLine } from '../feeds/outputs.js';
import type { Sink } from '../feeds/sinks.js';
import { Signals } from '../model/signals.js';
import { breaksRun, failureLine, type RunSummary } from '../model/stats.js';
import { overriddenNames } from '../spider/settings.js';
import { isSpiderClass, type Spider } from '../spider/spider.js';
import type { AcceptOptions, CrawlOptions, SpiderSource } from './options.js';

async function load(project: Project, source: SpiderSource): Promise<LoadedSpider> {
  if (typeof source === 'string') return project.loadSpider(source);
  const spider = (isSpiderClass(source) ? new source() : source) as Spider | undefined;
  if (isSpiderClass(spider?.constructor) && typeof spider?.name === 'string') return { spider, file: '' };
  throw new UsageError(`crawl() takes a spider with a name, its class, its name or its file, not ${describe(source)}.`);
}

function createNoter(log: CrawlOptions['log']): (line: string) => void {
  return (line) => log?.(printable(maskSecrets(line)));
}

/** `thrown` is the first error of the spider's code since the run began or resumed. */
function describeFault({ summary, stoppedBy, failedChecks }: Result, thrown: string | undefined): string {
  const broken = summary.failures.find(breaksRun);
  const [first] = summary.failures;
  const example = first === undefined ? '' : `: ${first.reason}, at ${first.examples[0]}`;
  if (broken !== undefined) return thrown ?? `The spider failed in ${broken.reason}, on ${broken.examples[0]}`;
  if (stoppedBy === 'maxErrors') return `The crawl reached maxErrors${example}`;
  if (summary.pages === 0) return `No start page could be had${example}`;
  return failedChecks.map((sentence) => `Check failed: ${sentence}`).join('\n');
}

export async function crawlForProgram(
  source: SpiderSource,
  options: CrawlOptions & { readonly signal: AbortSignal },
  reader: Sink['write'] | undefined,
): Promise<{ summary: RunSummary; fault: string | undefined }> {
  const { args = {}, settings: overrides = {}, fresh = false, cluster, signal, log } = options;
  const project = Project.around(process.cwd());
  const loaded = await load(project, source);
  const settings = await project.settingsFor(loaded.spider, overrides, 'the settings of crawl()');
  const connect =
    cluster === undefined
      ? undefined
      : await (await import('../cluster/coordinator/coordinator.js')).connectorFor(cluster, loaded);
  const names = { append: listOf(options.output), replace: listOf(options.overwrite), changes: options.changes };
  const outputs = await planNamedOutputs(names, loaded.spider.name, settings);
  const note = createNoter(log);
  let thrown: string | undefined;
  const signals = new Signals()
    .on('note', note)
    .on('notice', (url, { message }) => note(`${url}: ${message}`))
    .on('failure', (failure) => {
      if (breaksRun(failure)) thrown ??= failureLine(failure);
      note(failureLine(failure));
    });
  const overridden = overriddenNames(overrides, process.env);
  const job = { loaded, args, settings, overridden, ...outputs, signal, signals, fresh, reader, connect };
  const result = await crawl({ ...job, importsDigest: await digestImports(loaded.file) });
  await pruneOldRuns(result.run, settings, note);
  if (result.invalidFile !== undefined) note(`The invalid items are in ${result.invalidFile}.`);
  const kept = result.keptFiles.map(keptFileLine);
  kept.forEach(note);
  const isAcceptable = result.run.unpublished !== undefined && result.summary.pages > 0;
  const advice = `If the run is right, accept(spider, ${result.run.id}) publishes it and makes it the baseline.`;
  const message = (): string => [describeFault(result, thrown), ...kept, ...(isAcceptable ? [advice] : [])].join('\n');
  const fault = result.hasFailed ? printable(maskSecrets(message())) : undefined;
  return { summary: summarizeRun(result), fault };
}

export async function acceptForProgram(source: SpiderSource, run: number, options: AcceptOptions): Promise<RunSummary> {
  const { args = {}, settings: overrides = {}, signal = new AbortController().signal, log } = options;
  const project = Project.around(process.cwd());
  const loaded = await load(project, source);
  const settings = await project.settingsFor(loaded.spider, overrides, 'the settings of accept()');
  const { result } = await accept({
    name: loaded.spider.name,
    loaded,
    run,
    args,
    settings,
    signal,
    note: createNoter(log),
  });
  return summarizeRun(result);
}
