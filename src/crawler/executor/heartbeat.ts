/** Calls its listeners a few times a second, also in the middle of an endless loop on this thread. */
import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';
import { isMainThread, threadId, Worker } from 'node:worker_threads';
import { ownFile } from '../../util/own-files.js';
import { BEAT_MS, BEATS, createPulse, HOOK, LISTENERS, type Pulse, SIGNALS } from './pulse.js';

export { BEAT_MS };

export interface Beat {
  /** Present if the event loop is blocked. Its stack is that of the code that blocks it. */
  readonly interrupted?: Error;
  /** SIGINT or SIGTERM has come, although its listeners may not have been called yet. */
  readonly isSignalled: boolean;
}

export interface InterrupterData {
  readonly pulse: Pulse;
  readonly hearsSignals: boolean;
}

const listeners: Set<(beat: Beat) => void> = new Set();
let pulse: Pulse | undefined;
let isInterrupting = false;

export function currentStack(): Error {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = Infinity;
  const error = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return error;
}

/** A worker thread calls this first, with the pulse that its parent has given to `interruptWhenBlocked`. */
export function startHeartbeat(shared: Pulse): void {
  pulse = shared;
  const beat = (interrupted?: Error): void => {
    isInterrupting = interrupted !== undefined;
    for (const listener of listeners) listener({ interrupted, isSignalled: Atomics.load(shared, SIGNALS) > 0 });
    isInterrupting = false;
  };
  setInterval(() => (Atomics.add(shared, BEATS, 1), beat()), BEAT_MS).unref();
  Reflect.set(globalThis, Symbol.for(HOOK), (blocked: number) => blocked === threadId && beat(currentStack()));
}

/** The main thread has no parent, so a thread that does nothing else interrupts it. */
function startOwnHeartbeat(hearsSignals: boolean): Pulse {
  const workerData: InterrupterData = { pulse: createPulse(), hearsSignals };
  startHeartbeat(workerData.pulse);
  if (isMainThread) {
    const options = { workerData, execArgv: hearsSignals ? ['--expose-internals'] : [], env: {} };
    // Node may be built without the inspector. Then only an endless loop goes unnoticed.
    new Worker(ownFile('dist/threads/watchdog.js'), options).on('error', () => {}).unref();
  }
  return workerData.pulse;
}

/** Gives a function that removes the listener. Only a command, which handles the signals, may ask to hear them. */
export function onHeartbeat(listener: (beat: Beat) => void, hearsSignals: boolean): () => void {
  const shared = pulse ?? startOwnHeartbeat(hearsSignals);
  Atomics.store(shared, LISTENERS, listeners.add(listener).size);
  return () => {
    listeners.delete(listener);
    Atomics.store(shared, LISTENERS, listeners.size);
  };
}

/** Ends the process, also from within a beat. To break off the running code instead would lose other promises' jobs. */
export function exitNow(status: number): never {
  // Node would add "Waiting for the debugger to disconnect", although nothing waits. The descriptor is filled again at
  // once, because libuv aborts if another thread gets it for a file.
  if (isInterrupting) process.on('exit', () => (closeSync(2), openSync(devNull, 'w')));
  return process.exit(status);
}
