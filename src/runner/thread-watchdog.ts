/** While the main thread misses its beats, this thread has the inspector interrupt it, and run a beat there. */
import { Session } from 'node:inspector';
import { workerData } from 'node:worker_threads';
import type { WatchdogData } from './thread-heartbeat.js';

const MISSES_ALLOWED = 2;

const { beats, beatMs, expression } = workerData as WatchdogData;
let last = 0;
let misses = 0;

setInterval(() => {
  const now = Atomics.load(beats, 0);
  misses = now === last ? misses + 1 : 0;
  last = now;
  if (misses <= MISSES_ALLOWED) return;
  // The session is within the process, and opens no port.
  const session = new Session();
  session.connectToMainThread();
  session.post('Runtime.evaluate', { expression });
  session.disconnect();
}, beatMs);
