/** While a thread misses its beats, the inspector runs one there. The session is within the process, and opens no port. */
import type { Session } from 'node:inspector';
import type { Worker } from 'node:worker_threads';
import { BEAT_MS, BEATS, HOOK, LISTENERS, type Pulse } from './pulse.js';

const MISSES_ALLOWED = 1;
const beingEnded: WeakSet<Worker> = new WeakSet();

const beatOn = (threadId: number): object => ({ expression: `globalThis[Symbol.for('${HOOK}')]?.(${threadId})` });

function interruptMain(session: Session): void {
  session.connectToMainThread();
  session.post('Runtime.evaluate', beatOn(0));
}

/** The inspector numbers threads in its own way, so each is asked, and the others do nothing. */
function interruptWorker(session: Session, { threadId }: Worker): void {
  const message = JSON.stringify({ id: 1, method: 'Runtime.evaluate', params: beatOn(threadId) });
  session.connect();
  session.on('NodeWorker.attachedToWorker', ({ params: { sessionId } }) =>
    session.post('NodeWorker.sendMessageToWorker', { sessionId, message }),
  );
  session.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
}

/** Watches a worker from the main thread, or with no `worker` the main thread from another. */
export function interruptWhenBlocked(pulse: Pulse, worker?: Worker): void {
  let last = 0;
  let misses = 0;
  const timer = setInterval(() => {
    const now = Atomics.load(pulse, BEATS);
    misses = now === last && Atomics.load(pulse, LISTENERS) > 0 ? misses + 1 : 0;
    last = now;
    if (misses <= MISSES_ALLOWED || !process.features.inspector || (worker && beingEnded.has(worker))) return;
    const session = new (process.getBuiltinModule('node:inspector').Session)();
    if (worker === undefined) interruptMain(session);
    else interruptWorker(session, worker);
    session.disconnect();
  }, BEAT_MS);
  if (worker === undefined) return;
  timer.unref();
  worker.once('exit', () => clearInterval(timer));
}

/** A `terminate()` that lands within an interruption ends only the interruption, so it is repeated. */
export function endThread(worker: Worker): void {
  if (worker.threadId === -1) return;
  beingEnded.add(worker);
  void worker.terminate();
  setTimeout(() => endThread(worker), BEAT_MS / 3).unref();
}
