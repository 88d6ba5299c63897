/** Runs today's spider over all that a stored run's callbacks got, and notes which calls change its state. */
import type { LoadedSpider } from '../../crawler/executor/project.js';
import { FieldSnapshots } from '../../crawler/executor/state/fields.js';
import type { QueuedRequest } from '../../crawler/model/queued-request.js';
import { type CallResult, readStartRequests } from '../repair/recording/call.js';
import { QueryRecorder } from '../repair/recording/recorder.js';
import { type RunPage, RunPages } from '../repair/recording/run-pages.js';
import { walkRun } from '../repair/recording/trial.js';

/** Larger state is not compared after each page, which would take quadratic time. */
const MOST_TOKENS_COMPARED = 2000;

/** One call of a callback, which could become a snapshot. */
export interface SurveyedPage {
  readonly stored: RunPage;
  readonly request: QueuedRequest;
  readonly bytes: number;
  readonly changesState: boolean;
  readonly hasReadRequest: boolean;
}

export interface SurveyListener {
  /** Each request that the spider makes, whether the run has its page or not. */
  onRequest(request: QueuedRequest): void;
  onCall(page: SurveyedPage, result: CallResult): void;
}

/** The spider is open. Gives the number of pages that it no longer asks for, or that the cache lacks. */
export async function surveyRun(
  loaded: LoadedSpider,
  run: RunPages,
  recorder: QueryRecorder,
  listener: SurveyListener,
): Promise<number> {
  const starts = await readStartRequests(loaded, run.history.length + run.history.pending);
  for (const request of starts) listener.onRequest(request);
  // A start request needs no match: its URL may have come from a file or a pipe.
  const guess = ({ parent }: RunPage): { depth: 0 } | undefined => (parent === undefined ? { depth: 0 } : undefined);
  const state = new FieldSnapshots(loaded.spider);
  let skipped = run.outcomes.filter(({ failure }) => failure === undefined).length;
  for await (const [stored, result] of walkRun(loaded, run, { starts, guess, recorder })) {
    const { request, response, hasReadRequest, output } = result;
    const changesState = state.look(MOST_TOKENS_COMPARED).length > 0;
    if (response !== undefined) skipped--;
    listener.onCall({ stored, request, bytes: response?.body.length ?? 0, changesState, hasReadRequest }, result);
    for (const each of output.requests) listener.onRequest(each);
  }
  return skipped;
}
