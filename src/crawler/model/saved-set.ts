import { RecentMap } from '../../util/recent-map.js';
import type { KeyValueState } from './job-state.js';

const RECENT_KEYS = 1024;

/** A topic of notes as a set that is asked about each request. Nothing else may write to the topic. */
export class SavedSet {
  private readonly recent: RecentMap<boolean> = new RecentMap(RECENT_KEYS);

  constructor(private readonly notes: KeyValueState<boolean>) {}

  has(key: string): boolean {
    let isMember = this.recent.get(key);
    if (isMember === undefined) this.recent.set(key, (isMember = this.notes.get(key) === true));
    return isMember;
  }

  add(key: string): void {
    if (this.has(key)) return;
    this.notes.set(key, true);
    this.recent.set(key, true);
  }
}
