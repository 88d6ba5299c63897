import type { CallbackOutput, InvalidItem } from '../model/executor.js';
import type { JobState, KeyValueState } from '../model/job-state.js';
import { isSpidersOwn, type QueuedRequest } from '../model/queued-request.js';
import type { Signals } from '../model/signals.js';
import type { OffsiteFilter } from '../scheduler/offsite-filter.js';

export const INVALID_TOPIC = 'invalid';

export interface InvalidNote extends InvalidItem {
  readonly url: string;
}

/** So that the notes' keys sort as numbers. */
const KEY_DIGITS = 15;

/** The last step before a commit. It drops duplicate items and links that are out of scope, and keeps invalid items aside. */
export class OutputFilter {
  private readonly seenKeys: KeyValueState<1>;
  private readonly invalidItems: KeyValueState<InvalidNote>;

  /** `invalidCount` is how many invalid items the run has so far. */
  constructor(
    jobState: JobState,
    private readonly signals: Signals,
    private readonly offsite: OffsiteFilter,
    private invalidCount: number,
  ) {
    this.seenKeys = jobState.notes('unique');
    this.invalidItems = jobState.notes(INVALID_TOPIC);
  }

  /** Commit the result in this turn of the event loop, so that one transaction holds it and the notes on it. */
  apply(url: string, output: CallbackOutput): CallbackOutput {
    const { items, requests, uniqueKeys, invalid = [] } = output;
    for (const item of invalid)
      this.invalidItems.set(String(this.invalidCount++).padStart(KEY_DIGITS, '0'), { url, ...item });
    return {
      ...output,
      items: uniqueKeys === undefined ? items : items.filter((_, index) => this.isFirst(uniqueKeys[index])),
      requests: requests.filter((request) => this.isInScope(request)),
    };
  }

  private isFirst(key: string | null): boolean {
    if (key === null) return true;
    if (this.seenKeys.get(key) !== undefined) return false;
    this.seenKeys.set(key, 1);
    return true;
  }

  private isInScope(request: QueuedRequest): boolean {
    const { offsite, signals } = this;
    // A redirect has been checked, and may go back to a start request, which is exempt.
    if (!isSpidersOwn(request)) return true;
    if (!offsite.allows(request.url)) signals.emit('requestsDropped', 'offsite', 1);
    else if (request.depth > (offsite.maxDepth ?? Infinity)) signals.emit('requestsDropped', 'tooDeep', 1);
    else return true;
    return false;
  }
}
