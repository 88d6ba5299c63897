/** A thread takes as long as the command to load weir. So a command that will want one has it load meanwhile. */
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { ownFile } from '../../util/own-files.js';

export const REPARSE_THREAD: URL = ownFile('dist/threads/reparse.js');

let spare: { readonly entry: URL; readonly worker: Worker } | undefined;

/** `entry` calls `serveTasks`. The thread must be taken or dismissed before the process ends. */
export function startSpare(entry: URL): void {
  if (availableParallelism() === 1) return;
  // Whoever wants one then starts another, and hears what is wrong.
  spare = { entry, worker: new Worker(entry).once('error', () => (spare = undefined)) };
  // An idle thread must not hide that the spider's code waits for nothing.
  spare.worker.unref();
}

export function threadFor(entry: URL): Worker {
  if (spare?.entry !== entry) return new Worker(entry);
  const { worker } = spare;
  spare = undefined;
  worker.ref();
  return worker;
}

/** It ends itself once it has loaded: to end a thread while it loads a native module can abort the process. */
export function dismissSpare(): void {
  spare?.worker.ref();
  spare?.worker.postMessage(null);
  spare = undefined;
}
