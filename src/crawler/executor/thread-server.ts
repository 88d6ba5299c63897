/** A worker's side of `ThreadPool`. */
import { on } from 'node:events';
import { parentPort } from 'node:worker_threads';
import { startHeartbeat } from './heartbeat.js';
import { BEGUN, CLOSING } from './thread-marks.js';
import type { FromThread, ThreadData, ThreadNote, ToThread } from './thread-pool.js';

/** Results wait this long at most for the rest of their batch. */
const GATHER_MS = 50;

function adoptEnvironment(env: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(process.env)) if (!(name in env)) Reflect.deleteProperty(process.env, name);
  Object.assign(process.env, env);
}

export interface TaskServer<Task, Result, Farewell> {
  perform(task: Task): Promise<Result>;
  close(): Promise<Farewell>;
}

/** Performs the pool's tasks one at a time, and ends the thread when the pool closes. */
export async function serveTasks<Setup, Task, Result, Farewell>(
  open: (setup: Setup, tell: (note: ThreadNote) => void) => Promise<TaskServer<Task, Result, Farewell>>,
): Promise<never> {
  const port = parentPort;
  if (port === null) throw new Error('This module runs only on a worker thread.');
  const messages = on(port, 'message');
  const [data] = (await messages.next()).value as [ThreadData<Setup> | null];
  if (data === null) return process.exit();
  const { setup, env, marks, pulse } = data;
  startHeartbeat(pulse);
  adoptEnvironment(env);
  const post = (message: FromThread<Result, Farewell>): void => port.postMessage(message);
  const server = await open(setup, post);
  let begun = 0;
  for await (const [message] of messages as AsyncIterable<[ToThread<Task>]>) {
    if ('close' in message) break;
    const results: Result[] = [];
    let postedAt = performance.now();
    for (const task of message.tasks) {
      if (Atomics.load(marks, CLOSING) !== 0) break;
      Atomics.store(marks, BEGUN, ++begun);
      results.push(await server.perform(task));
      Atomics.store(marks, BEGUN, -begun);
      if (performance.now() - postedAt < GATHER_MS) continue;
      post({ results: results.splice(0) });
      postedAt = performance.now();
    }
    if (results.length > 0) post({ results });
  }
  post({ farewell: await server.close() });
  // The spider may have left a timer or a connection open. In a worker, this ends only the thread.
  return process.exit();
}
