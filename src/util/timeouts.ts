/**
 * Time limits on another party's answer. While a callback blocks the event loop no answer can be read, and timers fire
 * before sockets are polled, so a plain timer would blame a server that answered at once.
 */

const TICK_MS = 100;
/** A tick that is later than this was held up by a block, and not by a busy loop. */
const LATE_MS = 250;

let blockedMs = 0;
let lastTickAt: number | undefined;

/** For how long the event loop has been blocked in all. */
function measureBlocked(): number {
  if (lastTickAt === undefined) setInterval(measureBlocked, TICK_MS).unref();
  const now = performance.now();
  const lateMs = now - (lastTickAt ?? now) - TICK_MS;
  if (lateMs > LATE_MS) blockedMs += lateMs;
  lastTickAt = now;
  return blockedMs;
}

/** Calls `onTimeout` once the event loop has run for `ms`. Gives a function that cancels the call. */
export function startTimeout(ms: number, onTimeout: () => void): () => void {
  let blockedBefore = measureBlocked();
  const check = (): void => {
    const lostMs = measureBlocked() - blockedBefore;
    blockedBefore += lostMs;
    if (lostMs === 0) onTimeout();
    else timer = setTimeout(check, Math.min(lostMs, ms));
  };
  let timer = setTimeout(check, ms);
  return () => clearTimeout(timer);
}

/** Gives nothing if the promise has not settled after `ms`. */
export function within<Result>(ms: number, promise: Promise<Result> | undefined): Promise<Result | undefined> {
  return new Promise((resolve, reject) => {
    const cancel = startTimeout(ms, () => resolve(undefined));
    Promise.resolve(promise).finally(cancel).then(resolve, reject);
  });
}
