/** Gives nothing if the promise has not settled after `ms`. */
export async function within<Result>(ms: number, promise: Promise<Result>): Promise<Result | undefined> {
  let timer: NodeJS.Timeout | undefined;
  try {
    return await Promise.race([
      promise,
      new Promise<undefined>((resolve) => (timer = setTimeout(resolve, ms, undefined))),
    ]);
  } finally {
    clearTimeout(timer);
  }
}

/** A promise that is resolved from outside. */
export class Latch<Value = void> {
  open!: (value: Value) => void;
  readonly opened: Promise<Value> = new Promise((resolve) => (this.open = resolve));
}
