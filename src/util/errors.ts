/** A fault that its message explains in full, so the command line prints it without a stack trace. */
export class WeirError extends Error {
  override name: string = 'WeirError';
}

/** A mistake in the command, the settings or the spider's declaration. Exit status 2. */
export class UsageError extends WeirError {
  override name: string = 'UsageError';
}

/** A page that passes one of the parser's stated limits. */
export class PageLimitError extends WeirError {
  override name: string = 'PageLimitError';
}

/** A CSS selector or an XPath expression that can't be compiled or run. */
export class QueryError extends WeirError {
  override name: string = 'QueryError';
  /** Where the fault is, counted from 1. */
  readonly column: number;

  /** @internal */
  constructor(language: 'CSS selector' | 'XPath expression', problem: string, query: string, offset: number) {
    // A long query is shown only around the fault.
    const start = query.length > 200 ? Math.max(offset - 80, 0) : 0;
    const end = query.length > 200 ? offset + 40 : query.length;
    const before = (start > 0 ? '...' : '') + query.slice(start, offset);
    const line = `${before}${query.slice(offset, end)}${end < query.length ? '...' : ''}`.replaceAll(
      /[\t\n\f\r]/g,
      ' ',
    );
    super(`Invalid ${language}: ${problem} at column ${offset + 1}\n  ${line}\n  ${' '.repeat(before.length)}^`);
    this.column = offset + 1;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
