import { isLeftOut } from '../../model/stats.js';
import type { RunHistory } from '../../storage/history.js';
import { gavePage, type RequestResults } from '../request-results.js';

/**
 * The pages to which an item may have moved unseen, as when a new product pushes the last one to the next page. Only a
 * page that has just begun to fail counts, so that one which always fails holds back no later day's changes.
 */
export class FailedLists {
  /** By callback, the position of such a page, or `null` if the baseline had none of them. */
  private readonly byCallback: Map<string, number | null> = new Map();

  constructor(
    private readonly history: RunHistory,
    baseline: RunHistory,
    results: RequestResults,
  ) {
    for (let position = 0, { length } = history; position < length; position++) {
      const request = results.findProblem(position) && history.requestAt(position);
      if (request === undefined || typeof this.byCallback.get(request.callback) === 'number') continue;
      const before = baseline.counterpartOf(request);
      if (before === undefined) {
        if (request.failure === undefined || !isLeftOut(request.failure)) this.byCallback.set(request.callback, null);
      } else if (gavePage(baseline.requestAt(before)) && baseline.itemsAt(before)?.split('\n', 2).length !== 1)
        this.byCallback.set(request.callback, position);
    }
  }

  /**
   * Takes a page of the run, and gives the page under which to keep what that one has lost. A new page that fails may be
   * a broken link for good, so nothing is kept under it.
   */
  findKeeper(position: number): number | undefined {
    const request = this.byCallback.size === 0 ? undefined : this.history.requestAt(position);
    const keeper = gavePage(request) ? this.byCallback.get(request.callback) : undefined;
    return keeper === null ? position : keeper;
  }
}
