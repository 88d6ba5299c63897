import type { Ledger, Notes } from '../model/interfaces.js';
import type { InvalidItem, Outcome } from '../model/queued-request.js';
import { countInvalid, type Summary } from '../engine/stats.js';

export const INVALID_TOPIC = 'invalid';

export interface InvalidNote extends InvalidItem {
  readonly url: string;
}

/** So that the notes' keys sort as numbers. */
const KEY_DIGITS = 15;

/** Takes duplicates out of each commit, and keeps invalid items aside. Both are noted on disk, with that commit. */
export class Sieve {
  private readonly seen: Notes<1>;
  private readonly invalid: Notes<InvalidNote>;

  constructor(
    ledger: Ledger,
    private readonly summary: Summary,
  ) {
    this.seen = ledger.notes('unique');
    this.invalid = ledger.notes(INVALID_TOPIC);
  }

  /** Gives the items to commit. Commit them in this event turn, so that one transaction holds them and the notes. */
  sift(url: string, { items, uniqueKeys, invalid = [], dropped = 0 }: Outcome): readonly string[] {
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
