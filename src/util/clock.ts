/** Injected, so that politeness is tested without sleeping. */
export interface Clock {
  /** Milliseconds since 1970, which never step back. */
  now(): number;
  /** Gives a function that cancels the call. */
  after(ms: number, call: () => void): () => void;
}

/** A longer timeout would fire at once. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;
const TIME_ORIGIN = performance.timeOrigin;

export const SYSTEM_CLOCK: Clock = {
  now: () => TIME_ORIGIN + performance.now(),
  after(ms, call) {
    const timer = setTimeout(call, Math.min(Math.ceil(ms), LONGEST_TIMEOUT_MS));
    return () => clearTimeout(timer);
  },
};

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
