import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 50;

/** Follows a long read. */
export interface ReadWatcher<Value> {
  readonly signal: AbortSignal;
  /** Gets the answer so far. */
  readonly report: (value: Value) => void;
}

/** Cuts a loop into slices, between which it reports and may be stopped. */
export class Slices<Value> {
  private end: number = performance.now() + SLICE_MS;

  constructor(private readonly watch: ReadWatcher<Value>) {}

  get isOver(): boolean {
    return performance.now() > this.end;
  }

  async pause(soFar: Value): Promise<void> {
    this.watch.report(soFar);
    await setImmediate();
    this.watch.signal.throwIfAborted();
    this.end = performance.now() + SLICE_MS;
  }
}
