/** Calls its listeners a few times a second. On the main thread it does so in the middle of an endless loop too. */
import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';
import { isMainThread, Worker } from 'node:worker_threads';
import { ownFile } from '../../util/own-files.js';
import { STOP_SIGNALS } from '../../util/stop-signals.js';

export const BEAT_MS = 250;
/** How an interruption finds the function to call, on the global object. */
const HOOK = 'weir.heartbeat';

export interface Beat {
  /** Present if the event loop is blocked. Its stack is that of the code that blocks it. */
  readonly interrupted?: Error;
  /** SIGINT or SIGTERM has come, although its listeners may not have been called yet. */
  readonly isSignalled: boolean;
}

/** Counts in shared memory. With no listeners, nobody wants an interruption. */
type Counters = Readonly<Record<'beats' | 'listeners' | 'signalsHeard', Int32Array>>;

export interface WatchdogThreadData extends Counters {
  readonly signals: readonly NodeJS.Signals[];
  readonly beatMs: number;
  readonly expression: string;
}

const listeners: Set<(beat: Beat) => void> = new Set();
let counters: Counters | undefined;
let isInterrupting = false;

export function createSharedInts(length: number = 1): Int32Array {
  return new Int32Array(new SharedArrayBuffer(length * Int32Array.BYTES_PER_ELEMENT));
}

export function currentStack(): Error {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = Infinity;
  const error = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return error;
}

function startHeartbeat(hearsSignals: boolean): Counters {
  const shared = { beats: createSharedInts(), listeners: createSharedInts(), signalsHeard: createSharedInts() };
  const beat = (interrupted?: Error): void => {
    isInterrupting = interrupted !== undefined;
    for (const listener of listeners) listener({ interrupted, isSignalled: Atomics.load(shared.signalsHeard, 0) > 0 });
    isInterrupting = false;
  };
  setInterval(() => (Atomics.add(shared.beats, 0, 1), beat()), BEAT_MS).unref();
  // Node may be built without the inspector. Then only an endless loop goes unnoticed.
  if (!isMainThread || !process.features.inspector) return shared;
  Reflect.set(globalThis, Symbol.for(HOOK), () => beat(currentStack()));
  const expression = `globalThis[Symbol.for('${HOOK}')]()`;
  const signals = hearsSignals ? STOP_SIGNALS : [];
  const workerData: WatchdogThreadData = { ...shared, signals, beatMs: BEAT_MS, expression };
  const options = { workerData, execArgv: hearsSignals ? ['--expose-internals'] : [], env: {} };
  new Worker(ownFile('dist/threads/watchdog.cjs'), options).on('error', () => {}).unref();
  return shared;
}

/** Gives a function that removes the listener. Only a command, which handles the signals, may ask to hear them. */
export function onHeartbeat(listener: (beat: Beat) => void, hearsSignals: boolean): () => void {
  const shared = (counters ??= startHeartbeat(hearsSignals));
  Atomics.store(shared.listeners, 0, listeners.add(listener).size);
  return () => {
    listeners.delete(listener);
    Atomics.store(shared.listeners, 0, listeners.size);
  };
}

/** Ends the process, also from within a beat. To break off the running code instead would lose other promises' jobs. */
export function exitNow(status: number): never {
  // Node would add "Waiting for the debugger to disconnect", although nothing waits. The descriptor is filled again at
  // once, because libuv aborts if another thread gets it for a file.
  if (isInterrupting) process.on('exit', () => (closeSync(2), openSync(devNull, 'w')));
  return process.exit(status);
}
