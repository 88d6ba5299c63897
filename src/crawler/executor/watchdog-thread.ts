/**
 * While the main thread misses its beats, this one has the inspector run one there, within the process and with no port.
 * It also hears the signals that a blocked thread can't. Every run starts it, so it loads none of weir's modules.
 */
import { createRequire } from 'node:module';
import { workerData } from 'node:worker_threads';
import type { WatchdogThreadData } from './heartbeat.js';

const MISSES_ALLOWED = 1;

const { beats, listeners, signalsHeard, signals, beatMs, expression } = workerData as WatchdogThreadData;
let lastBeats = 0;
let misses = 0;

setInterval(() => {
  const now = Atomics.load(beats, 0);
  misses = now === lastBeats && Atomics.load(listeners, 0) > 0 ? misses + 1 : 0;
  lastBeats = now;
  if (misses <= MISSES_ALLOWED) return;
  const session = new (process.getBuiltinModule('node:inspector').Session)();
  session.connectToMainThread();
  session.post('Runtime.evaluate', { expression });
  session.disconnect();
}, beatMs);

try {
  for (const signal of signals) {
    process.on(signal, () => Atomics.add(signalsHeard, 0, 1));
    // Node has no public way to do this on a thread. To remove the main thread's listeners once it is blocked would
    // lose a signal that came just before.
    const internal = createRequire(process.execPath)('internal/process/signal') as Record<
      string,
      (name: string) => void
    >;
    internal.startListeningIfSignal(signal);
  }
} catch {
  // A Node that has moved that module still ends a spin at callbackTimeoutMs.
}
