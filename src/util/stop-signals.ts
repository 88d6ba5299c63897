export const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** As a shell reports an end by SIGINT. */
export const INTERRUPTED_STATUS = 130;
