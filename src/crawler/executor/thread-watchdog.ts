/** The thread that interrupts the main one, and hears the signals that the main one can't while it is blocked. */
import { createRequire } from 'node:module';
import { workerData } from 'node:worker_threads';
import { STOP_SIGNALS } from '../../util/stop-signals.js';
import type { InterrupterData } from './heartbeat.js';
import { interruptWhenBlocked } from './interrupter.js';
import { SIGNALS } from './pulse.js';

interface NodeSignals {
  startListeningIfSignal(this: void, signal: string): void;
}

const { pulse, hearsSignals } = workerData as InterrupterData;
interruptWhenBlocked(pulse);

try {
  for (const signal of hearsSignals ? STOP_SIGNALS : []) {
    process.on(signal, () => Atomics.add(pulse, SIGNALS, 1));
    // Node has no public way to do this on a thread. To remove the main thread's listeners once it is blocked would
    // lose a signal that came just before.
    (createRequire(import.meta.url)('internal/process/signal') as NodeSignals).startListeningIfSignal(signal);
  }
} catch {
  // A Node that has moved that module still ends a spin at callbackTimeoutMs.
}
