/** What a crawl and a reparse have in common: the request for one, and its result. */
import { readFileSync } from 'node:fs';
import { readAcceptedStatuses } from '../../document/request/statuses.js';
import { UsageError } from '../../util/errors.js';
import { addSecretValue, isSecretArgument } from '../../util/masking.js';
import type { LoadedSpider } from '../executor/project.js';
import type { PlannedOutputs } from '../feeds/output-names.js';
import type { KeptFile } from '../feeds/outputs.js';
import type { Sink } from '../feeds/sinks.js';
import type { PageDownloader } from '../middleware/chain.js';
import { DEDUPE_SETTINGS, withBuiltInNames } from '../model/dedupe-rules.js';
import type { Executor } from '../model/executor.js';
import { digestOf } from '../model/fingerprint.js';
import type { Signals } from '../model/signals.js';
import type { ChangeCounts, Progress, StopReason } from '../model/stats.js';
import { OffsiteFilter } from '../scheduler/offsite-filter.js';
import type { Outlet } from '../scheduler/scheduler.js';
import { hooksOf } from '../spider/hooks.js';
import { checkItemDeclarations } from '../spider/items.js';
import { checkedRender } from '../spider/render.js';
import { checkRequestHooks } from '../spider/request-hooks.js';
import { refuseScrapyNames } from '../spider/scrapy-names.js';
import type { Settings } from '../spider/settings.js';
import type { RunDetails, Store } from '../storage/store.js';
import type { RunRecord } from '../storage/tables.js';

/** These decide which pages a callback gets, so a reparse takes them from its crawl unless it is told otherwise. */
const REPLAYED_SETTINGS = ['maxDepth', 'metaRefresh', 'encoding', 'fallbackEncoding', 'trustBytes'] as const;

/** A run's other machines, which `cluster/` gives. `Postponed` means work to do again, or to leave for a resume. */
export interface Remote extends Outlet, PageDownloader {
  readonly executor: Executor;
  /** Ends the run on the workers, and gives the names of the spider's state that their callbacks changed. */
  finish(): Promise<string[]>;
  close(): Promise<void>;
}

export type Connect = (job: Job, kind: RunRecord['kind'], store: Store) => Promise<Remote>;

export interface Job extends PlannedOutputs {
  readonly loaded: LoadedSpider;
  /** Of what the spider's file imports. */
  readonly importsDigest?: string;
  readonly args: Readonly<Record<string, string>>;
  readonly settings: Settings;
  /** The names of the settings that came from outside the project's files. */
  readonly overridden: readonly string[];
  /** Whether the spider's sinks get the items. By default they do in a crawl, and not in a reparse. */
  readonly usesSinks?: boolean;
  /** Gets all the run's items as a sink does, with those from before a resume. */
  readonly reader?: Sink['write'];
  /** Stops the run in good order. */
  readonly signal: AbortSignal;
  readonly signals: Signals;
  /** Present in a command. It reports a fault after which the process ends at once. */
  readonly onFatal?: (error: Error) => void;
  /** Present with `--cluster`. */
  readonly connect?: Connect;
}

export interface Result extends Progress {
  readonly run: RunRecord;
  readonly isResumed: boolean;
  /** Absent if the run came to its end. */
  readonly stoppedBy: StopReason | undefined;
  readonly hasFailed: boolean;
  /** A sentence for each. Checks are made only at a run's end. */
  readonly failedChecks: readonly string[];
  /** For a failed run, the last good one, if there is any. */
  readonly baseline?: number;
  /** The files of `-O` that were left as they were, and the sinks that were given nothing, because of the verdict. */
  readonly keptFiles: readonly KeptFile[];
  readonly heldSinks: readonly string[];
  /** Where the invalid items can be read, if there are any. */
  readonly invalidFile: string | undefined;
  /** If a file or a sink wanted the run's changes: what it got, or `held` because of the verdict. */
  readonly changes?: ChangeCounts | 'held';
}

/** Reads what a spider declares, so that a mistake there is found before a run begins. */
export function readDeclarations(
  { spider }: LoadedSpider,
  { maxDepth }: Settings,
): { offsite: OffsiteFilter; acceptStatuses: number[] } {
  refuseScrapyNames(spider);
  hooksOf(spider)?.check();
  checkItemDeclarations(spider);
  checkRequestHooks(spider);
  checkedRender(spider.render);
  const middleware: unknown = spider.middleware;
  if (!Array.isArray(middleware) || !middleware.every((each) => typeof each === 'function'))
    throw new UsageError('middleware must be a list of functions, each (request, next) => response.');
  return {
    offsite: new OffsiteFilter(spider.allowedDomains, maxDepth),
    acceptStatuses: readAcceptedStatuses(spider.acceptStatuses),
  };
}

/** A crawl's requests keep their names, in a resume and in a reparse. */
export function noteOtherRules({ settings, signals }: Job, { id, dedupe }: RunRecord): void {
  const [given, usual] = [withBuiltInNames(settings), withBuiltInNames(DEDUPE_SETTINGS)];
  for (const name of Object.keys(given) as (keyof typeof given)[]) {
    const differsFrom = (rules = usual): boolean => String(given[name]) !== String(rules[name]);
    if (differsFrom(usual) && differsFrom(dedupe))
      signals.emit(
        'note',
        `Crawl ${id} keeps the ${name} that it began with. The new value holds from the next crawl.`,
      );
  }
}

export function describeRun(
  { loaded, importsDigest, args, settings, overridden }: Job,
  store: Store,
): Omit<RunDetails, 'kind' | 'replays'> {
  const names = Object.keys(args).toSorted();
  const secretArgs = names.filter((name) => isSecretArgument(name, args[name]));
  const replayed = REPLAYED_SETTINGS.filter((name) => overridden.includes(name));
  return {
    spider: loaded.spider.name,
    key: loaded.spider.key,
    diffIgnore: loaded.spider.diffIgnore,
    args: Object.fromEntries(Object.entries(args).filter(([name]) => !secretArgs.includes(name))),
    secretArgs,
    secretDigests: secretArgs.flatMap((name) => addSecretValue(args[name])),
    argsDigest: store.fingerprints.ofSecret(JSON.stringify(names.map((name) => [name, args[name]]))),
    overrides: Object.fromEntries(replayed.map((name) => [name, settings[name]])),
    codeDigest: digestOf(loaded.file === '' ? String(loaded.spider.constructor) : readFileSync(loaded.file, 'latin1')),
    importsDigest,
  };
}
