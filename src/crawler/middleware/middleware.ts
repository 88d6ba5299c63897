/** What a downloader middleware is. `chain.ts` lists them in order. */
import type { Clock } from '../../util/clock.js';
import type { BodyBudget } from '../downloader/body/budget.js';
import type { ExchangeOptions } from '../downloader/downloader.js';
import type { LoadedSpider } from '../executor/project.js';
import type { Watch } from '../executor/quarantine.js';
import type { Claim, JobState } from '../model/job-state.js';
import type { DownloadRequest } from '../model/queued-request.js';
import type { StoredResponse } from '../model/response.js';
import type { Signals } from '../model/signals.js';
import type { Scheduler } from '../scheduler/scheduler.js';
import type { SharedHosts } from '../scheduler/shared-hosts.js';
import type { SlotLease } from '../scheduler/slot-lease.js';
import type { Settings } from '../spider/settings.js';
import type { Store } from '../storage/store.js';
import type { RunRecord } from '../storage/tables.js';
import type { EarlierPage } from './cache/earlier-crawls.js';
import type { SentRequest } from './cache/policy.js';

/** The parts of a run that middleware is made with. */
export interface MiddlewareContext {
  readonly loaded: LoadedSpider;
  readonly settings: Settings;
  readonly signals: Signals;
  readonly clock: Clock;
  readonly store: Store;
  readonly run: RunRecord;
  /** The run has no pages from an earlier process. */
  readonly isNewRun?: boolean;
  readonly jobState: JobState;
  readonly scheduler: Scheduler;
  /** Counts the bodies that are in memory. */
  readonly bodies?: BodyBudget;
  readonly watch?: Watch;
  /** Present in a command with several spiders. */
  readonly hosts?: SharedHosts;
}

/** What goes with each request that is sent, be it for a page or for a robots.txt. */
export interface SendOptions extends Pick<ExchangeOptions, 'keepFirst' | 'reserve'> {
  /** It is used if it is still good for the request's host. End it before any long wait. */
  readonly lease: SlotLease;
  /** A robots.txt has none. */
  readonly claim?: Claim;
  /** Gets the request with its cookies and credentials, and gives what is sent. */
  readonly finish?: (request: DownloadRequest) => DownloadRequest;
}

/** One try for the page of a claimed request. */
export interface Attempt extends SendOptions {
  readonly claim: Claim;
  /** An earlier crawl's copy of the page, and whether a 304 has confirmed it. */
  readonly earlier?: EarlierPage;
  isConfirmed?: boolean;
  /** The last request to leave. The spider's middleware may answer with none. */
  sent?: SentRequest;
  mayHaveArrived?: boolean;
  isBlocked?: boolean;
}

/** Gives a response, or throws one of `model/errors.ts`. */
export type Fetch<Options = Attempt> = (request: DownloadRequest, options: Options) => Promise<StoredResponse>;

/** It may change the request or the response, answer by itself, throw, or call `next` more than once. */
export interface DownloaderMiddleware<Options = Attempt> {
  fetch(request: DownloadRequest, options: Options, next: Fetch<Options>): Promise<StoredResponse>;
}

/** The first is the outermost. `undefined` stands for one that is turned off. */
export function compose<Options>(
  list: readonly (DownloaderMiddleware<Options> | undefined)[],
  last: Fetch<Options>,
): Fetch<Options> {
  return list.reduceRight<Fetch<Options>>(
    (next, each) => (each === undefined ? next : (request, options) => each.fetch(request, options, next)),
    last,
  );
}
