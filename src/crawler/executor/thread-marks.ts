/** The places in the memory that `ThreadPool` shares with each of its threads. */

/** Counts the tasks begun, and is negative between tasks. */
export const BEGUN = 0;
/** Set once no more tasks should begin. */
export const CLOSING = 1;
export const MARK_COUNT = 2;
