/** The places in the memory that `ThreadPool` shares with each of its threads. */

/** Counts the tasks begun, and is negative between tasks. */
export const BEGUN = 0;
/** Set once no more tasks should begin. */
export const CLOSING = 1;
/** Set while the task waits. */
export const WAITING = 2;
export const MARK_COUNT = 3;
