/** The memory that a thread which runs users' code shares with the thread that interrupts it. */

export type Pulse = Int32Array;

/** Counts the beats that came by the event loop. */
export const BEATS = 0;
/** With none, nobody wants an interruption. */
export const LISTENERS = 1;
export const SIGNALS = 2;

export const BEAT_MS = 250;
/** How an interruption finds the function to call, on the blocked thread's global object. */
export const HOOK = 'weir.heartbeat';

export function createPulse(): Pulse {
  return new Int32Array(new SharedArrayBuffer(3 * Int32Array.BYTES_PER_ELEMENT));
}
