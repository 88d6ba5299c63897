import { countInvalid, type Stats } from '../engine/stats.js';
import type { JobState, KeyValueState } from '../model/interfaces.js';
import type { InvalidItem, CallbackOutput } from '../model/queued-request.js';

export const INVALID_TOPIC = 'invalid';

export interface InvalidNote extends InvalidItem {
  readonly url: string;
}

/** So that the notes' keys sort as numbers. */
const KEY_DIGITS = 15;

/** Takes duplicates out of each commit, and keeps invalid items aside. Both are noted on disk, with that commit. */
export class UniqueItems {
  private readonly seen: KeyValueState<1>;
  private readonly invalid: KeyValueState<InvalidNote>;

  constructor(
    jobState: JobState,
    private readonly summary: Stats,
  ) {
    this.seen = jobState.notes('unique');
    this.invalid = jobState.notes(INVALID_TOPIC);
  }

  /** Gives the items to commit. Commit them in this event turn, so that one transaction holds them and the notes. */
  filter(url: string, { items, uniqueKeys, invalid = [], dropped = 0 }: CallbackOutput): readonly string[] {
    const { summary } = this;
    for (const each of invalid) {
      this.invalid.set(String(summary.invalid).padStart(KEY_DIGITS, '0'), { url, ...each });
      countInvalid(summary, each);
    }
    const kept = uniqueKeys === undefined ? items : items.filter((_, index) => this.isFirst(uniqueKeys[index]));
    summary.dropped += dropped;
    summary.duplicates += items.length - kept.length;
    return kept;
  }

  private isFirst(key: string | null): boolean {
    if (key === null) {
      this.summary.keyless++;
      return true;
    }
    if (this.seen.get(key) !== undefined) return false;
    this.seen.set(key, 1);
    return true;
  }
}
