/** Tells of a run on standard error, as it goes and at its end. */
import { inspect } from 'node:util';
import type { Result } from '../crawler/engine/job.js';
import type { Notice } from '../crawler/model/response.js';
import { Signals, type StartedRun } from '../crawler/model/signals.js';
import { failureLine, type Progress } from '../crawler/model/stats.js';
import type { Settings } from '../crawler/spider/settings.js';
import type { Failure } from '../document/request/request.js';
import { UsageError, WeirError } from '../util/errors.js';
import { maskSecrets, maskStrings } from '../util/masking.js';
import { count, inertJson, printable } from '../util/printable.js';
import { acceptCommandFor, type CommandContext, summaryLines } from './summary-lines.js';

const BAR_WIDTH = 20;

function duration(seconds: number): string {
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${Math.floor(seconds % 60)} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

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

interface Figures {
  readonly pages: number;
  readonly pagesPerSecond: number;
  readonly queued: number;
  readonly items: number;
  readonly errors: number;
  readonly fraction?: number;
  readonly secondsLeft?: number;
}

export abstract class Reporter {
  /** For the run that it tells of. */
  readonly signals: Signals = new Signals()
    .on('runStarted', (run, isResumed, readProgress) => this.begin(run, isResumed, readProgress))
    .on('failure', (failure, amount) => this.failure(failure, amount))
    .on('notice', (url, notice, amount) => this.notice(url, notice, amount))
    .on('note', (line) => this.note(line));
  private readonly startedAt: number = performance.now();
  private readonly samples: { readonly at: number; readonly pages: number; readonly fraction?: number }[] = [];
  private timer: NodeJS.Timeout | undefined;
  private run: StartedRun | undefined;

  constructor(private readonly everyMs: number) {}

  protected abstract failure(failure: Failure, count: number): void;
  protected abstract notice(url: string, notice: Notice, count: number): void;
  abstract note(line: string): void;
  protected abstract began(run: StartedRun, isResumed: boolean, figures: Figures): void;
  protected abstract progressed(figures: Figures): void;
  protected abstract ended(result: Result, seconds: number): void;
  protected abstract aborted(message: string): void;

  private begin(run: StartedRun, isResumed: boolean, progress: () => Progress): void {
    this.run = run;
    this.began(run, isResumed, this.figuresOf(progress()));
    this.timer = setInterval(() => this.progressed(this.figuresOf(progress())), this.everyMs).unref();
  }

  end(result: Result): void {
    clearInterval(this.timer);
    this.ended(result, (performance.now() - this.startedAt) / 1000);
  }

  /** The run could not begin or go on. */
  abort(error: unknown): void {
    clearInterval(this.timer);
    const isResumable = this.run?.kind === 'crawl' && !(error instanceof UsageError);
    const advice = isResumable ? '\nNothing is lost. Once that is put right, run the same command to resume.' : '';
    this.aborted((error instanceof WeirError ? error.message : inspect(error)) + advice);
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

class TextReporter extends Reporter {
  private hasLiveLine: boolean = false;

  constructor(
    everyMs: number,
    private readonly isLive: boolean,
    private readonly command: CommandContext,
  ) {
    super(isLive ? LIVE_EVERY_MS : everyMs);
  }

  protected failure(failure: Failure, amount: number): void {
    if (amount <= FAILURES_SHOWN) this.note(failureLine(failure));
    else if (amount === FAILURES_SHOWN + 1)
      this.note(`More pages fail alike (${failure.reason}). The summary will count them.`);
  }

  protected notice(url: string, { message }: Notice, amount: number): void {
    if (amount <= NOTICES_SHOWN) this.note(`${url}: ${message}`);
  }

  note(line: string): void {
    process.stderr.write(`${this.hasLiveLine ? ERASE_LINE : ''}${printable(maskSecrets(line))}\n`);
    this.hasLiveLine = false;
  }

  protected began({ id }: StartedRun, isResumed: boolean, { pages, queued }: Figures): void {
    if (isResumed)
      this.note(
        `Resuming crawl ${id}, with ${count(pages, 'page')} done and ${count(queued, 'request')} queued. --fresh starts a new one.`,
      );
  }

  protected progressed({ pages, pagesPerSecond, queued, items, errors, fraction, secondsLeft }: Figures): void {
    const rate = `${pagesPerSecond.toLocaleString('en', { maximumFractionDigits: pagesPerSecond < 100 ? 1 : 0 })}/s`;
    const bar = fraction === undefined ? '' : `${progressBar(fraction, secondsLeft)}  `;
    const line = `${bar}${count(pages, 'page')} (${rate}), ${queued.toLocaleString('en')} queued, ${count(items, 'item')}, ${count(errors, 'error')}`;
    if (!this.isLive) return this.note(line);
    // A line that wraps can't be erased.
    process.stderr.write(`${ERASE_LINE}${line.slice(0, (process.stderr.columns || Infinity) - 1)}`);
    this.hasLiveLine = true;
  }

  protected ended(result: Result, seconds: number): void {
    this.note(summaryLines(result, seconds, this.command).join('\n'));
  }

  protected aborted(message: string): void {
    this.note(message);
  }
}

/** One object a line, with `time` and `event`. */
class JsonReporter extends Reporter {
  constructor(
    everyMs: number,
    private readonly command: CommandContext,
  ) {
    super(everyMs);
  }

  protected failure(failure: Failure): void {
    this.log('failure', failure);
  }

  protected notice(url: string, { message }: Notice): void {
    this.log('notice', { url, message });
  }

  note(message: string): void {
    this.log('note', { message });
  }

  protected began({ id, spider, kind }: StartedRun, resumed: boolean, figures: Figures): void {
    this.log('start', { run: id, spider, kind, resumed, ...figures });
  }

  protected progressed(figures: Figures): void {
    this.log('progress', figures);
  }

  protected ended(result: Result, seconds: number): void {
    const { run, summary, queued, stoppedBy = null, hasFailed, failedChecks, invalidFile = null } = result;
    this.log('summary', {
      run: run.id,
      stoppedBy,
      failed: hasFailed,
      good: run.verdict === 'good',
      failedChecks,
      keptFiles: result.keptFiles,
      heldSinks: result.heldSinks,
      accept: acceptCommandFor(result, this.command),
      invalidFile,
      seconds,
      queued,
      ...summary,
    });
  }

  protected aborted(message: string): void {
    this.log('error', { message });
  }

  private log(event: string, facts: object): void {
    const line = JSON.stringify({ time: new Date().toISOString(), event, ...maskStrings(facts) });
    process.stderr.write(`${printable(inertJson(line))}\n`);
  }
}

export function reporterFor({ logFormat, logEveryMs }: Settings, command: CommandContext): Reporter {
  if (logFormat === 'json') return new JsonReporter(logEveryMs, command);
  return new TextReporter(logEveryMs, process.stderr.isTTY && process.env.TERM !== 'dumb', command);
}
