/** Only for a process of weir's own, since a program that calls `crawl()` owns its process. */
import type { EventEmitter } from 'node:events';

/** A changed flag spoils Node's cache of its own compiled modules, so those are loaded first, on threads too. */
const FLAG_AFTER_MS = 230;
/** An event of `process`. Compiled code that is saved after it would be refused. */
export const BEFORE_FLAGS: string = 'weir:beforeFlags';
/** Just under the most that glibc takes notice of. */
const LARGE_BLOCK_BYTES = 31 * 2 ** 20;

const FLAGS: readonly string[] = [
  // With every core busy, a helper thread frees dead buffers so late that V8 takes them for alive, and collects in full.
  '--no-concurrent-array-buffer-sweeping',
  // V8 would make what waits in a queue old from the start, and each would keep its page until a full collection.
  '--no-allocation-site-pretenuring',
  // Most of the code runs once for each page, and Node 20 would take thousands of pages to optimize it.
  ...(process.versions.v8.startsWith('11.') ? ['--interrupt-budget=10000'] : []),
];

function setFlags(): void {
  (process as EventEmitter).emit(BEFORE_FLAGS);
  process.getBuiltinModule('node:v8').setFlagsFromString(FLAGS.join(' '));
}

/** A run makes and drops page-sized buffers by the thousand. */
export function tuneForPages(): void {
  // Once a block this large is freed, glibc keeps twice as much for reuse, and doesn't fault it in again and again.
  Buffer.allocUnsafeSlow(LARGE_BLOCK_BYTES);
  setTimeout(setFlags, FLAG_AFTER_MS).unref();
}
