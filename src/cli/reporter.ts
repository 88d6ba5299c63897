/** Tells of a run on standard error, as it goes and at its end. */
import { inspect } from 'node:util';
import type { Result } from '../crawler/engine/job.js';
import { summarizeRun } from '../crawler/engine/lifecycle.js';
import { Signals, type StartedRun } from '../crawler/model/signals.js';
import { countersByName, failureLine, type Progress } from '../crawler/model/stats.js';
import type { Settings } from '../crawler/spider/settings.js';
import type { Failure } from '../document/request/request.js';
import { UsageError, WeirError } from '../util/errors.js';
import { maskSecrets, maskStrings } from '../util/masking.js';
import { count, duration, formatCount, inertJson, printable } from '../util/printable.js';
import { acceptCommandFor, type CommandContext, summaryLines } from './summary-lines.js';

const BAR_WIDTH = 20;

function progressBar(fraction: number, secondsLeft: number | undefined): string {
  const bar = '#'.repeat(Math.floor(fraction * BAR_WIDTH)).padEnd(BAR_WIDTH, '-');
  return `[${bar}] ${Math.floor(fraction * 100)}%${secondsLeft === undefined ? '' : `, ${duration(secondsLeft)} left`}`;
}

const LIVE_EVERY_MS = 200;
const RATE_WINDOW_MS = 5000;
/** Past these the summary counts the rest, and the JSON log has them all. */
const FAILURES_SHOWN = 20;
const NOTICES_SHOWN = 3;
const ERASE_LINE = '\r\x1b[K';

function describeFailure(failure: Failure, amount: number): string | undefined {
  if (amount > FAILURES_SHOWN + 1 || failure.kind === 'skipped') return undefined;
  if (amount <= FAILURES_SHOWN) return failureLine(failure);
  return `More pages fail alike (${failure.reason}). The summary will count them.`;
}

interface Figures {
  readonly pages: number;
  readonly pagesPerSecond: number;
  readonly queued: number;
  readonly items: number;
  readonly errors: number;
  readonly fraction?: number;
  readonly secondsLeft?: number;
}

export class Reporter {
  /** For the run that it tells of. */
  readonly signals: Signals = new Signals()
    .on('runStarted', (run, isResumed, readProgress) => this.begin(run, isResumed, readProgress))
    .on('failure', (failure, amount) => this.log('failure', failure, describeFailure(failure, amount)))
    .on('notice', (url, { message }, amount) =>
      this.log('notice', { url, message }, amount <= NOTICES_SHOWN ? `${url}: ${message}` : undefined),
    )
    .on('note', (line, entry) => (entry === undefined ? this.note(line) : this.log('log', entry, line)));
  /** What `--json` prints, once the run has ended in whatever way. */
  summary: object | undefined;
  private readonly startedAt: number = performance.now();
  private readonly samples: { readonly at: number; readonly pages: number; readonly fraction?: number }[] = [];
  private timer: NodeJS.Timeout | undefined;
  private run: StartedRun | undefined;
  private hasLiveLine: boolean = false;

  constructor(
    private readonly settings: Settings,
    private readonly command: CommandContext,
  ) {}

  note(message: string): void {
    this.log('note', { message }, message);
  }

  end(result: Result): void {
    clearInterval(this.timer);
    const seconds = (performance.now() - this.startedAt) / 1000;
    const { run, summary, queued, stoppedBy = null, hasFailed, failedChecks, invalidFile = null } = result;
    const facts = {
      spider: run.spider,
      run: run.id,
      status: summarizeRun(result).status,
      stoppedBy,
      failed: hasFailed,
      good: run.verdict === 'good',
      failedChecks,
      keptFiles: result.keptFiles,
      heldSinks: result.heldSinks,
      accept: acceptCommandFor(result, this.command),
      invalidFile,
      seconds,
      resumed: result.isResumed,
      startedAt: new Date(run.startedAt).toISOString(),
      firstPageAgeMs: Date.now() - run.startedAt,
      queued,
      ...summary,
      counters: countersByName(summary),
      changes: typeof result.changes === 'object' ? result.changes : null,
    };
    this.summary = facts;
    this.log('summary', facts, summaryLines(result, seconds, this.command).join('\n'));
  }

  /** The run could not begin or go on. */
  abort(error: unknown): void {
    clearInterval(this.timer);
    const isResumable = this.run?.kind === 'crawl' && !(error instanceof UsageError);
    const advice = isResumable ? '\nNothing is lost. Once that is put right, run the same command to resume.' : '';
    const message = (error instanceof WeirError ? error.message : inspect(error)) + advice;
    this.summary = {
      spider: this.command.name,
      run: this.run?.id,
      status: 'failed',
      failed: true,
      good: false,
      error: message,
    };
    this.log('error', { message }, message);
  }

  private begin(run: StartedRun, resumed: boolean, progress: () => Progress): void {
    const { id, spider, kind } = (this.run = run);
    const figures = this.figuresOf(progress());
    const resuming = `Resuming crawl ${id}, with ${count(figures.pages, 'page')} done and ${count(figures.queued, 'request')} queued. --fresh starts a new one.`;
    this.log('start', { run: id, spider, kind, resumed, ...figures }, resumed ? resuming : undefined);
    const hasTerminal = process.stderr.isTTY && process.env.TERM !== 'dumb' && this.command.isOneOfSeveral !== true;
    const isLive = this.settings.logFormat === 'text' && hasTerminal;
    const everyMs = isLive ? LIVE_EVERY_MS : this.settings.logEveryMs;
    this.timer = setInterval(() => this.showProgress(this.figuresOf(progress()), isLive), everyMs).unref();
  }

  private showProgress(figures: Figures, isLive: boolean): void {
    const { pages, pagesPerSecond, queued, items, errors, fraction, secondsLeft } = figures;
    const rate = `${pagesPerSecond.toLocaleString('en', { maximumFractionDigits: pagesPerSecond < 100 ? 1 : 0 })}/s`;
    const bar = fraction === undefined ? '' : `${progressBar(fraction, secondsLeft)}  `;
    const line = `${bar}${count(pages, 'page')} (${rate}), ${formatCount(queued)} queued, ${count(items, 'item')}, ${count(errors, 'error')}`;
    if (!isLive) return this.log('progress', figures, line);
    // A line that wraps can't be erased.
    process.stderr.write(`${ERASE_LINE}${line.slice(0, (process.stderr.columns || Infinity) - 1)}`);
    this.hasLiveLine = true;
  }

  /** The JSON log has one object a line, with `time` and `event`. The other has the text, if there is any. */
  private log(event: string, facts: object, text: string | undefined): void {
    const spider = this.command.isOneOfSeveral === true ? this.command.name : undefined;
    if (this.settings.logFormat === 'json') {
      const line = JSON.stringify({ time: new Date().toISOString(), event, spider, ...maskStrings(facts) });
      process.stderr.write(`${printable(inertJson(line))}\n`);
    } else if (text !== undefined) {
      const lines = spider === undefined ? text : text.replaceAll(/^/gm, () => `[${spider}] `);
      process.stderr.write(`${this.hasLiveLine ? ERASE_LINE : ''}${printable(maskSecrets(lines))}\n`);
      this.hasLiveLine = false;
    }
  }

  private figuresOf({ summary: { pages, items, errors }, queued, fraction }: Progress): Figures {
    const { samples } = this;
    const at = performance.now();
    while (samples.length > 1 && at - samples[1].at >= RATE_WINDOW_MS) samples.shift();
    const first = samples.at(0);
    samples.push({ at, pages, fraction });
    const rate = first === undefined ? 0 : ((pages - first.pages) * 1000) / (at - first.at);
    const figures = { pages, pagesPerSecond: Math.round(rate * 10) / 10, queued, items, errors, fraction };
    if (fraction === undefined || first?.fraction === undefined || fraction <= first.fraction) return figures;
    return {
      ...figures,
      secondsLeft: Math.ceil(((1 - fraction) * (at - first.at)) / (fraction - first.fraction) / 1000),
    };
  }
}
