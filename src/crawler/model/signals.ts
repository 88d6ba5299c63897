import { EventEmitter } from 'node:events';
import type { Failure } from '../../document/request/request.js';
import type { CallbackOutput, Count } from './executor.js';
import type { Claim } from './job-state.js';
import type { LogRecord } from './log.js';
import type { QueuedRequest } from './queued-request.js';
import type { Notice } from './response.js';
import type { Progress } from './stats.js';

export interface StartedRun {
  readonly id: number;
  readonly spider: string;
  readonly kind: 'crawl' | 'reparse';
}

/** Each signal, with the arguments that its listeners get. */
export interface SignalArguments {
  /** The run has begun or resumed. `readProgress` may be called at any time. */
  runStarted: [run: StartedRun, isResumed: boolean, readProgress: () => Progress];
  /** Nothing is under way any more, and no fault came. */
  engineStopped: [];
  /** A line for the user, with its parts if it is from the spider's `this.log`. */
  note: [line: string, entry?: LogRecord];
  /** The spider has counted outside a callback. `open()` and `start()` repeat their counts at a resume. */
  counted: [count: Count, isRepeatable: boolean];
  /** An error that must stop the run. */
  fault: [error: unknown];
  /** The spider has changed these fields or variables, which its copies on other threads don't see. */
  stateChanged: [names: readonly string[]];
  /** Something has changed, so that the scheduler may now have a request to start. */
  wake: [];

  /** Comes before the request is queued. */
  startRequestRead: [request: QueuedRequest];
  /** The job state shows the last start request. */
  startRequestsQueued: [];
  /** Retries and robots.txt count too. */
  requestSent: [];
  requestRetried: [];
  responseBlocked: [];
  loginStarted: [];
  /** A response came from an earlier crawl, unasked or unchanged. */
  responseReused: [];
  /** A file of `page.download()` is in the file store. Each request for one counts once in a run. */
  fileKept: [how: 'downloaded' | 'unchanged', bytes: number];
  fileFailed: [failure: Failure];
  requestsDropped: [reason: 'offsite' | 'tooDeep' | 'duplicateRequests', count: number];
  trapsDropped: [urls: readonly string[]];
  /** A redirect led to a page that the run already had. */
  redirectMerged: [from: string, to: string];

  /**
   * A request's place among the commits is fixed. What a listener sets in the job state shares its transaction.
   * `slotKeys` are the slots that gained a request.
   */
  committing: [claim: Claim, output: CallbackOutput, slotKeys: ReadonlySet<string>];
  /** The store has new items. */
  itemsWritten: [];
  /** `count` is how many there have been of the same cause. */
  failure: [failure: Failure, count: number];
  /** `count` is how many the host has had of the same kind. */
  notice: [url: string, notice: Notice, count: number];
}

/** How the parts of one run tell what happens, without knowing who listens. Listeners run at once, in their order. */
export class Signals extends EventEmitter<SignalArguments> {
  /** It is kept, because a cluster can fail while the spider opens, before there is an engine to listen. */
  firstFault: { readonly error: unknown } | undefined;

  constructor() {
    super();
    this.once('fault', (error) => (this.firstFault = { error }));
  }
}
