export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** What a spider has written to `this.log`. */
export interface LogRecord {
  readonly level: LogLevel;
  readonly message: string;
}

/** Further lines are indented, so that scraped text can't pass for a line of weir's own. */
export function logLine({ level, message }: LogRecord): string {
  return `${level}: ${message.replaceAll('\n', '\n  ')}`;
}
