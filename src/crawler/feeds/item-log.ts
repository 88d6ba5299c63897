/** The items of one commit, each as JSON. */
export interface Commit {
  /** Grows with each commit of a run, also across resumes. */
  readonly position: number;
  readonly items: readonly string[];
}

/** All the items that a run has committed. Outputs read them from here, so none is held in memory or spooled. */
export interface ItemLog {
  /** In order, and lazily. The position before the first commit is -1. */
  itemsAfter(position: number): Iterable<Commit>;
}

const BATCH_LENGTH = 256 * 1024;

/** Reads a log in batches of bounded size. No read of the log stays open between two batches. */
export class Cursor {
  private position: number = -1;

  constructor(
    private readonly log: ItemLog,
    private toSkip: number,
  ) {}

  /** Whether the log has had as many items as were to be skipped. */
  get hasSkipped(): boolean {
    return this.toSkip === 0;
  }

  /** Empty at the end of the log, until more is committed. */
  next(): string[] {
    const batch: string[] = [];
    let length = 0;
    for (const { position, items } of this.log.itemsAfter(this.position)) {
      this.position = position;
      for (const item of items) {
        if (this.toSkip > 0) {
          this.toSkip--;
        } else {
          batch.push(item);
          length += item.length;
        }
      }
      if (length >= BATCH_LENGTH) break;
    }
    return batch;
  }
}
