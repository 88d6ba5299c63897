/** The items of one commit, each as JSON. */
export interface Commit {
  /** Grows with each commit of a run, also across resumes. */
  readonly position: number;
  readonly items: readonly string[];
}

/** All the items that a run has committed. Outputs read them from here, so none is held in memory or spooled. */
export interface ItemLog {
  /** In order, and lazily. */
  itemsAfter(position: number): Iterable<Commit>;
}

/** The position before a run's first commit. */
export const START = -1;

const BATCH_LENGTH = 512 * 1024;

/** Joins commits into batches of bounded size. No read of the log stays open between two batches. */
export function* batchesAfter(log: ItemLog, start: number): Generator<Commit> {
  for (let position = start; ;) {
    const items: string[] = [];
    let length = 0;
    for (const commit of log.itemsAfter(position)) {
      position = commit.position;
      for (const item of commit.items) {
        items.push(item);
        length += item.length;
      }
      if (length >= BATCH_LENGTH) break;
    }
    if (items.length === 0) return;
    yield { position, items };
  }
}
