/** Only for a process of weir's own, since a program that calls `crawl()` owns its process. */
import { readdir } from 'node:fs/promises';
import { constants, getPriority, setPriority } from 'node:os';
import { setFlagsFromString } from 'node:v8';

/** A changed flag spoils Node's cache of its own compiled modules, so those are loaded first, on threads too. */
const FLAG_AFTER_MS = 500;
/** Just under the most that glibc takes notice of. */
const LARGE_BLOCK_BYTES = 31 * 2 ** 20;

/** Linux gives a thread that is this much nicer a third of the weight. */
const HELPERS_NICENESS = 5;

/**
 * V8 and libuv have four helper threads each, which compile, collect and compress. With few cores they would take the
 * main thread's for a fifth of a run. Only Linux lists a process's threads, and gives each a priority of its own.
 */
async function preferMainThread(): Promise<void> {
  const priority = Math.min(getPriority() + HELPERS_NICENESS, constants.priority.PRIORITY_LOW);
  for (const id of await readdir('/proc/self/task')) if (Number(id) !== process.pid) setPriority(Number(id), priority);
}

/** A run makes and drops page-sized buffers by the thousand. */
export async function tuneForPages(): Promise<void> {
  // Once a block this large is freed, glibc keeps twice as much for reuse, and doesn't fault it in again and again.
  Buffer.allocUnsafeSlow(LARGE_BLOCK_BYTES);
  // With every core busy, a helper thread frees dead buffers so late that V8 takes them for alive, and collects in full.
  setTimeout(() => setFlagsFromString('--no-concurrent-array-buffer-sweeping'), FLAG_AFTER_MS).unref();
  await preferMainThread().catch(() => {});
}
