/**
 * Lets waiters go one in each turn of the event loop. Pages leave the cache's transaction together, and were their
 * callbacks run back to back, finished downloads would wait unread with their hosts idle.
 */
export class YieldQueue {
  private readonly waiters: (() => void)[] = [];

  wait(): Promise<void> {
    return new Promise((resolve) => {
      if (this.waiters.push(resolve) === 1) setImmediate(() => this.release());
    });
  }

  private release(): void {
    this.waiters.shift()?.();
    if (this.waiters.length > 0) setImmediate(() => this.release());
  }
}
