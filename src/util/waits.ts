import type { Clock } from '../crawler/model/interfaces.js';

/** Timers that can all be made to fire at once. */
export class Waits {
  private readonly open: Set<() => void> = new Set();

  constructor(private readonly clock: Clock) {}

  after(ms: number, call: () => void): void {
    const finish = (): void => {
      cancel();
      this.open.delete(finish);
      call();
    };
    const cancel = this.clock.after(ms, finish);
    this.open.add(finish);
  }

  endAll(): void {
    for (const finish of this.open) finish();
  }
}
